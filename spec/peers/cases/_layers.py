"""What the cases of the layers share."""

import numpy as np
from differential import BFLOAT16, FLOAT, from_torch, to_torch

FLOATS = (*FLOAT, *BFLOAT16, "float32", "float32")


def reference(function, dtype, *arguments, **options):
    """PyTorch's answer, computed in float64 and rounded to `dtype`."""

    def widen(value):
        if not isinstance(value, np.ndarray):
            return value
        return to_torch(value) if value.dtype == bool else to_torch(value).double()

    options = {key: widen(value) for key, value in options.items() if value is not None}
    return from_torch(function(*map(widen, arguments), **options)).astype(dtype)


def plain(g, dtype, shape):
    return g.array(dtype, shape, low=-2, high=2, special=False)


def maybe_out(g, answer):
    return g.array(answer.dtype, answer.shape, writable=True) if g.chance(0.3) else None


def setting(g, first, last):
    return g.choice([g.integer(first, last), [g.integer(first, last), g.integer(first, last)]])


def image_shape(g, channels):
    sides = [g.integer(1, 12), g.choice([g.integer(1, 12), g.integer(1, 40), 300])]
    batch = g.choice([[], [1], [2], [g.integer(0, 3)]])
    return (*batch, channels, *(sides if g.chance(0.8) else sides[::-1]))
