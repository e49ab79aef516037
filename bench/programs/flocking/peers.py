from programs import Module, State

DT, COHESION = 1 / 60, 0.5
OUTLIERS = 0.0001  # rounding decides whether a bird at the wall turns


def step(xp: Module, s: State) -> None:
    pull = (s.p.mean(0) - s.p) * COHESION
    v = s.v + pull * DT
    s.v = xp.where(xp.abs(s.p) > 1, -v, v)
    s.p = s.p + s.v * DT
    s.energy = (s.v * s.v).sum().reshape(1)
