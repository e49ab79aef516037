"""Quantiles, histograms, covariance, interpolation and convolution."""

import numpy as np
from differential import (
    BOOL,
    COMPLEX,
    FLOAT,
    INTEGER,
    REAL,
    STANDARD,
    Axis,
    call,
    cases,
    kind,
    one_based,
)


def inexact(dtype):
    return dtype if kind(dtype) in "fc" else np.dtype("float64")


def with_gaps(g, x):
    """Now and then, floats get NaN in a few places or in most."""
    if kind(x.dtype) != "f" or g.chance():
        return x
    return g.strided(np.where(g.rng.random(x.shape) < g.choice([0.1, 0.7]), np.nan, x))


@cases("median quantile nanmedian nanquantile nanargmin nanargmax", count=6)
def nothing_to_choose_from(g, name):
    x = g.array(REAL, (3, 0))
    return call(x, *([0.5] if "quantile" in name else []), axis=g.maybe(Axis(1))).raises("empty")


@cases("nanargmin nanargmax", count=300)
def positions(g, name):
    x = with_gaps(g, g.array(g.choice([FLOAT, BOOL + REAL]), g.shape(empty=False)))
    axis, keepdims, base = g.axis(x.ndim) if x.ndim and g.chance() else None, g.chance(), g.maybe(0)
    case = call(x, axis=axis, keepdims=keepdims, base=base)
    if np.isnan(x).all(axis).any():
        return case.raises(name, "every element is NaN")
    # NumPy makes NaN infinite, and so cannot tell it from an infinity.
    finite = np.clip(x.astype("longdouble"), -(np.longdouble(2) ** 1025), np.longdouble(2) ** 1025)
    answer = np.asarray(getattr(np, name)(finite, axis, keepdims=keepdims))
    return case.exactly(answer if base == 0 else one_based(answer))


@cases("logsumexp", count=300)
def log_sum_exp(g, name):
    x = g.array(BOOL + REAL, **g.choice([{}, {"low": 0, "high": 5}]))
    axis, keepdims = g.any_axes(x.ndim), g.maybe(True)
    answer = np.logaddexp.reduce(x.astype("longdouble"), axis, keepdims=bool(keepdims))
    return call(x, axis=axis, keepdims=keepdims).gives(
        np.asarray(answer).astype(inexact(x.dtype)), ulps=8, scale=1, signed_zeros=False
    )


@cases("median nanmedian", count=200)
def median(g, name):
    x = with_gaps(g, g.array(BOOL + REAL, g.shape(empty=False)))
    axis, keepdims = g.any_axes(x.ndim), g.maybe(True)
    answer = getattr(np, name)(x.astype("float64"), axis, keepdims=bool(keepdims))
    return call(x, axis=axis, keepdims=keepdims).gives(
        np.asarray(answer).astype(inexact(x.dtype)), signed_zeros=False
    )


@cases("quantile nanquantile", count=300)
def quantile(g, name):
    x = with_gaps(g, g.array(REAL, g.shape(empty=False), low=-100, high=100))
    if np.isinf(x).any():
        return None  # NumPy gives NaN beside an infinity
    q = g.choice([g.uniform(0, 1), [0, 0.25, 0.5, 1], g.rng.random((2, 3))])
    axis, keepdims = g.any_axes(x.ndim), g.maybe(True)
    method = g.choice([None, "linear", "lower", "higher", "nearest", "midpoint"])
    # With several axes in q, NumPy's nanquantile puts them in the wrong place.
    answer = getattr(np, name)(
        x.astype("float64"), np.ravel(q), axis, method=method or "linear", keepdims=bool(keepdims)
    )
    answer = answer.reshape(np.shape(q) + answer.shape[1:])
    dtype = x.dtype if method in ("lower", "higher", "nearest") else inexact(x.dtype)
    return call(x, q, axis=axis, keepdims=keepdims, method=method).gives(
        np.asarray(answer).astype(dtype), ulps=8, scale=100, signed_zeros=False
    )


