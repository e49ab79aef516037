from programs import Module, State

RATE, DECAY = 0.5, 0.001


def step(xp: Module, s: State) -> None:
    predicted = 1 / (1 + xp.exp(-(s.x @ s.w)))
    s.w = s.w - RATE * ((predicted - s.y) @ s.x / len(s.x) + DECAY * s.w)
