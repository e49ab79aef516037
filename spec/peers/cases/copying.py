"""Casts, copies, assignment, == and the questions about dtypes."""

import bisect
import functools

import numpy as np
from differential import ALL, BOOL, FLOAT, INEXACT, INTEGER, STANDARD, call, cases, kind
from differential.dtypes import float_info

# Around the sides of the register blocks, the buffers and the patches.
SIDES = (2, 3, 4, 5, 8, 15, 16, 33, 47, 48, 64, 65, 130, 257, 300, 2100)


def truncate(x, dtype):
    info = np.iinfo(dtype)

    def one(value):
        return 0 if np.isnan(value) else int(min(max(value, info.min), info.max))

    return np.array([one(v) for v in x.astype("float64").ravel().tolist()], dtype).reshape(x.shape)


@functools.cache
def finite_values(dtype):
    """Those of a narrow float from 0 up, by code, and then where the next would be."""
    codes = np.arange(1 << (8 * dtype.itemsize - 1)).astype(f"uint{8 * dtype.itemsize}")
    values = codes.view(dtype).astype("float64")
    values = values[np.isfinite(values)]
    return np.append(values, 2 * values[-1] - values[-2])


def round_once(x, dtype):
    """ml_dtypes rounds through float32, so this finds the nearest value by exact comparisons."""
    values = finite_values(dtype)
    halfway = ((values[:-1] + values[1:]) / 2).tolist()

    def one(value):
        if not np.isfinite(float(value)):
            return value
        code = bisect.bisect_left(halfway, abs(value))
        code += code % 2 == 1 and code < len(halfway) and halfway[code] == abs(value)
        return np.copysign(values[code] if code < len(halfway) else np.inf, float(value))

    exact = x if kind(x.dtype) in "iu" else x.astype("float64")
    return np.array([one(v) for v in exact.ravel().tolist()], float).reshape(x.shape).astype(dtype)


def cast(x, dtype):
    if kind(x.dtype) == "c" and kind(dtype) not in "bc":
        x = x.real
    if kind(x.dtype) == "f" and kind(dtype) in "iu":
        return truncate(x, dtype)
    if kind(dtype) == "f" and dtype.itemsize <= 2:
        return round_once(x, dtype)
    return x.astype("float32").astype(dtype) if x.dtype.name not in STANDARD else x.astype(dtype)


def any_shape(g):
    if g.chance(0.7):
        return g.shape()
    shape = [g.choice(SIDES), g.choice(SIDES[:-1]), *[g.integer(1, 3)] * g.integer(0, 1)]
    g.random.shuffle(shape)
    return tuple(shape)


@cases("astype", count=1500)
def astype(g, name):
    source, dtype = g.dtype(ALL), g.dtype(ALL)
    shape = g.shape(max_size=700)
    x = g.extremes(source, shape) if kind(source) == "f" and g.chance() else g.array(source, shape)
    if kind(source) in "iu" and kind(dtype) in "iu" and g.chance():
        return call(x, dtype, saturate=True).exactly(clamp(x, dtype), tensor=True)
    return call(x, dtype).exactly(cast(x, dtype), tensor=True)


def clamp(x, dtype):
    info = np.iinfo(dtype)
    values = [min(max(value, info.min), info.max) for value in x.ravel().tolist()]
    return np.array(values, dtype).reshape(x.shape)


@cases("copy contiguous", count=300)
def copy(g, name):
    x = g.array(ALL, any_shape(g))
    return call(x).exactly(x, tensor=True)


@cases("copy_", count=600)
def assign(g, name):
    target = g.array(STANDARD, any_shape(g), writable=True)
    dtype = target.dtype if g.chance() else g.dtype(INTEGER)
    source = g.array(dtype, g.broadcastable(target.shape))
    mask = g.array(BOOL, g.broadcastable(target.shape)) if g.chance(0.4) else None
    answer = np.where(True if mask is None else mask, source.astype(target.dtype), target)
    return call(target, source, where=mask).exactly(answer, tensor=True)


@cases("fill_")
def fill(g, name):
    target, value = g.array(ALL, any_shape(g), writable=True), g.integer(0, 8)
    mask = g.maybe(g.array(BOOL, g.broadcastable(target.shape)))
    answer = np.where(True if mask is None else mask, np.array(value).astype(target.dtype), target)
    return call(target, value, where=mask).exactly(answer, tensor=True)


@cases("can_cast")
def can_cast(g, name):
    source, target = g.dtype(), g.dtype()
    return call(source, target).exactly(np.can_cast(source, target))


@cases("result_type", count=400)
def result_type(g, name):
    items = [g.array(shape=(2,)) if g.chance() else g.dtype() for _ in range(g.integer(1, 4))]
    return call(*items).exactly(np.result_type(*items))


@cases("isdtype")
def isdtype(g, name):
    names = ("signed integer", "unsigned integer", "integral", "real floating", "complex floating")
    kinds = tuple(g.choice((*names, "numeric", "bool", g.dtype())) for _ in range(g.integer(1, 2)))
    dtype = g.dtype()
    return call(dtype, kinds if len(kinds) > 1 else kinds[0]).exactly(np.isdtype(dtype, kinds))


@cases("finfo", count=40)
def finfo(g, name):
    dtype = g.dtype(INEXACT + ALL[len(STANDARD) :])
    info = float_info(dtype)
    fields = {key: float(getattr(info, key)) for key in ("eps", "max", "min", "smallest_normal")}
    return call(dtype).exactly({**fields, "bits": info.bits, "dtype": info.dtype})


@cases("iinfo", count=40)
def iinfo(g, name):
    dtype = g.dtype(INTEGER + FLOAT[:1])
    if kind(dtype) == "f":
        return call(dtype).raises(name, "float16")
    info = np.iinfo(dtype)
    code = "local i = f(...) return tn.tensor({i.min, i.max, i.bits}, i.dtype)"
    return call(dtype).via(code).exactly(np.array([info.min, info.max, info.bits], dtype))
