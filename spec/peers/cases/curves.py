"""Polynomials, derivatives, integrals, and sequences given by a formula."""

import numpy as np
from differential import BOOL, COMPLEX, FLOAT, INTEGER, REAL, STANDARD, call, cases, kind


def inexact(dtype):
    return dtype if kind(dtype) in "fc" else np.dtype("float64")


def wide(x):
    return x.astype("complex128" if kind(x.dtype) == "c" else "float64")


def coordinates(g, count):
    """Rising or falling, in uneven steps of 1 to 3."""
    values = np.cumsum(g.rng.integers(1, 4, count))[:: g.choice([1, -1])]
    dtypes = ("int32", "uint32", "int64", "uint64", "float32", "float64")
    return g.strided(values.astype(g.dtype(dtypes)))


@cases("polyfit", count=200)
def fits(g, name):
    count, degree = g.choice([0, 1, 3, 8, 8, 60, 60, 900]), g.integer(0, 4)
    x = g.rng.uniform(-1, 3, count) * 10.0 ** g.integer(-4, 4)
    x = x * np.exp(1j * g.rng.uniform(0, 6, count)) if g.chance(0.15) else x
    x = g.strided(x.astype("float32") if kind(x.dtype) == "f" and g.chance(0.3) else x)
    shape = g.choice([(count,), (count, g.integer(1, 3))])
    y = g.array(STANDARD, shape, low=0, high=50, special=g.chance(0.1))
    weights = g.maybe(g.strided(g.rng.uniform(0.5, 2, count)))
    case = call(x, y, degree, w=weights)
    if not np.isfinite(y).all():
        return case.raises(name, "y holds NaN or an infinity")
    if degree >= count:
        return case.raises(name, "needs more than")
    answer = np.polyfit(wide(x), wide(y), degree, w=weights)
    # A coefficient matters in inverse proportion to the power that it multiplies.
    sizes = np.abs(wide(x)).max() ** np.arange(degree, -1, -1.0).reshape(-1, *[1] * (y.ndim - 1))
    scale = max(np.abs(answer * sizes).max(), np.abs(wide(y)).max()) / sizes
    return case.gives(answer, ulps=1e5, scale=scale, signed_zeros=False)


@cases("polyval", count=200)
def values(g, name):
    x = g.array(REAL + COMPLEX, low=-2, high=2)
    shape = (g.integer(0, 5), *(g.broadcastable(x.shape) if g.chance(0.2) else ()))
    p = g.array(x.dtype if g.chance() else REAL + COMPLEX, shape, low=-3, high=3, special=False)
    dtype = np.result_type(p, x)
    if not np.isfinite(x).all() and (len(p) < 2 or np.isinf(x).any()):
        return None  # NumPy multiplies x by 0
    if np.abs(wide(x)).max(initial=0) > 2 and kind(dtype) in "fc":
        return None
    exact = (lambda a: a.astype(dtype)) if kind(dtype) in "iu" else wide
    answer = np.asarray(np.polyval(exact(p), exact(x))).astype(dtype)
    return call(p, x).gives(
        answer, ulps=8, scale=200, signed_zeros=False, any_nonfinite=kind(dtype) == "c"
    )


@cases("gradient", count=300)
def derivatives(g, name):
    f = g.array(REAL + COMPLEX, g.shape(1), low=0, high=9, special=g.chance(0.2))
    axis, order = g.any_axes(f.ndim), g.choice([None, 1, 2])
    axes = range(f.ndim) if axis is None else np.atleast_1d(axis)
    each = [g.choice([0.5, -2.0, coordinates(g, f.shape[k])]) for k in axes]
    spacings = g.choice([[], [0.25], each])
    case = call(f, *spacings, axis=axis, edge_order=order)
    if any(f.shape[k] <= (order or 1) for k in axes):
        return case.raises(name, "points along axis")
    is_uneven = any(np.ndim(spacing) for spacing in spacings)
    if (np.abs(wide(f)) > 99).any() or (is_uneven and np.isnan(f).any()):
        return None  # NumPy takes coordinates that happen to be even for a step
    spacings = [wide(spacing) if np.ndim(spacing) else spacing for spacing in spacings]
    answers = np.gradient(wide(f), *spacings, axis=axis, edge_order=order or 1)
    answers = answers if len(axes) > 1 else [answers]
    return case.gives(
        *(answer.astype(inexact(f.dtype)) for answer in answers),
        ulps=8,
        scale=80,
        signed_zeros=False,
        any_nonfinite=kind(f.dtype) == "c",
    )


@cases("trapezoid", count=300)
def integrals(g, name):
    y = g.array(BOOL + REAL + COMPLEX, g.shape(1), low=0, high=9, special=g.chance(0.3))
    axis = g.maybe(g.axis(y.ndim))
    count = y.shape[-1 if axis is None else axis]
    x = g.choice([None, coordinates(g, count), g.array(FLOAT, y.shape, low=0, high=3)])
    dx = g.maybe(0.25) if x is None else None
    if any(a is not None and (np.abs(wide(a)) > 2e4).any() for a in (x, y)):
        return None
    answer = np.trapezoid(
        wide(y), None if x is None else wide(x), dx or 1, -1 if axis is None else axis
    )
    dtype = inexact(y.dtype)
    dtype = np.result_type(dtype, x) if x is not None and kind(x.dtype) == "f" else dtype
    return call(y, x=x, dx=dx, axis=axis).gives(
        np.asarray(answer).astype(dtype),
        ulps=8,
        scale=30 * count,
        signed_zeros=False,
        any_nonfinite=kind(dtype) == "c",
    )


@cases("logspace")
def powers(g, name):
    start, stop = g.uniform(-1, 2) if g.chance(0.8) else np.nan, g.uniform(-1, 2)
    count, base, endpoint = g.choice([None, 0, 1, 2, 70]), g.maybe(2.0), g.maybe(False)
    dtype = g.maybe(g.dtype(FLOAT + COMPLEX + (INTEGER if start == start else ())))
    case = call(start, stop, count, base=base, endpoint=endpoint, dtype=dtype)
    count = 50 if count is None else count
    return case.gives(np.logspace(start, stop, count, endpoint is None, base or 10, dtype), ulps=32)


@cases("hanning", count=60)
def windows(g, name):
    count, dtype = g.choice([g.integer(0, 5), g.integer(6, 3000)]), g.maybe(g.dtype(FLOAT))
    return call(count, dtype=dtype).gives(np.hanning(count).astype(dtype), scale=1)
