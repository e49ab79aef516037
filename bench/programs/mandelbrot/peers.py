import numpy as np
from numpy import float32 as f32
from programs import Array, Module, State

OUTLIERS = 0.001  # rounding decides when a point near the boundary escapes


def step(xp: Module, s: State) -> None:
    re, im = xp.zeros(s.count.shape, xp.float32), xp.zeros(s.count.shape, xp.float32)
    count = xp.zeros(s.count.shape, xp.int32)
    for _ in range(30):
        re2, im2 = re * re, im * im
        inside = re2 + im2 <= 4
        count = count + inside
        im = xp.where(inside, 2 * re * im + s.y, im)
        re = xp.where(inside, re2 - im2 + s.x, re)
    s.count = count


def loops(x: Array, y: Array, count: Array) -> None:
    for i in range(len(y)):
        re, im = np.zeros_like(x), np.zeros_like(x)
        count[i] = 0
        for _ in range(30):
            for j in range(len(x)):
                a, b = re[j], im[j]
                inside = a * a + b * b <= f32(4)
                next_re, next_im = a * a - b * b + x[j], f32(2) * a * b + y[i, 0]
                count[i, j] += inside
                re[j], im[j] = next_re if inside else a, next_im if inside else b
