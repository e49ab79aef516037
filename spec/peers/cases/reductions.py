"""Reductions, and running sums and products."""

import math

import numpy as np
from differential import (
    BFLOAT16,
    BOOL,
    COMPLEX,
    FLOAT,
    INEXACT,
    INTEGER,
    REAL,
    STANDARD,
    call,
    cases,
    kind,
    one_based,
    to_torch,
)

# Lengths on both sides of the limits at which the walk changes its blocks, panels and chunks.
LARGE_SHAPES = (
    (70001,),
    (300000,),
    (100003, 3),
    (3, 100003),
    (300, 2100),
    (4100, 70),
    (5000, 4, 3),
    (7, 9000, 5),
    (40, 17, 500),
    (3, 50, 2, 600),
)


def operand(g, dtypes, **settings):
    shape = g.choice(LARGE_SHAPES) if g.chance(0.04) else g.shape()
    x = g.array(dtypes, shape, **settings)
    return x, g.any_axes(x.ndim), g.choice([None, None, True, False])


def count_of(x, axis):
    return x.size if axis is None else math.prod(x.shape[k] for k in np.atleast_1d(axis))


def widened(x):
    """Answers are worked out in 64 bits, since NumPy's own sums along an outer axis drift."""
    return x.astype({"f": "float64", "c": "complex128"}.get(kind(x.dtype), x.dtype))


def reference(name, x, axis, keepdims, **options):
    function = getattr(np, name)
    dtype = np.asarray(function(np.ones(1, x.dtype))).dtype
    return np.asarray(function(widened(x), axis, keepdims=bool(keepdims), **options)).astype(dtype)


@cases("sum mean nansum nanmean", count=300)
def sums(g, name):
    x, axis, keepdims = operand(g, STANDARD)
    magnitudes = np.nan_to_num(np.abs(x.astype("complex128")), posinf=0)
    scale = getattr(np, name)(magnitudes, axis, keepdims=bool(keepdims))
    return call(x, axis=axis, keepdims=keepdims).gives(
        reference(name, x, axis, keepdims),
        ulps=8 if x.size < 10000 or x.itemsize < 8 and kind(x.dtype) == "f" else 400,
        scale=scale,
        any_nonfinite=kind(x.dtype) == "c",
    )


@cases("prod", count=300)
def products(g, name):
    x, axis, keepdims = operand(g, STANDARD)
    if kind(x.dtype) in "fc" and count_of(x, axis) > 12:
        # Whether a long product overflows on the way depends on its order.
        if x.size > 6000:
            return None
        x = g.strided(1 + g.array(x.dtype, x.shape, low=-1, high=1, special=False) / 64)
    return call(x, axis=axis, keepdims=keepdims).gives(
        reference(name, x, axis, keepdims),
        ulps=4 + count_of(x, axis),
        any_nonfinite=kind(x.dtype) == "c",
        signed_zeros=kind(x.dtype) != "c",
    )


@cases("var std nanvar nanstd", count=200)
def spreads(g, name):
    x, axis, keepdims = operand(g, STANDARD if g.chance(0.3) else INEXACT, low=-100, high=100)
    correction = g.choice([0, 0, 1, 0.5])
    answer = reference(name, x, axis, keepdims, ddof=correction)
    option = {g.choice(["correction", "ddof"]): correction or None}
    # The deviation of equal values is the rounding of their mean.
    scale = 100 if name.endswith("std") else 1
    return call(x, axis=axis, keepdims=keepdims, **option).gives(
        answer, ulps=32 if x.size < 10000 else 2000, scale=scale, any_nonfinite=True
    )


@cases("min max nanmin nanmax", count=300)
def extremes(g, name):
    x, axis, keepdims = operand(g, BOOL + REAL)
    case = call(x, axis=axis, keepdims=keepdims)
    if count_of(x, axis) == 0:
        return case.raises(name, "empty")
    return case.exactly(getattr(np, name)(x, axis, keepdims=bool(keepdims)), signed_zeros=False)


