from programs import Array, Module, State


def update(xp: Module, s: State, x: Array, p: Array, reading: Array) -> tuple[Array, Array]:
    f, h = s.f, s.h
    x = f @ x
    p = f @ p @ f.T + s.q
    gain = p @ h.T @ xp.linalg.inv(h @ p @ h.T + s.r)
    return x + gain @ (reading - h @ x), p - gain @ h @ p


def step(xp: Module, s: State) -> None:
    for reading in s.readings:
        s.x, s.p = update(xp, s, s.x, s.p, reading)


def jax_step(jax: Module, s: State) -> None:
    def take_in(i: Array, estimate: tuple[Array, Array]) -> tuple[Array, Array]:
        return update(jax.numpy, s, *estimate, s.readings[i])

    s.x, s.p = jax.lax.fori_loop(0, len(s.readings), take_in, (s.x, s.p))
