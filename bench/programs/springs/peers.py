import numpy as np
from numpy import float32 as f32
from programs import Array, Module, State

DT, STIFFNESS, REST = 1 / 60, 10, 1


def pulls(xp: Module, s: State) -> Array:
    offset = s.p.take(s.second, 0) - s.p.take(s.first, 0)
    length = xp.sqrt((offset * offset).sum(1, keepdims=True))
    return offset * (STIFFNESS * (length - REST) / length)


def step(xp: Module, s: State) -> None:
    pull, total = pulls(xp, s), xp.zeros_like(s.p)
    xp.add.at(total, s.first, pull)
    xp.add.at(total, s.second, -pull)
    s.v = s.v + total * DT
    s.p = s.p + s.v * DT


def jax_step(jax: Module, s: State) -> None:
    pull, total = pulls(jax.numpy, s), jax.numpy.zeros_like(s.p)
    s.v = s.v + total.at[s.first].add(pull).at[s.second].add(-pull) * DT
    s.p = s.p + s.v * DT


def loops(p: Array, v: Array, first: Array, second: Array) -> None:
    for n in range(len(first)):
        a, b = first[n], second[n]
        offset = p[b, 0] - p[a, 0], p[b, 1] - p[a, 1], p[b, 2] - p[a, 2]
        length = np.sqrt(offset[0] ** 2 + offset[1] ** 2 + offset[2] ** 2)
        strength = f32(STIFFNESS) * (length - f32(REST)) / length
        for k in range(3):
            v[a, k] += offset[k] * strength * f32(DT)
            v[b, k] -= offset[k] * strength * f32(DT)
    for i in range(len(p)):
        for k in range(3):
            p[i, k] += v[i, k] * f32(DT)
