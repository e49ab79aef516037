import numpy as np
from numpy import float32 as f32
from programs import Array, Module, State

OUTLIERS = 0.001  # rounding decides between neighbouring bytes


def step(xp: Module, s: State) -> None:
    colour = s.frame.astype(xp.float32) / 255 * s.balance
    luma = (colour * s.weights).sum(2, keepdims=True)
    colour = luma + (colour - luma) * 1.2
    colour = xp.clip((colour - 0.5) * 1.1 + 0.5, 0.001, 1)
    s.graded = (colour**0.8 * 255 + 0.5).astype(xp.uint8)


def loops(frame: Array, balance: Array, weights: Array, graded: Array) -> None:
    colour = np.empty(3, np.float32)
    for i in range(frame.shape[0]):
        for j in range(frame.shape[1]):
            luma = f32(0)
            for k in range(3):
                colour[k] = f32(frame[i, j, k]) / f32(255) * balance[k]
                luma += colour[k] * weights[k]
            for k in range(3):
                c = luma + (colour[k] - luma) * f32(1.2)
                c = min(max((c - f32(0.5)) * f32(1.1) + f32(0.5), f32(0.001)), f32(1))
                graded[i, j, k] = np.uint8(c ** f32(0.8) * f32(255) + f32(0.5))
