"""Gradients of the statistics and of the functions of sampled curves."""

from typing import Any

import numpy as np
import torch
from differential import Case, Draw, cases, gradient, to_torch

from .gradients_algebra import FLOATS, WIDE, factors


def some(g: Draw, *keys: Any) -> list[Any]:
    return list(keys) if g.chance() else [g.choice(keys)]


def ascending(g: Draw, count: int, dtypes: Any = FLOATS) -> np.ndarray:
    return g.strided((np.cumsum(g.rng.integers(2, 7, count)) / 4 - 2).astype(g.dtype(dtypes)))


@cases("median nanmedian quantile nanquantile", count=25)
def quantiles(g: Draw, name: str) -> Case:
    """PyTorch's sort keeps the order of ties only in short rows."""
    shape = g.shape(min_ndim=1, max_ndim=3, empty=False, max_size=16)
    values = g.rng.integers(-2, 3, shape) / 2 if g.chance() else g.rng.uniform(-2, 2, shape)
    if g.chance(0.6 if "nan" in name else 0):
        values = g.sprinkle(values, [np.nan])
    x, axis, keepdims = (
        g.strided(values.astype(g.dtype(FLOATS))),
        g.maybe(g.axis(len(shape))),
        g.chance(),
    )
    function = torch.nanquantile if "nan" in name else torch.quantile
    method = g.choice(("linear", "linear", "lower", "higher", "nearest", "midpoint"))
    if "median" in name:
        return gradient(
            g, lambda x: function(x, 0.5, axis, keepdims), x, axis=axis, keepdims=keepdims
        )

    def peer(x: Any, q: Any) -> Any:
        return function(x, q, axis, keepdims, interpolation=method)

    q = g.uniform(0, 1) if g.chance() else g.rng.uniform(0, 1, g.integer(1, 3))
    by = (0,) if np.isnan(values).any() else some(g, 0, 1)
    options = {"axis": axis, "keepdims": keepdims, "method": method}
    return gradient(g, peer, x, q, by=by, rules={"scale": 8}, **options)


@cases("cov corrcoef", count=30)
def covariances(g: Draw, name: str) -> Case:
    count, rowvar, ddof = g.integer(4, 9), g.chance(), g.integer(0, 2)
    shapes = [
        (g.integer(1, 3), count) if g.chance(0.7) else (count,) for _ in range(g.integer(1, 2))
    ]
    arrays = [
        g.rng.permuted(np.indices(s)[-1], axis=-1) / 2 + g.rng.uniform(0, 0.2, s) for s in shapes
    ]
    if name == "cov" and g.chance(0.3):
        arrays[0][..., :] = 1.5  # which takes the careful way
    arrays = [g.strided((x if rowvar else x.T).astype(g.dtype(FLOATS))) for x in arrays]

    def peer(*parts: Any) -> Any:
        rows = torch.vstack([x if rowvar else x.t() for x in parts])
        return torch.cov(rows, correction=ddof) if name == "cov" else torch.corrcoef(rows)

    options = {"ddof": ddof} if name == "cov" else {}
    return gradient(g, peer, *arrays, rowvar=rowvar, second=True, rules={"ulps": 64}, **options)


@cases("interp", count=40)
def interpolations(g: Draw, name: str) -> Case:
    """PyTorch has none, so it differentiates a sum over the segments."""
    count = g.integer(1, 6)
    xp, (fp,) = ascending(g, count), factors(g, [(count,)])
    x = g.array(FLOATS, g.shape(max_size=20), low=-3, high=5, special=False)
    ends = {end: g.uniform(-2, 2) for end in ("left", "right") if g.chance(0.3)}

    def peer(x: Any, xp: Any, fp: Any, left: Any = None, right: Any = None) -> Any:
        y = fp[0] + 0 * x
        for k in range(count - 1):
            line = fp[k] + (fp[k + 1] - fp[k]) * (x - xp[k]) / (xp[k + 1] - xp[k])
            y = line.where(x >= xp[k], y)
        y = y.where(x >= xp[0], fp[0] if left is None else left)
        return y.where(x <= xp[-1], fp[-1] if right is None else right)

    by = [*some(g, 0, 1, 2), *ends]
    return gradient(g, peer, x, xp, fp, by=by, second=True, rules={"scale": 8}, **ends)


