"""Gradients of reductions and running sums."""

import math

import numpy as np
import torch
from differential import BOOL, Out, cases, gradient

from ._gradients import FLOATS, among, floats, shape_for


def present(x):
    return ~x.isnan()


def nanvar(x, correction=0):
    count, x, is_present = present(x).sum(-1), x.nan_to_num(), present(x)
    deviations = torch.where(is_present, x - (x.sum(-1) / count)[..., None], 0)
    return deviations.square().sum(-1) / (count - correction)


# Each reduces the last axis.
PEERS = {
    "sum": lambda x: x.sum(-1),
    "mean": lambda x: x.mean(-1),
    "prod": lambda x: x.prod(-1),
    "min": lambda x: x.amin(-1),
    "max": lambda x: x.amax(-1),
    "logsumexp": lambda x: x.logsumexp(-1),
    "var": lambda x, correction=0: x.var(-1, correction=correction),
    "std": lambda x, correction=0: x.std(-1, correction=correction),
    "nansum": lambda x: x.nansum(-1),
    "nanmean": lambda x: x.nanmean(-1),
    "nanmin": lambda x: torch.where(present(x), x, math.inf).amin(-1),
    "nanmax": lambda x: torch.where(present(x), x, -math.inf).amax(-1),
    "nanvar": nanvar,
    "nanstd": lambda x, correction=0: nanvar(x, correction).sqrt(),
}
FACTORS = (1, -1, 1, -1, 1.25, -0.75)


def elements_for(g, name, shape):
    if "prod" in name:
        return among(g, FACTORS + (0,) * g.chance(0.6), shape)
    if name.endswith(("min", "max")):
        x = among(g, (-1, 0, 0.5, 2), shape) if g.chance() else floats(g, shape, writable=True)
    else:
        x = floats(g, shape, -4, 4, writable=name.startswith("nan"))
    if name.startswith("nan"):
        x[g.rng.random(shape) < 0.2] = math.nan
    return x


@cases(" ".join(PEERS), count=50)
def reductions(g, name):
    can_be_empty = name in ("sum", "mean", "prod", "nansum")
    x = elements_for(
        g, name, shape_for(g, empty=can_be_empty, max_size=60 if name == "prod" else 300)
    )
    axis, keepdims = g.any_axes(x.ndim), g.chance(0.3)
    axes = tuple(range(x.ndim)) if axis is None else tuple(int(k) % x.ndim for k in np.ravel(axis))
    kept = [n for k, n in enumerate(x.shape) if k not in axes]
    shape = [1 if k in axes else n for k, n in enumerate(x.shape)] if keepdims else kept
    own = {"correction": g.integer(0, 1)} if name.endswith(("var", "std")) else {}

    def rows(x):
        moved = x.permute([k for k in range(x.ndim) if k not in axes] + list(axes))
        return moved.reshape(*kept, math.prod(x.shape[k] for k in axes))

    def peer(x, _, out=None, where=None):
        y = PEERS[name](rows(x), **own).reshape(shape)
        return y if where is None else torch.where(where, y, out)

    wide = rows(torch.from_numpy(x.astype("float64")))
    if present(wide).sum(-1).le(own.get("correction", 0)).any() and not can_be_empty:
        return None
    if name.endswith("std") and nanvar(wide).lt(0.05).any():
        return None
    options = {"keepdims": keepdims or None, **own}
    if g.chance(0.2):
        options |= {"out": Out(floats(g, shape, writable=True))}
        options |= {"where": g.maybe(g.array(BOOL, shape))}
    elif name != "logsumexp" and g.chance(0.15):
        options["dtype"] = "float64"
    code = "local x, axis, options = ... if axis then return f(...) end return f(x, options)"
    rules = {"scale": 4} if "prod" in name else None
    return gradient(g, peer, x, axis, code=code, second=True, rules=rules, **options)


@cases("min max std logsumexp", count=10)
def edges(g, name):
    values = {"std": (1,), "logsumexp": (-math.inf, -1000, 0, 10, 10)}.get(name, (math.nan, 0, 1))
    x = among(g, values, (12,))
    whole = {"min": torch.min, "max": torch.max}
    return gradient(g, whole.get(name, PEERS[name]), x)


@cases("mean", count=6)
def many_halves(g, name):
    """The count, or a factor, does not fit in float16, though the gradient does."""
    x = floats(g, (70000,), dtypes="float16", writable=True)
    factor, dtype = (2**20, "float32") if g.chance() else (1024, None)
    settings = {"code": f"return f(...) * {factor}", "rules": {"scale": 0, "ulps": 2}}
    return gradient(g, lambda x: x.mean() * factor, x, dtype=dtype, **settings)


RUNNING = {
    "cumulative_sum": torch.cumsum,
    "cumulative_prod": torch.cumprod,
    "cumulative_min": lambda x, axis: x.cummin(axis).values,
    "cumulative_max": lambda x, axis: x.cummax(axis).values,
}


@cases(" ".join(RUNNING), count=50)
def running(g, name):
    x = elements_for(g, name, shape_for(g, max_size=60))
    axis, is_extreme = g.axis(max(x.ndim, 1)), name.endswith(("min", "max"))
    initial = not is_extreme and g.chance(0.3)

    def peer(x, axis):
        y = RUNNING[name](torch.atleast_1d(x), axis)
        first = torch.zeros_like(y.sum(axis, keepdim=True))
        return torch.cat([first, y], axis) if initial else y

    options = {
        "include_initial": initial or None,
        "dtype": None if is_extreme else g.maybe(g.dtype(FLOATS[1:3]).name),
    }
    rules = {"scale": 4, "precision": "bfloat16" if x.itemsize == 2 else "float32"}
    rules = rules if options["dtype"] == "float32" else {"scale": 4}
    return gradient(g, peer, x, axis, second=True, rules=rules, **options)
