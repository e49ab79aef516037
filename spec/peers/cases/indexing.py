"""Subscripts, and the functions that take indices."""

import numpy as np
from differential import (
    ALL,
    BOOL,
    INTEGER,
    NUMERIC,
    REAL,
    STANDARD,
    Lua,
    Out,
    call,
    cases,
)

INDEX_DTYPES = ("int64", "int64", "int64", "float32", "float64", *INTEGER)


def from_one(index):
    return index + (index >= 0)


def indices_into(g, length, shape, base=1):
    """NumPy's indices, and the same as a tensor of some dtype that counts from `base`."""
    dtype = g.dtype(INDEX_DTYPES)
    reach = min(length, 126) if dtype.itemsize == 1 else length
    plain = np.asarray(g.rng.integers(0 if dtype.kind == "u" else -reach, reach, shape))
    return plain, g.strided(np.asarray(from_one(plain) if base else plain).astype(dtype))


def draw_range(g, length):
    """A slice and its Lua form. The elements are worked out from the rule, one by one."""
    step = g.choice([None, None, 1, 2, 3, -1, -2, 1000])
    first = g.maybe(g.choice([-1, 1]) * g.integer(1, length + 2))
    last = g.maybe(g.integer(-length - 2, length + 2))
    places = list(range(1, length + 1))[:: -1 if (step or 1) < 0 else 1]
    sign = 1 if (step or 1) > 0 else -1
    for end, side in ((first, sign), (last, -sign)):
        if end is not None:
            bound = end + length + 1 if end < 0 else end
            places = [place for place in places if (place - bound) * side >= 0]
    places = [place - 1 for place in places[:: abs(step or 1)]]
    if not places:
        return slice(0, 0), (first, last, step)
    stop = places[-1] + sign
    return slice(places[0], None if stop < 0 else stop, step), (first, last, step)


def range_source(parts):
    first, last, step = ("nil" if part is None else part for part in parts)
    return Lua(f"{{{first}, {last}, step = {step}}}")


def draw_entry(g, lengths, common):
    """An entry for the first of `lengths`: NumPy's, ours, and how many axes it covers."""
    form = g.choice(["number", "range", "range", "tensor", "tensor", "mask"])
    if form == "mask":
        span = g.integer(0 if g.chance(0.1) else 1, len(lengths))
        mask = g.array(BOOL, lengths[:span])
        return mask, mask, span
    if form == "range" or lengths[0] == 0:
        plain, parts = draw_range(g, lengths[0])
        return plain, range_source(parts), 1
    if form == "number":
        index = g.integer(-lengths[0], lengths[0] - 1)
        return index, from_one(index), 1
    return *indices_into(g, lengths[0], g.broadcastable(common)), 1


def draw_key(g, x):
    """NumPy's key and ours, or None if NumPy refuses it."""
    common, lengths, pairs = g.shape(0, 2, max_size=40), x.shape, []
    skips = g.chance(0.3)
    while lengths and (skips or any(a is ... for a, _ in pairs) or g.chance(0.85)):
        if g.chance(0.12):
            pairs.append((None, Lua("tn.newaxis")))
        elif skips and g.chance():
            pairs.append((..., Lua("tn.ellipsis")))
            lengths, skips = lengths[g.integer(0, len(lengths)) :], False
        else:
            plain, ours, span = draw_entry(g, lengths, common)
            pairs.append((plain, ours))
            lengths = lengths[span:]
    plain, ours = tuple(pair[0] for pair in pairs), [pair[1] for pair in pairs]
    try:
        x[plain]
    except IndexError:
        return None
    is_short = len(ours) == 1 and not isinstance(plain[0], slice) and g.chance()
    return plain, ours[0] if is_short else ours


@cases("take", count=1500)
def read(g, name):
    x = g.array(ALL, g.shape(0, 5, max_size=2000))
    if (key := draw_key(g, x)) is None:
        return None
    return call(x, key[1]).via("local x, key = ... return x[key]").exactly(np.asarray(x[key[0]]))


@cases("put", count=1500)
def write(g, name):
    x = g.array(STANDARD, g.shape(0, 5, max_size=2000), writable=True)
    if (key := draw_key(g, x)) is None:
        return None
    values = g.array(x.dtype if g.chance(0.8) else BOOL, g.broadcastable(np.shape(x[key[0]])))
    answer, places = x.copy(), np.arange(x.size).reshape(x.shape)[key[0]]
    # One by one, since NumPy does not promise which of two values for an element stays.
    for place, value in zip(
        np.ravel(places), np.broadcast_to(values, places.shape).flat, strict=True
    ):
        answer.flat[place] = value
    case = call(Out(x), key[1], values)
    return case.via("local x, key, v = ... x[key] = v return x").exactly(answer, tensor=True)


