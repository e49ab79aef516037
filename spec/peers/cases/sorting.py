"""Sorting, searching and sets."""

import numpy as np
from differential import BOOL, COMPLEX, INTEGER, REAL, STANDARD, call, cases, kind, one_based

ORDERED = BOOL + REAL


def lines(g):
    """An array and an axis, now and then long, with keys that differ only in their last bits."""
    shape = g.shape(1)
    if g.chance(0.2):
        shape = g.choice([(g.integer(6, 300),), (3, g.integer(300, 9000)), (g.integer(9, 5000), 3)])
    elif g.chance(0.02):
        shape = (140000,)
    x = g.array(ORDERED, shape)
    if x.itemsize == 8 and g.chance(0.3):
        x = g.strided((x.view("int64") >> 61 << 61 ^ g.rng.integers(0, 50, shape)).view(x.dtype))
    return x, g.maybe(g.axis(x.ndim))


def stable_order(x, axis, descending):
    """With NaN last in both directions."""
    keys = x if not descending else -x if kind(x.dtype) == "f" else ~x
    return np.argsort(keys, -1 if axis is None else axis, stable=True)


def picked(x, order, axis):
    return np.take_along_axis(x, order, -1 if axis is None else axis)


@cases("sort argsort", count=400)
def sorts(g, name):
    x, axis = lines(g)
    descending = g.choice([None, True, False])
    order = stable_order(x, axis, descending)
    case = call(x, axis=axis, descending=descending, stable=g.choice([None, True, False]))
    return case.exactly(picked(x, order, axis) if name == "sort" else one_based(order))


@cases("topk", count=400)
def best(g, name):
    x, axis = lines(g)
    length = x.shape[-1 if axis is None else axis]
    k, descending = g.integer(0, g.choice([length, min(length, 12)])), g.maybe(False)
    order = stable_order(x, axis, descending is None).take(range(k), -1 if axis is None else axis)
    case = call(x, k, axis=axis, descending=descending, base=0)
    return case.exactly(picked(x, order, axis), order)


@cases("sort argsort", count=4)
def complex_numbers_have_no_order(g, name):
    return call(g.array(COMPLEX, (3,))).raises(name, "no order")


@cases("searchsorted", count=300)
def search(g, name):
    x = g.array(ORDERED, g.shape(1, 1))
    values = g.array(x.dtype if g.chance(0.7) else ORDERED)
    side, sorter = g.choice([None, "left", "right"]), g.maybe(np.argsort(x, stable=True))
    x = g.strided(np.sort(x)) if sorter is None else x
    answer = np.searchsorted(x, values, side or "left", sorter)
    sorter = None if sorter is None else g.strided(one_based(sorter))
    return call(x, values, side=side, sorter=sorter).exactly(one_based(answer))


@cases("unique_values unique_counts unique_inverse unique_all")
def distinct(g, name):
    x = g.array(STANDARD)
    if kind(x.dtype) == "c" and np.isnan(x).any():
        return None  # the standard leaves the order of complex NaNs open
    values, first, inverse, counts = np.unique(x, True, True, True, equal_nan=False)
    answers = {
        "unique_values": (values,),
        "unique_counts": (values, counts),
        "unique_inverse": (values, one_based(inverse.reshape(x.shape))),
        "unique_all": (values, one_based(first), one_based(inverse.reshape(x.shape)), counts),
    }
    return call(x).exactly(*answers[name], tensor=True)


def with_ties(g, dtypes, shape):
    """Few distinct values, so that later keys have something to settle."""
    return g.strided(g.rng.choice(g.array(dtypes, (3,)), shape))


@cases("unique_values", count=200)
def distinct_slices(g, name):
    x = with_ties(g, STANDARD, g.shape(1, 3, max_size=400))
    axis = g.axis(x.ndim)
    if x.size > 0 and g.chance():  # slices that are alike for a long way
        x = g.strided(np.where(g.rng.random(x.shape) < 0.05, x, x.flat[0]))
    if kind(x.dtype) == "c" and np.isnan(x).any():
        return None
    # NumPy's comparison of float16 records puts NaN first.
    wide = x.astype("float32") if x.dtype == "float16" else x
    answer = np.unique(wide, axis=axis, equal_nan=False).astype(x.dtype)
    return call(x, axis=axis).exactly(answer, signed_zeros=False)


@cases("lexsort", count=300)
def several_keys(g, name):
    shape, count = g.shape(1), g.integer(1, 4)
    keys = [with_ties(g, ORDERED, shape) for _ in range(count)]
    keys = with_ties(g, ORDERED, (count, *shape)) if g.chance(0.3) else keys
    axis, base = g.maybe(g.axis(len(shape))), g.maybe(0)
    answer = np.lexsort(keys, -1 if axis is None else axis)
    return call(keys, axis=axis, base=base).exactly(answer if base == 0 else one_based(answer))


@cases("isin", count=300)
def membership(g, name):
    x = g.array(INTEGER if g.chance() else STANDARD)
    members = g.array(x.dtype if g.chance(0.7) else STANDARD)
    if members.dtype == x.dtype and x.size > 0:
        members = np.concatenate([members.ravel(), g.rng.choice(x.ravel(), 3)])
    invert = g.choice([None, True, False])
    answer = (x[..., None] == members.ravel()).any(-1) != bool(invert)
    return call(x, members, invert=invert).exactly(answer)
