"""Arguments for the cases of gradients."""

import numpy as np
from differential import BFLOAT16, FLOAT, Draw

FLOATS = FLOAT + BFLOAT16 + ("float32", "float64")


def shape_for(g: Draw, min_ndim: int = 0, **limits: int) -> tuple[int, ...]:
    return g.shape(min_ndim, **{"max_size": 300} | limits)


def floats(g: Draw, shape=None, low=-2, high=2, dtypes=FLOATS, **settings) -> np.ndarray:
    shape = shape_for(g) if shape is None else shape
    return g.array(dtypes, shape, low=low, high=high, special=False, **settings)


def among(g: Draw, values, shape, dtypes=FLOATS) -> np.ndarray:
    """Elements from a short list, so that they tie and land on kinks."""
    return g.strided(np.asarray(g.rng.choice(values, shape)).astype(g.dtype(dtypes)))


def some_of(g: Draw, places) -> list:
    """At least one of them."""
    return g.random.sample(list(places), g.integer(1, len(places)))
