from programs import Array, Module, State

FEED, KILL = 0.04, 0.06


def laplacian(xp: Module, a: Array) -> Array:
    return xp.roll(a, 1, 0) + xp.roll(a, -1, 0) + xp.roll(a, 1, 1) + xp.roll(a, -1, 1) - 4 * a


def step(xp: Module, s: State) -> None:
    u, v = s.u, s.v
    reacted = u * v * v
    s.u = u + (0.16 * laplacian(xp, u) - reacted + FEED * (1 - u))
    s.v = v + (0.08 * laplacian(xp, v) + reacted - (FEED + KILL) * v)
