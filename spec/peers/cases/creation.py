"""Making tensors, and reading them back."""

import numpy as np
from differential import ALL, BOOL, FLOAT, INEXACT, INTEGER, REAL, STANDARD, Axis, call, cases, kind

SMALL = {"max_size": 200}


def fill_value(g, dtype):
    match kind(dtype):
        case "b":
            return g.chance()
        case "i" | "u":
            return g.integer(max(np.iinfo(dtype).min, -1000), min(np.iinfo(dtype).max, 1000))
    return g.choice([g.uniform(-100, 100), np.nan, np.inf, -0.0, 3])


@cases("zeros ones empty")
def filled(g, name):
    shape, dtype = g.shape(), g.maybe(g.dtype(ALL))
    case = call(shape, dtype) if g.chance() else call(shape, dtype=dtype)
    return case.exactly((np.ones if name == "ones" else np.zeros)(shape, dtype), tensor=True)


@cases("zeros_like ones_like empty_like")
def filled_like(g, name):
    x, dtype = g.array(ALL), g.maybe(g.dtype(ALL))
    answer = (np.ones_like if name == "ones_like" else np.zeros_like)(x, dtype)
    return call(x, dtype).exactly(answer, tensor=True)


@cases("full")
def full(g, name):
    shape, dtype = g.shape(), g.dtype()
    value = fill_value(g, dtype)
    is_default = dtype.name in ("bool", "float64")
    case = call(shape, value, None if is_default and g.chance() else dtype)
    return case.exactly(np.full(shape, value, dtype), tensor=True)


@cases("full_like")
def full_like(g, name):
    x, dtype = g.array(), g.maybe(g.dtype())
    value = fill_value(g, x.dtype if dtype is None else dtype)
    return call(x, value, dtype=dtype).exactly(np.full_like(x, value, dtype), tensor=True)


@cases("eye")
def eye(g, name):
    rows, columns = g.integer(0, 9), g.maybe(g.integer(0, 9))
    k, dtype = g.maybe(g.integer(-10, 10)), g.maybe(g.dtype())
    return call(rows, columns, k=k, dtype=dtype).exactly(np.eye(rows, columns, k or 0, dtype))


@cases("arange")
def whole_steps(g, name):
    start, stop, step = g.integer(0, 60), g.integer(0, 60), g.choice([1, 2, 7, -1, -3])
    bounds = g.choice([(stop,), (start, stop), (start, stop, step)])
    dtype = g.maybe(g.dtype(REAL))
    return call(*bounds, dtype=dtype).exactly(np.arange(*bounds).astype(dtype))


@cases("arange")
def fractional_steps(g, name):
    start, stop = g.uniform(-5, 5), g.uniform(-5, 5)
    step = g.choice([0.1, -0.1, 0.25, 1 / 3, -0.7, g.uniform(0.01, 2)])
    dtype = g.dtype(FLOAT)
    answer = np.arange(start, stop, step).astype(dtype)
    # NumPy steps by the rounded difference of the first two elements, so its error grows.
    ulps = 4 + answer.size if dtype == "float64" else 1
    return call(start, stop, step, dtype).gives(answer, scale=5, ulps=ulps)


@cases("range")
def inclusive(g, name):
    first, last, step = g.integer(-30, 30), g.integer(-30, 30), g.choice([None, 1, 3, -1, -4])
    answer = np.arange(first, last + np.sign(step or 1), step, "float64")
    return call(first, last, step).exactly(answer)


@cases("linspace")
def linspace(g, name):
    start, stop, count = g.uniform(-50, 50), g.uniform(-50, 50), g.choice([0, 1, 2, 5, 50, 1000])
    endpoint, dtype = g.maybe(g.chance()), g.maybe(g.dtype(INEXACT))
    answer = np.linspace(start, stop, count, endpoint is not False, dtype=dtype)
    return call(start, stop, count, endpoint=endpoint, dtype=dtype).gives(answer, scale=50, ulps=2)


@cases("linspace")
def whole_points(g, name):
    start, stop, count = g.integer(0, 120), g.uniform(0, 120), g.choice([0, 1, 2, 5, 50, 1000])
    dtype = g.dtype(INTEGER)
    start, stop = (start - 60, stop - 60) if dtype.kind == "i" else (start, stop)
    return call(start, stop, count, dtype=dtype).exactly(
        np.linspace(start, stop, count, dtype=dtype)
    )


@cases("tensor asarray")
def from_tables(g, name):
    x = g.array(BOOL + REAL, g.shape(empty=False, **SMALL), low=-100, high=100)
    if g.chance():
        return call(x.tolist(), x.dtype).exactly(x, tensor=True)
    return call(x.tolist()).exactly(x if x.dtype == bool else x.astype("float64"), tensor=True)


@cases("asarray")
def from_tensors(g, name):
    x = g.array(ALL)
    return call(x, copy=g.maybe(g.chance())).exactly(x, tensor=True)


@cases("asarray")
def converted(g, name):
    x, dtype, copy = g.array(low=0, high=100, special=False), g.dtype(), g.maybe(g.chance())
    case = call(x, dtype=dtype, copy=copy)
    if copy is False and dtype != x.dtype:
        return case.raises("asarray", x.dtype.name, dtype.name)
    if kind(x.dtype) == "c" and kind(dtype) != "c":
        return None
    return case.exactly(x.astype(dtype), tensor=True)


@cases("from_dlpack")
def round_trip(g, name):
    x = g.array(ALL)
    case = call(x, copy=g.maybe(True)).via("return f((...):to_dlpack(), select(2, ...))")
    return case.exactly(x, tensor=True)


@cases("Tensor:totable")
def to_tables(g, name):
    x = g.array(BOOL + REAL, g.shape(min_ndim=1, max_size=40), low=-100, high=100)
    return call(x).exactly(x.tolist())


@cases("Tensor:get", count=400)
def element(g, name):
    x = g.array(ALL, g.shape(min_ndim=1, empty=False, **SMALL))
    index = tuple(Axis(g.integer(-n, n - 1)) for n in x.shape)
    return call(x, *index).exactly(x[index])


@cases("Tensor:get_string")
def element_as_text(g, name):
    x = g.array(INTEGER, g.shape(min_ndim=1, empty=False, **SMALL))
    index = tuple(Axis(g.integer(-n, n - 1)) for n in x.shape)
    return call(x, *index).exactly(str(x[index]))


@cases("Tensor:item")
def item(g, name):
    x = g.array(BOOL + REAL, (1,) * g.integer(0, 3))
    return call(x).exactly(x.reshape(())[()])


@cases("Tensor:tobytes")
def to_bytes(g, name):
    x = g.array(ALL, g.shape(**SMALL))
    return call(x).exactly(x.tobytes())


@cases("frombytes")
def from_bytes(g, name):
    x = g.array(STANDARD, g.shape(**SMALL))
    return call(x.tobytes(), dtype=x.dtype, shape=x.shape).exactly(x, tensor=True)
