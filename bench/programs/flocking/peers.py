from numpy import float32 as f32
from programs import Array, Module, State

DT, COHESION = 1 / 60, 0.5
OUTLIERS = 0.0001  # rounding decides whether a bird at the wall turns


def step(xp: Module, s: State) -> None:
    pull = (s.p.mean(0) - s.p) * COHESION
    v = s.v + pull * DT
    s.v = xp.where(xp.abs(s.p) > 1, -v, v)
    s.p = s.p + s.v * DT
    s.energy = (s.v * s.v).sum().reshape(1)


def loops(p: Array, v: Array, energy: Array) -> None:
    x = y = total = f32(0)
    for i in range(len(p)):
        x, y = x + p[i, 0], y + p[i, 1]
    centre = f32(x / len(p)), f32(y / len(p))
    for i in range(len(p)):
        for k in range(2):
            speed = v[i, k] + (centre[k] - p[i, k]) * f32(COHESION) * f32(DT)
            speed = -speed if abs(p[i, k]) > f32(1) else speed
            v[i, k] = speed
            p[i, k] += speed * f32(DT)
            total += speed * speed
    energy[0] = total
