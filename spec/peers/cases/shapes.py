"""Views: new shapes and orders over the same elements."""

import math

import numpy as np
from differential import ALL, NUMERIC, call, cases


def regrouped(g, size):
    """A random shape with `size` elements."""
    if size == 0:
        return (*g.shape(max_ndim=2), 0)
    lengths = []
    for _ in range(g.integer(0, 3)):
        lengths.append(g.choice([n for n in range(1, min(size, 64) + 1) if size % n == 0]))
        size //= lengths[-1]
    return (*lengths, size)


@cases("reshape", count=400)
def reshape(g, name):
    x = g.array(ALL)
    shape = list(regrouped(g, x.size))
    if x.size > 0 and g.chance():
        shape[g.integer(0, len(shape) - 1)] = -1
    if g.chance(0.3):
        return call(x, *shape).exactly(x.reshape(shape))
    copy = g.choice([None, True, False, False])
    try:
        return call(x, shape, copy=copy).exactly(np.reshape(x, shape, copy=copy))
    except ValueError:
        return call(x, shape, copy=copy).raises("reshape", "copy")


@cases("reshape", count=40)
def reshape_to_another_size(g, name):
    x, shape = g.array(), g.shape()
    return None if math.prod(shape) == x.size else call(x, shape).raises("reshape", str(x.size))


@cases("flatten")
def flatten(g, name):
    x = g.array(ALL)
    return call(x).exactly(x.flatten())


@cases("permute_dims")
def permute_dims(g, name):
    x = g.array(ALL, g.shape(1, 6))
    axes = g.axes(x.ndim, x.ndim)
    return call(x, axes).exactly(np.permute_dims(x, axes))


@cases("moveaxis")
def moveaxis(g, name):
    x = g.array(ALL, g.shape(1, 5))
    source = g.axes(x.ndim)
    destination = g.axes(x.ndim, len(source))
    if len(source) == 1 and g.chance():
        source, destination = source[0], destination[0]
    return call(x, source, destination).exactly(np.moveaxis(x, source, destination))


@cases("matrix_transpose")
def matrix_transpose(g, name):
    x = g.array(ALL)
    return call(x).raises(name) if x.ndim < 2 else call(x).exactly(np.matrix_transpose(x))


@cases("squeeze")
def squeeze(g, name):
    x = g.array(ALL, tuple(1 if g.chance(0.7) else n for n in g.shape(1, 5)))
    axis = g.any_axes(x.ndim)
    try:
        return call(x, axis).exactly(np.squeeze(x, axis), tensor=True)
    except ValueError:
        return call(x, axis).raises("squeeze")


@cases("expand_dims")
def expand_dims(g, name):
    x, count = g.array(ALL), g.integer(1, 3)
    axis = g.axis(x.ndim + 1) if g.chance() else g.axes(x.ndim + count, count)
    return call(x, axis).exactly(np.expand_dims(x, axis))


@cases("flip")
def flip(g, name):
    x = g.array(ALL)
    axis = g.any_axes(x.ndim)
    case = call(x, axis) if g.chance() else call(x, axis=axis)
    return case.exactly(np.flip(x, axis), tensor=True)


@cases("broadcast_to")
def broadcast_to(g, name):
    shape = g.shape()
    x = g.array(ALL, g.broadcastable(shape) if g.chance(0.85) else None)
    try:
        return call(x, shape).exactly(np.broadcast_to(x, shape), tensor=True)
    except ValueError:
        return call(x, shape).raises("broadcast_to")


@cases("broadcast_shapes")
def broadcast_shapes(g, name):
    shapes = g.shapes(g.integer(1, 4)) + ([g.shape()] if g.chance(0.2) else [])
    try:
        return call(*shapes).exactly(np.broadcast_shapes(*shapes))
    except ValueError:
        return call(*shapes).raises("broadcast_shapes")


@cases("view")
def view_with_the_same_item_size(g, name):
    x, dtype = g.array(NUMERIC), g.dtype(NUMERIC)
    if dtype.itemsize != x.itemsize:
        return None
    return call(x, dtype).exactly(x.view(dtype), tensor=True)


@cases("view")
def view_with_another_item_size(g, name):
    x, dtype = np.array(g.array(NUMERIC, g.shape(1, empty=False)), order="C"), g.dtype(NUMERIC)
    try:
        return call(x, dtype).exactly(x.view(dtype))
    except ValueError:
        return call(x, dtype).raises("view")


@cases("sliding_window", count=300)
def windows(g, name):
    x = g.array(NUMERIC, g.shape(1, max_size=300))
    axis = g.any_axes(x.ndim)
    axes = range(x.ndim) if axis is None else np.atleast_1d(axis)
    sizes = [g.integer(1, max(1, min(x.shape[k], 9))) for k in axes]
    steps = g.choice([None, g.integer(1, 3), [g.integer(1, 4) for _ in axes]])
    case = call(x, sizes[0] if len(sizes) == 1 and g.chance() else sizes, axis=axis, step=steps)
    if any(x.shape[k] == 0 for k in axes):
        return case.raises(name, "does not fit")
    answer = np.lib.stride_tricks.sliding_window_view(x, sizes, axis)
    index = [slice(None)] * x.ndim
    for k, step in zip(axes, np.broadcast_to(steps or 1, len(axes)), strict=True):
        index[k] = slice(None, None, step)
    return case.exactly(answer[tuple(index)])