@cases("histogram", count=200)
def histogram(g, name):
    x = g.array((*INTEGER, "float32", "float64"), low=-50, high=50)
    weights = g.maybe(g.array("float64", x.shape, low=0, special=False))
    bins = g.choice([None, g.integer(1, 40), np.cumsum(g.rng.integers(1, 9, 12)) - 20.0])
    ends = None if np.ndim(bins) else g.maybe((-8, 24))
    density = g.maybe(True)
    case = call(x, bins=bins, range=ends, weights=weights, density=density)
    if ends is None and not np.ndim(bins) and not np.isfinite(x).all():
        return case.raises(name, "finite")

    def check(counts, edges):
        wanted = np.histogram_bin_edges(x, 10 if bins is None else bins, ends)
        assert edges.dtype == wanted.dtype
        np.testing.assert_allclose(edges, wanted, 0, 200 * np.finfo(edges.dtype).eps)
        wanted = np.histogram(x, edges.astype("float64"), weights=weights, density=density)[0]
        assert counts.dtype == wanted.dtype
        np.testing.assert_allclose(counts, wanted, 1e-9, 1e-9)

    return case.satisfies(check)


@cases("bincount")
def bincount(g, name):
    x = g.array(INTEGER, g.shape(1, 1), low=0, high=g.choice([3, 120]))
    weights = g.maybe(g.array(REAL, x.shape, low=-9, high=9))
    minlength, base = g.maybe(g.integer(0, 9)), g.integer(0, 1)
    answer = np.bincount(x.astype("int64"), weights, minlength or 0)
    answer = answer.astype("int64" if weights is None else "float64")
    return call(g.strided(x + base), weights=weights, minlength=minlength, base=base).exactly(
        answer
    )


@cases("cov corrcoef")
def covariance(g, name):
    observations, rowvar = g.integer(3, 70), g.choice([None, True, False])

    def variables():
        count = g.integer(2, 5)
        shape = (observations, count) if rowvar is False else (count, observations)
        values = g.rng.uniform(0, 100, (2, *(shape if g.chance(0.7) else (observations,))))
        dtype = g.dtype(REAL + COMPLEX)
        return g.strided(
            (values[0] + 1j * values[1] if kind(dtype) == "c" else values[0]).astype(dtype)
        )

    x, y = variables(), g.maybe(variables())
    ddof = {"ddof": g.integer(0, 2)} if name == "cov" and g.chance() else {}
    answer = getattr(np, name)(x, y, rowvar is not False, **ddof)
    return call(x, y=y, rowvar=rowvar, **ddof).gives(
        answer, ulps=64, scale=np.abs(answer).max(), signed_zeros=False
    )


@cases("interp")
def interp(g, name):
    xp = np.sort(g.array(REAL, g.shape(1, 1, empty=False), low=-9, high=9, special=False))
    fp, x = g.array(REAL, xp.shape, low=-9, high=9), g.array(REAL, low=-11, high=11)
    if xp.size == 1 and np.isnan(x).any():
        return None  # with one point NumPy does not pass NaN on
    left, right = g.maybe(-77.0), g.maybe(77.0)
    return call(x, g.strided(xp), fp, left=left, right=right).gives(
        np.interp(x, xp, fp, left, right), scale=9, signed_zeros=False
    )


@cases("convolve", count=200)
def convolve(g, name):
    dtypes = g.choice([STANDARD, g.dtype(FLOAT), g.dtype(STANDARD)])
    a, v = (g.array(dtypes, g.shape(1, 1, empty=False)) for _ in range(2))
    dtype, mode = np.result_type(a, v), g.choice([None, "full", "same", "valid"])
    wide = {"f": "float64", "c": "complex128"}.get(kind(dtype), dtype)
    answer = np.convolve(a.astype(wide), v.astype(wide), mode or "full")
    scale = np.convolve(
        np.abs(a.astype("complex128")), np.abs(v.astype("complex128")), mode or "full"
    )
    return call(a, v, mode).gives(
        answer.astype(dtype),
        ulps=32,
        scale=scale,
        signed_zeros=False,
        any_nonfinite=kind(dtype) == "c",
    )
