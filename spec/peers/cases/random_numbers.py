"""The generator beside JAX's Philox, with the transforms done again by NumPy's functions."""

import math

import numpy as np
from differential import call, cases
from jax._src.random.philox4x32 import philox4x32_p


def bits(seed, size, count):
    """The first `count` words of `size` bytes."""
    blocks = np.arange(-(-count * size // 16), dtype="uint32")
    key = [np.full_like(blocks, part) for part in (seed & 0xFFFFFFFF, seed >> 32)]
    words = philox4x32_p.bind(*key, blocks, *[np.zeros_like(blocks)] * 3)
    return np.stack(words, axis=1).ravel().view(f"uint{8 * size}")[:count]


def fractions(words):
    kept = 23 if words.itemsize == 4 else 52
    return (words >> (8 * words.itemsize - kept)) / 2.0**kept


def uniform(seed, dtype, count):
    return fractions(bits(seed, dtype.itemsize, count))


def normal(seed, dtype, count):
    half = 64 // dtype.itemsize
    groups = bits(seed, dtype.itemsize, count).reshape(-1, 2, half)
    first, second = groups[:, 0], groups[:, 1]
    if dtype.itemsize == 4:
        above_zero = ((first >> 1).astype(dtype) + dtype.type(0.5)).astype(float) / 2.0**31
    else:
        above_zero = 1 - fractions(first)
    angle = (fractions(second) - 0.5) * math.pi / 2
    point = np.stack([np.where(second & 1, -1, 1) * np.cos(angle), np.sin(angle)], axis=1)
    point = np.where(second[:, None] & 2, point[:, ::-1], point)
    return (np.sqrt(-2 * np.log(above_zero))[:, None] * point).ravel()


@cases("random.new", count=30)
def floats(g, name):
    seed, dtype, count = g.integer(0, 2**53), g.dtype(("float32", "float64")), g.integer(1, 4096)
    method = g.choice((uniform, normal))
    code = f"local seed, n, dtype = ... return f(seed):{method.__name__}({{n}}, dtype)"
    answer = method(seed, dtype, 4096)[:count].astype(dtype)
    return call(seed, count, dtype).via(code).gives(answer, ulps=0 if method is uniform else 4)
