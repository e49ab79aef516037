from programs import Module, State

DT, SOFTENING = 0.01, 0.01


def step(xp: Module, s: State) -> None:
    offset = s.p[None] - s.p[:, None]
    squared = (offset * offset).sum(2) + SOFTENING
    strength = s.mass / (squared * xp.sqrt(squared))
    s.v = s.v + (offset * strength[:, :, None]).sum(1) * DT
    s.p = s.p + s.v * DT
