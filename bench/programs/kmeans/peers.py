import numpy as np
from numpy import float32 as f32
from programs import Array, Module, State


def step(xp: Module, s: State) -> None:
    offset = s.points[:, None] - s.centres
    nearest = (offset * offset).sum(2).argmin(1)
    member = (nearest == xp.arange(len(s.centres))[:, None]).astype(xp.float32)
    s.centres = member @ s.points / xp.maximum(member.sum(1, keepdims=True), 1)


def loops(points: Array, centres: Array) -> None:
    totals, members = np.zeros_like(centres), np.zeros(len(centres), np.int64)
    for i in range(len(points)):
        nearest, least = 0, f32(1e30)
        for c in range(len(centres)):
            squared = f32(0)
            for k in range(points.shape[1]):
                squared += (points[i, k] - centres[c, k]) ** 2
            if squared < least:
                nearest, least = c, squared
        members[nearest] += 1
        for k in range(points.shape[1]):
            totals[nearest, k] += points[i, k]
    for c in range(len(centres)):
        centres[c] = totals[c] / max(members[c], 1)