@cases("convolve", count=40)
def convolutions(g: Draw, name: str) -> Case:
    a, v = factors(g, [(g.choice((1, 2, 3, 4, 7, 33)),) for _ in range(2)])
    mode, (short, long) = g.choice(("full", "same", "valid")), sorted((a.size, v.size))

    def peer(a: Any, v: Any, mode: str) -> Any:
        full = torch.conv1d(a[None, None], v.flip(0)[None, None], padding=len(v) - 1)[0, 0]
        parts = {
            "full": full,
            "same": full[(short - 1) // 2 :][:long],
            "valid": full[short - 1 : long],
        }
        return parts[mode]

    return gradient(g, peer, a, v, mode, by=some(g, 0, 1), second=True, rules={"scale": 4})


@cases("bincount", count=15)
def weighted_counts(g: Draw, name: str) -> Case:
    x = g.array(("uint8", "int32", "int64"), (g.integer(1, 20),), low=1, high=6, special=False)
    base, least = g.integer(0, 1), g.integer(0, 9)

    def peer(x: Any, weights: Any) -> Any:
        bins = torch.zeros(max(least, int(x.max()) + 1 - base), dtype=weights.dtype)
        return bins.index_add(0, x.long() - base, weights)

    return gradient(g, peer, x, *factors(g, [x.shape]), base=base, minlength=least)


@cases("histogram", count=20)
def weighted_histograms(g: Draw, name: str) -> Case:
    edges, density = ascending(g, g.integer(2, 6), "float64"), g.chance()
    x = g.rng.uniform(edges[0] - 0.5, edges[-1] + 0.5, g.shape(1, 2, empty=False, max_size=30))
    x.flat[0] = edges[0] + 0.1
    weights = g.array(FLOATS, x.shape, low=0.5, high=2, special=False)

    def peer(x: Any, edges: Any, weights: Any) -> Any:
        is_within = (x.reshape(-1) >= edges[:-1, None]) & (x.reshape(-1) < edges[1:, None])
        counts = is_within.double() @ weights.reshape(-1)
        return counts / edges.diff() / counts.sum() if density else counts

    by = ["weights", *some(g, 0, 1)]
    return gradient(
        g, peer, x, edges, by=by, code="return (f(...))", weights=weights, density=density
    )


@cases("polyval", count=30)
def polynomials(g: Draw, name: str) -> Case:
    each, shape = g.shapes(2, max_ndim=2, max_size=12)
    p, x = factors(g, [(g.integer(1, 5), *(each if g.chance(0.3) else ())), shape], 1.25)

    def peer(p: Any, x: Any) -> Any:
        total = 0 * x
        for coefficient in p:
            total = total * x + coefficient
        return total

    at = g.uniform(-1, 1) if g.chance(0.2) else x
    return gradient(g, peer, p, at, by=some(g, 0, 1), second=True, rules={"scale": 8})


def sampled(g: Draw) -> tuple[np.ndarray, Any]:
    shape = [g.integer(3, 5) for _ in range(g.integer(1, 3))]
    return factors(g, [shape])[0], g.axis(len(shape))


@cases("trapezoid", count=30)
def areas(g: Draw, name: str) -> Case:
    y, axis = sampled(g)
    if g.chance():
        x = ascending(g, y.shape[axis]) if g.chance() else factors(g, [y.shape])[0]

        def uneven(y: Any, x: Any) -> Any:
            return torch.trapezoid(y, x, dim=axis)

        return gradient(
            g, uneven, y, x, axis=axis, by=some(g, 0, 1), second=True, rules={"scale": 4}
        )

    def even(y: Any, dx: Any) -> Any:
        return torch.trapezoid(y, dim=axis) * dx

    return gradient(g, even, y, dx=g.uniform(0.5, 2), axis=axis, by=(0, "dx"), rules={"scale": 8})


@cases("gradient", count=30)
def slopes(g: Draw, name: str) -> Case:
    (f, axis), order = sampled(g), g.integer(1, 2)
    spacing = ascending(g, f.shape[axis], WIDE) if g.chance() else g.uniform(0.5, 2)

    def peer(f: Any, spacing: Any) -> Any:
        if np.ndim(spacing.detach() if torch.is_tensor(spacing) else spacing) == 0:
            spacing = spacing * to_torch(np.arange(f.shape[axis], dtype="float64"))
        return torch.gradient(f, spacing=[spacing], dim=[axis], edge_order=order)[0]

    options = {"axis": axis, "edge_order": order, "by": some(g, 0, 1)}
    return gradient(g, peer, f, spacing, second=True, rules={"ulps": 64, "scale": 8}, **options)


@cases("fft.fftshift fft.ifftshift", count=10)
def shifts(g: Draw, name: str) -> Case:
    (x,) = factors(g, [g.shape(min_ndim=1, max_size=40)])
    axes = g.any_axes(x.ndim)
    return gradient(g, lambda x: getattr(torch.fft, name[4:])(x, axes), x, axes=axes)
