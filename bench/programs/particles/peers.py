from numpy import float32 as f32
from programs import Array, Module, State

DT, GRAVITY, DRAG = 1 / 60, -0.5, 0.01
OUTLIERS = 0.0001  # rounding decides whether a particle at the wall bounces


def step(xp: Module, s: State) -> None:
    v = s.v + (GRAVITY - s.v * DRAG) * DT
    p = s.p + v * DT
    s.v = xp.where(xp.abs(p) > 1, -v, v)
    s.p = xp.clip(p, -1, 1)


def loops(p: Array, v: Array) -> None:
    for i in range(len(p)):
        speed = v[i] + (f32(GRAVITY) - v[i] * f32(DRAG)) * f32(DT)
        place = p[i] + speed * f32(DT)
        v[i] = -speed if abs(place) > f32(1) else speed
        p[i] = min(max(place, f32(-1)), f32(1))
