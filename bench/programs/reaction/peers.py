import numpy as np
from numpy import float32 as f32
from programs import Array, Module, State

FEED, KILL = 0.04, 0.06


def laplacian(xp: Module, a: Array) -> Array:
    return xp.roll(a, 1, 0) + xp.roll(a, -1, 0) + xp.roll(a, 1, 1) + xp.roll(a, -1, 1) - 4 * a


def step(xp: Module, s: State) -> None:
    u, v = s.u, s.v
    reacted = u * v * v
    s.u = u + (0.16 * laplacian(xp, u) - reacted + FEED * (1 - u))
    s.v = v + (0.08 * laplacian(xp, v) + reacted - (FEED + KILL) * v)


def loops(u: Array, v: Array) -> None:
    n = len(u)

    def laplacian(a: Array) -> Array:
        out = np.empty_like(a)
        for i in range(n):
            above, row, below = a[i - 1], a[i], a[(i + 1) % n]
            for j in range(n - 2):
                out[i, j + 1] = row[j] + row[j + 2]
            out[i, 0], out[i, -1] = row[-1] + row[1], row[-2] + row[0]
            for j in range(n):
                out[i, j] += above[j] + below[j] - f32(4) * row[j]
        return out

    lu, lv = laplacian(u), laplacian(v)
    for i in range(n):
        for j in range(n):
            reacted = u[i, j] * v[i, j] * v[i, j]
            u[i, j] += f32(0.16) * lu[i, j] - reacted + f32(FEED) * (f32(1) - u[i, j])
            v[i, j] += f32(0.08) * lv[i, j] + reacted - f32(FEED + KILL) * v[i, j]
