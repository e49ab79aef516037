from programs import Module, State

DT, GRAVITY, DRAG = 1 / 60, -0.5, 0.01
OUTLIERS = 0.0001  # rounding decides whether a particle at the wall bounces


def step(xp: Module, s: State) -> None:
    v = s.v + (GRAVITY - s.v * DRAG) * DT
    p = s.p + v * DT
    s.v = xp.where(xp.abs(p) > 1, -v, v)
    s.p = xp.clip(p, -1, 1)
