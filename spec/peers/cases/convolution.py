"""Convolutions and attention, against PyTorch."""

import numpy as np
import torch.nn.functional as F
from cases._layers import FLOATS, image_shape, maybe_out, plain, reference, setting
from differential import BOOL, call, cases


def spoiled(g, x):
    """Now and then one element is NaN or an infinity."""
    if x.size == 0 or not g.chance(0.15):
        return x
    x = x.copy()
    x.flat[g.integer(0, x.size - 1)] = g.choice([np.nan, np.inf, -np.inf])
    return g.strided(x)


def expect(g, name, x, weight, filters, options):
    bias = g.maybe(plain(g, x.dtype, (filters,)))
    case = call(x, weight, bias, **options)
    try:
        answer = reference(getattr(F, name[3:]), x.dtype, x, weight, bias, **options)
    except RuntimeError:
        return case.raises(name) if g.chance(0.2) else None
    if 0 in answer.shape[2 - weight.ndim :]:
        return case.raises(name)
    case = call(x, weight, bias, out=maybe_out(g, answer), **options)
    return case.gives(answer, scale=2 + weight.size // filters, signed_zeros=False)


@cases("nn.conv1d nn.conv2d nn.conv_transpose1d nn.conv_transpose2d", count=250)
def convolution(g, name):
    axes, groups = int(name[-2]), g.choice([1, 1, 2, 3])
    channels, filters = g.choice([1, 1, 2, 3, 37]), g.choice([1, 1, 2, 4, 7, 9, 101])
    shape = image_shape(g, groups * channels)
    shape = shape if axes == 2 else (*shape[:-2], g.choice([*shape[-2:], 1100]))
    if np.prod(shape) * filters > 400_000:
        return None
    x, sizes = spoiled(g, plain(g, FLOATS, shape)), (g.integer(1, 4), g.integer(1, 5))[-axes:]

    def draw(first, last):
        return setting(g, first, last) if axes == 2 else g.integer(first, last)

    options = {
        "stride": g.maybe(draw(1, 4)),
        "padding": g.choice([None, draw(0, 2), draw(0, 7)]),
        "dilation": g.maybe(draw(1, g.choice([2, 6]))),
        "groups": groups,
    }
    if "transpose" in name:
        # PyTorch does not check this for an empty batch.
        options["output_padding"] = g.maybe(draw(0, g.choice([1, 3]))) if x.size else None
        weight = plain(g, x.dtype, (groups * channels, filters, *sizes))
    else:
        options["padding"] = g.choice([options["padding"]] * 3 + ["same", "valid"])
        weight = plain(g, x.dtype, (groups * filters, channels, *sizes))
    return expect(g, name, x, weight, groups * filters, options)


@cases("nn.conv2d", count=150)
def layers_of_networks(g, name):
    """Filters of 1x1, dense ones of 3x3 and depthwise ones each have their own method."""
    size, groups, stride = g.choice([1, 3]), g.choice([1, 1, 2]), None
    channels, filters = (g.choice([16, 21, 40, 133, 270]) for _ in range(2))
    if g.chance(0.25):
        groups, channels, filters, size, stride = channels, 1, 1, g.choice([3, 5]), g.integer(1, 2)
    sides = [g.choice([1, 7, 14, g.integer(5, 40), 131]) for _ in range(2)]
    if np.prod(sides) * groups * channels * (filters + 20) > 6_000_000:
        return None
    x = plain(g, (*FLOATS, *["float32"] * 6), (g.integer(1, 2), groups * channels, *sides))
    x = spoiled(g, x.copy() if g.chance() else x)
    weight = plain(g, x.dtype, (groups * filters, channels, size, size))
    options = {"stride": stride, "padding": setting(g, 0, size - 1), "groups": groups}
    return expect(g, name, x, weight, groups * filters, options)


@cases("nn.scaled_dot_product_attention", count=300)
def attention(g, name):
    dtype, batch = g.dtype(FLOATS), g.shape(0, 2, max_size=6, empty=False)
    queries, keys = (g.choice([1, 2, 5, 9, 17, 130]) for _ in range(2))
    depth, shares = g.choice([g.integer(1, 20)] * 5 + [128]), bool(batch) and g.chance(0.3)
    heads = (*batch[:-1], 2 * batch[-1]) if shares else batch
    own = batch if shares else g.broadcastable(batch)
    q, k = plain(g, dtype, (*heads, queries, depth)), plain(g, dtype, (*own, keys, depth))
    v = plain(g, dtype, (*own, keys, g.integer(1, 20)))
    is_causal, mask = g.choice([False, False, False, True, "end"]), None
    if is_causal is not True and g.chance():
        shape = (*g.broadcastable(heads), g.choice([1, queries]), keys)
        mask = g.array(BOOL, shape) if is_causal or g.chance() else plain(g, dtype, shape)
    options = {"scale": g.maybe(0.3 if depth < 128 else 0.05), "enable_gqa": shares}
    case = call(q, k, v, mask, is_causal=is_causal, **options)
    if is_causal == "end":
        seen = np.tri(queries, keys, keys - queries, bool)
        mask, is_causal = seen if mask is None else seen & mask, False
    attend = F.scaled_dot_product_attention
    answer = reference(attend, dtype, q, k, v, mask, is_causal=is_causal, **options)
    ulps = 2 if dtype.itemsize == 2 else 16
    return case.gives(answer, ulps=ulps, scale=2, signed_zeros=False)


@cases("nn.linear", count=150)
def linear_with_few_rows(g, name):
    rows, inputs = g.choice([g.integer(2, 12), g.integer(2, 66)]), g.choice([100, 323, 515, 1100])
    x = plain(g, FLOATS, (rows, inputs))
    weight = plain(g, x.dtype, (g.choice([64, 67, 134]), inputs))
    x, weight = spoiled(g, x.copy()), weight.copy() if g.chance(0.7) else weight
    answer = reference(F.linear, x.dtype, x, weight)
    return call(x, weight).gives(answer, scale=inputs, signed_zeros=False)