@cases("slice", count=300)
def slices(g, name):
    x = g.array(ALL, g.shape(1))
    axis = g.axis(x.ndim)
    plain, parts = draw_range(g, x.shape[axis])
    return call(x, axis, *parts).exactly(x[(slice(None),) * (axis % x.ndim) + (plain,)])


def draw_indexing(g, x, flattens=True):
    """An axis, NumPy's indices, ours and their base."""
    axis = None if flattens and g.chance(0.3) else g.axis(x.ndim)
    length, base = x.size if axis is None else x.shape[axis], g.choice([1, 1, 0])
    shape = g.shape(0, 2, max_size=300) if length else (0,)
    return axis, *indices_into(g, max(length, 1), shape, base), base


@cases("take", count=300)
def take(g, name):
    x = g.array(ALL, g.shape(1, max_size=1000))
    axis, plain, ours, base = draw_indexing(g, x)
    return call(x, ours, axis, base=base).exactly(np.asarray(np.take(x, plain, axis)))


@cases("take_along_axis", count=300)
def take_along_axis(g, name):
    x = g.array(ALL, g.shape(1, max_size=1000))
    axis = g.axis(x.ndim)
    shape = [g.integer(1, 3) if n == 1 else g.choice([n, n, 1]) for n in x.shape]
    shape[axis] = g.integer(0, 9) if x.shape[axis] else 0
    plain, ours = indices_into(g, max(x.shape[axis], 1), shape)
    return call(x, ours, axis).exactly(np.take_along_axis(x, plain, axis))


@cases("put put_ index_add_", count=200)
def scatter(g, name):
    adds = name == "index_add_"
    x = g.array((*BOOL, *NUMERIC), g.shape(1, max_size=300), writable=True)
    axis, plain, ours, base = draw_indexing(g, x, flattens=not adds)
    places = np.take(np.arange(x.size).reshape(x.shape), plain, axis)
    values = g.array(x.dtype, g.broadcastable(places.shape))
    answer = x.astype("float32" if adds and x.dtype == "float16" else x.dtype).flatten()
    spread = np.broadcast_to(values, places.shape).flatten()
    if adds:
        np.add.at(answer, np.ravel(places), spread)
    else:
        np.put(answer, np.ravel(places), spread)
    answer = answer.reshape(x.shape).astype(x.dtype)
    where = g.array(BOOL, g.broadcastable(x.shape)) if name != "put" and g.chance(0.2) else None
    case = call(x, ours, values, axis, base=base, where=where)
    return case.exactly(answer if where is None else np.where(where, answer, x))


@cases("nonzero", count=300)
def nonzero(g, name):
    x, base = g.array(ALL), g.choice([1, 0])
    if x.ndim == 0:
        return call(x).raises(name)
    return call(x, base=base).exactly(*(axis + base for axis in np.nonzero(x)))


@cases("concat stack", count=250)
def join(g, name):
    shape = list(g.shape(name == "concat", max_size=1500))
    axis = g.maybe(g.axis(len(shape) + (name == "stack")))
    dtypes, parts = g.dtype(ALL) if g.chance() else STANDARD, []
    for _ in range(g.integer(1, 4)):
        parts.append(g.array(dtypes, shape))
        if name == "concat":
            shape[axis or 0] = g.integer(0, 5)
    return call(parts, axis).exactly(getattr(np, name)(parts, axis=axis or 0))


@cases("argwhere")
def places(g, name):
    x, base = g.array(STANDARD, g.shape(1)), g.maybe(0)
    x = g.strided(np.where(g.rng.random(x.shape) < 0.5, x, x.dtype.type(0)))
    return call(x, base=base).exactly(np.argwhere(x) + (base is None))


@cases("unravel_index", count=200)
def places_in_a_shape(g, name):
    shape, base = g.shape(1, empty=False, max_size=120), g.integer(0, 1)
    size = int(np.prod(shape))
    flat = np.asarray(g.rng.integers(0, size, g.shape()))
    given = np.asarray(flat + base).astype(g.dtype(REAL))
    if given.size > 0 and g.chance(0.2):
        given = given.astype("float64")
        given.flat[-1] = g.choice([-size - 1, size + base, np.nan, np.inf, 1.5])
        return call(given, shape, base=base).raises(name, "whole numbers in range")
    answers = [np.asarray(along + base) for along in np.unravel_index(flat, shape)]
    return call(g.strided(given), shape, base=base).exactly(*answers)
