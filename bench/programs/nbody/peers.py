import numpy as np
from numpy import float32 as f32
from programs import Array, Module, State

DT, SOFTENING = 0.01, 0.01


def step(xp: Module, s: State) -> None:
    offset = s.p[None] - s.p[:, None]
    squared = (offset * offset).sum(2) + SOFTENING
    strength = s.mass / (squared * xp.sqrt(squared))
    s.v = s.v + (offset * strength[:, :, None]).sum(1) * DT
    s.p = s.p + s.v * DT


def loops(p: Array, v: Array, mass: Array) -> None:
    x, y, z = p[:, 0].copy(), p[:, 1].copy(), p[:, 2].copy()
    for i in range(len(p)):
        ax = ay = az = f32(0)
        for j in range(len(p)):
            dx, dy, dz = x[j] - x[i], y[j] - y[i], z[j] - z[i]
            squared = dx * dx + dy * dy + dz * dz + f32(SOFTENING)
            strength = mass[j] / (squared * np.sqrt(squared))
            ax, ay, az = ax + dx * strength, ay + dy * strength, az + dz * strength
        for k, acceleration in enumerate((ax, ay, az)):
            v[i, k] += acceleration * f32(DT)
            p[i, k] += v[i, k] * f32(DT)
