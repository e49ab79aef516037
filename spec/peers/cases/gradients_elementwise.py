"""Gradients of the elementwise functions."""

import torch

from differential import BFLOAT16, FLOAT, Out, cases, gradient


@cases("add multiply", count=60)
def binary(g, name):
    x, y = g.arrays(2, FLOAT + BFLOAT16, low=-2, high=2, special=False)
    y = y if g.chance(0.7) else g.uniform(-2, 2)
    return gradient(g, getattr(torch, name), x, y, by=(0, 1), second=True)


@cases("mul_", count=30)
def in_place(g, name):
    x = g.array(FLOAT, low=-2, high=2, special=False, writable=True)
    y = g.array(x.dtype, g.broadcastable(x.shape), low=-2, high=2, special=False)
    return gradient(g, torch.mul, Out(x), y, by=g.choice([(0,), (1,), (0, 1)]), second=True)
