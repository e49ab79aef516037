import numpy as np
from numpy import float32 as f32
from programs import Array, Module, State

RATE, DECAY = 0.5, 0.001


def step(xp: Module, s: State) -> None:
    predicted = 1 / (1 + xp.exp(-(s.x @ s.w)))
    s.w = s.w - RATE * ((predicted - s.y) @ s.x / len(s.x) + DECAY * s.w)


def loops(x: Array, y: Array, w: Array) -> None:
    gradient = np.zeros_like(w)
    for i in range(len(x)):
        score = f32(0)
        for k in range(len(w)):
            score += x[i, k] * w[k]
        error = f32(1) / (f32(1) + np.exp(-score)) - y[i]
        for k in range(len(w)):
            gradient[k] += error * x[i, k]
    for k in range(len(w)):
        w[k] -= RATE * (gradient[k] / len(x) + DECAY * w[k])
