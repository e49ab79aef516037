from programs import Module, State


def step(xp: Module, s: State) -> None:
    offset = s.points[:, None] - s.centres
    nearest = (offset * offset).sum(2).argmin(1)
    member = (nearest == xp.arange(len(s.centres))[:, None]).astype(xp.float32)
    s.centres = member @ s.points / xp.maximum(member.sum(1, keepdims=True), 1)
