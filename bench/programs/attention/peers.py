from programs import Module, State


def step(xp: Module, s: State) -> None:
    scores = s.q @ s.k.mT / s.q.shape[2] ** 0.5
    scores = xp.where(s.visible, scores, -1e9)
    weights = xp.exp(scores - scores.max(2, keepdims=True))
    s.attended = (weights / weights.sum(2, keepdims=True)) @ s.v
