"""Cutting, repeating, shifting and padding."""

import numpy as np
from differential import ALL, STANDARD, call, cases

SMALL = {"max_size": 300}


@cases("broadcast_arrays")
def broadcast_arrays(g, name):
    arrays = g.arrays(g.integer(1, 4), ALL)
    return call(*arrays).exactly(*np.broadcast_arrays(*arrays), tensor=True)


@cases("meshgrid")
def meshgrid(g, name):
    lines = [g.array(ALL, (g.integer(0, 6),)) for _ in range(g.integer(1, 4))]
    indexing = g.choice([None, "xy", "ij"])
    return call(*lines, indexing=indexing).exactly(*np.meshgrid(*lines, indexing=indexing or "xy"))


@cases("tile")
def tile(g, name):
    x = g.array(ALL, g.shape(**SMALL))
    times = [g.choice([0, 1, 1, 2, 2, 3, 5]) for _ in range(g.integer(1, 4))]
    return call(x, times[0] if len(times) == 1 else times).exactly(np.tile(x, times))


@cases("repeat_interleave", count=250)
def repeat_interleave(g, name):
    x = g.array(ALL, g.shape(1, **SMALL))
    axis = g.maybe(g.axis(x.ndim))
    counts = g.rng.integers(0, 7, x.size if axis is None else x.shape[axis])
    repeats = g.choice([g.integer(0, 4), g.strided(counts), counts.astype("uint8")])
    return call(x, repeats, axis).exactly(np.repeat(x, repeats, axis))


@cases("roll", count=250)
def roll(g, name):
    x = g.array(ALL)
    axis = g.any_axes(x.ndim)
    shift = g.integer(-12, 12)
    if isinstance(axis, tuple) and g.chance():
        shift = [g.integer(-12, 12) for _ in axis]
    return call(x, shift, axis).exactly(np.roll(x, shift, axis), tensor=True)


@cases("diff", count=250)
def diff(g, name):
    x = g.array(STANDARD, g.shape(1))
    axis, n = g.axis(x.ndim), g.choice([1, 1, 1, 2, 3, 7])
    shape = list(x.shape)
    shape[axis] = g.integer(0, 3)
    edges = {
        key: g.array(x.dtype, g.choice([shape, ()]))
        for key in ("prepend", "append")
        if g.chance(0.3)
    }
    return call(x, axis, n=n, **edges).exactly(np.diff(x, n, axis, **edges))


@cases("unstack")
def unstack(g, name):
    x = g.array(ALL, g.shape(1, max_size=60))
    axis = g.axis(x.ndim)
    return call(x, axis).exactly(*map(np.asarray, np.unstack(x, axis=axis)), tensor=True)


@cases("split")
def split(g, name):
    x = g.array(ALL, g.shape(1))
    axis = g.axis(x.ndim)
    sections = g.choice([g.integer(1, 4), [g.integer(-7, 7) for _ in range(g.integer(1, 3))]])
    if isinstance(sections, int) and x.shape[axis] % sections:
        return call(x, sections, axis).raises(name, "equal parts")
    return call(x, sections, axis).exactly(*np.split(x, sections, axis))


@cases("tril triu")
def triangle(g, name):
    x, k = g.array(STANDARD, g.shape(2)), g.maybe(g.integer(-7, 7))
    return call(x, k=k).exactly(getattr(np, name)(x, k or 0))


@cases("diag")
def diag(g, name):
    x, k = g.array(ALL, g.shape(1, 2, max_size=70)), g.maybe(g.integer(-6, 6))
    return call(x, k).exactly(np.diag(x, k or 0))


@cases("pad", count=400)
def pad(g, name):
    x = g.array(STANDARD, g.shape(1, 3, **SMALL))
    mode = g.choice(["constant", "edge", "reflect", "symmetric", "wrap"])

    def pairs(highest):
        return g.rng.integers(0, highest, g.choice([(), (2,), (x.ndim, 2)])).tolist()

    widths = pairs(g.choice([3, 12]))
    options = {"constant_values": pairs(9)} if mode == "constant" and g.chance() else {}
    try:
        return call(x, widths, mode, **options).exactly(np.pad(x, widths, mode, **options))
    except ValueError:
        return call(x, widths, mode).raises(name, "empty")