@cases("argmin argmax", count=400)
def positions(g, name):
    x, axis, keepdims = operand(g, BOOL + REAL)
    base = g.choice([None, 0, 1])
    case = call(x, axis=axis, keepdims=keepdims, base=base)
    if count_of(x, axis) == 0:
        return case.raises(name, "empty")
    # NumPy takes one axis only, so several become one.
    axes = sorted(k % x.ndim for k in (range(x.ndim) if axis is None else np.atleast_1d(axis)))
    kept = [k for k in range(x.ndim) if k not in axes]
    rows = x.transpose(kept + axes).reshape([x.shape[k] for k in kept] + [count_of(x, axis)])
    answer = np.asarray(getattr(np, name)(rows, -1))
    answer = np.expand_dims(answer, tuple(axes)) if keepdims else answer
    return case.exactly(answer if base == 0 else one_based(answer))


@cases("any all count_nonzero", count=200)
def truths(g, name):
    x, axis, keepdims = operand(g, BOOL if g.chance() else STANDARD)
    answer = np.asarray(getattr(np, name)(x, axis, keepdims=bool(keepdims)))
    return call(x, axis=axis, keepdims=keepdims).exactly(answer)


@cases("min max argmin argmax nanmin nanmax", count=4)
def complex_numbers_have_no_order(g, name):
    return call(g.array(COMPLEX)).raises(name, "no order")


@cases("sum prod mean", count=80)
def in_another_dtype(g, name):
    x = g.array(BOOL + REAL, g.shape(max_size=3 if name == "prod" else 500), low=0, high=3)
    axis = g.any_axes(x.ndim)
    dtype = g.dtype(INEXACT if name == "mean" or kind(x.dtype) == "f" else INTEGER + INEXACT)
    answer = getattr(np, name)(widened(x.astype(dtype)), axis)
    return call(x, axis=axis, dtype=dtype).gives(
        np.asarray(answer).astype(dtype), ulps=8, any_nonfinite=kind(dtype) == "c"
    )


@cases("sum max argmax any", count=60)
def into_out(g, name):
    x = g.array(INTEGER, g.shape(1, empty=False), low=0, high=9)
    axis, keepdims = g.axis(x.ndim), g.chance()
    answer = np.asarray(getattr(np, name)(x, axis, keepdims=keepdims))
    answer = one_based(answer) if name == "argmax" else answer
    out = g.array(("int32", "int64", "float64"), np.shape(answer), writable=True)
    where = g.array(BOOL, g.broadcastable(out.shape)) if out.ndim > 0 and g.chance() else None
    wanted = np.where(True if where is None else where, np.asarray(answer).astype(out.dtype), out)
    return call(x, axis, keepdims=keepdims, out=out, where=where).exactly(wanted)


@cases("sum mean", count=40)
def bfloat16_accumulates_in_float32(g, name):
    x = g.array(BFLOAT16, g.shape(1, empty=False), low=0, high=4, special=False)
    axis = g.axis(x.ndim)
    return call(x, axis).gives(getattr(to_torch(x), name)(int(axis)), ulps=1)


@cases("cumulative_sum cumulative_prod", count=250)
def running(g, name):
    x = g.array(STANDARD, g.choice(LARGE_SHAPES[:7]) if g.chance(0.02) else g.shape(1))
    axis = None if x.ndim == 1 and g.chance() else g.axis(x.ndim)
    initial = g.choice([None, True, False])
    function = getattr(np, name)
    answer = function(widened(x), axis=axis, include_initial=bool(initial))
    if name == "cumulative_prod" and kind(x.dtype) == "c" and not np.isfinite(answer).all():
        return None
    return call(x, axis=axis, include_initial=initial).gives(
        answer.astype(function(np.ones(1, x.dtype)).dtype),
        ulps=0 if x.dtype in FLOAT else 4 + 2 * x.size,
        signed_zeros=kind(x.dtype) != "c",
    )


@cases("cumulative_min cumulative_max", count=250)
def running_extremes(g, name):
    x = g.array(STANDARD + BFLOAT16, g.choice(LARGE_SHAPES[:7]) if g.chance(0.02) else g.shape(1))
    axis = None if x.ndim == 1 and g.chance() else g.axis(x.ndim)
    if kind(x.dtype) == "c":
        return call(x, axis).raises(name, "complex")
    function = np.minimum if name == "cumulative_min" else np.maximum
    return call(x, axis).exactly(function.accumulate(x, axis or 0), signed_zeros=False)
