"""Inference layers, against PyTorch."""

import numpy as np
import torch
import torch.nn.functional as F
from differential import BFLOAT16, BOOL, FLOAT, INTEGER, call, cases, from_torch, to_torch

FLOATS = (*FLOAT, *BFLOAT16, "float32", "float32")


def reference(function, dtype, *arguments, **options):
    """PyTorch's answer, computed in float64 and rounded to `dtype`."""

    def widen(value):
        if not isinstance(value, np.ndarray):
            return value
        return to_torch(value) if value.dtype == bool else to_torch(value).double()

    options = {key: widen(value) for key, value in options.items() if value is not None}
    return from_torch(function(*map(widen, arguments), **options)).astype(dtype)


def plain(g, dtype, shape):
    return g.array(dtype, shape, low=-2, high=2, special=False)


def setting(g, first, last):
    return g.choice([g.integer(first, last), [g.integer(first, last), g.integer(first, last)]])


def image_shape(g, channels):
    sides = [g.integer(1, 12), g.choice([g.integer(1, 12), g.integer(1, 40), 300])]
    batch = g.choice([[], [1], [2], [g.integer(0, 3)]])
    return (*batch, channels, *(sides if g.chance(0.8) else sides[::-1]))


@cases("nn.relu nn.sigmoid nn.silu nn.gelu nn.leaky_relu nn.softplus nn.hardswish", count=200)
def activation(g, name):
    x = g.array(FLOATS)
    options = {
        "nn.gelu": {"approximate": g.choice([None, "none", "tanh"])},
        "nn.leaky_relu": {"negative_slope": g.choice([None, 0.2, 0, -1.5])},
        "nn.softplus": {"beta": g.choice([None, 2, 0.25, -1]), "threshold": g.maybe(3)},
    }.get(name, {})
    answer = reference(getattr(F, name[3:]), x.dtype, x, **options)
    out = g.array(x.dtype, x.shape, writable=True) if g.chance(0.2) else None
    return call(x, out=out, **options).gives(
        answer, scale=1 if name == "nn.gelu" else 1e-28, signed_zeros=False, any_nonfinite=True
    )


@cases("nn.relu")
def relu_of_integers(g, name):
    x = g.array(INTEGER)
    return call(x).exactly(np.asarray(np.maximum(x, 0)))


@cases("nn.softmax nn.log_softmax", count=400)
def softmax(g, name):
    x = g.array(FLOATS, g.shape(1), low=-8, high=8)
    axis = g.maybe(g.axis(x.ndim))
    answer = reference(getattr(F, name[3:]), x.dtype, x, -1 if axis is None else int(axis))
    return call(x, axis).gives(answer, ulps=16, scale=name == "nn.log_softmax", signed_zeros=False)


@cases("nn.layer_norm nn.rms_norm", count=300)
def norm(g, name):
    x = g.array(FLOATS, g.shape(1), low=-2, high=2)
    shape = x.shape[-g.integer(1, x.ndim) :]
    parameters = [g.maybe(plain(g, x.dtype, shape)) for _ in range(1 + (name == "nn.layer_norm"))]
    eps = g.choice([1e-2, 0.5])
    answer = reference(getattr(F, name[3:]), x.dtype, x, shape, *parameters, eps=eps)
    return call(x, shape, *parameters, eps=eps).gives(answer, ulps=16, scale=2, signed_zeros=False)


@cases("nn.batch_norm")
def batch_norm(g, name):
    x = g.array(FLOATS, g.shape(2, empty=False), low=-2, high=2, special=False)
    shape = x.shape[1:2]
    arguments = [x, plain(g, x.dtype, shape), g.array(x.dtype, shape, low=0.5, special=False)]
    arguments += [g.maybe(plain(g, x.dtype, shape)) for _ in range(2)]
    eps = g.maybe(0.1)
    answer = reference(F.batch_norm, x.dtype, *arguments, eps=eps)
    return call(*arguments, eps=eps).gives(answer, scale=8, signed_zeros=False)


@cases("nn.linear")
def linear(g, name):
    x = plain(g, FLOATS, g.shape(1, max_size=300))
    weight = plain(g, x.dtype, (g.integer(1, 20), x.shape[-1]))
    bias = g.maybe(plain(g, x.dtype, weight.shape[:1]))
    answer = reference(F.linear, x.dtype, x, weight, bias)
    return call(x, weight, bias).gives(answer, scale=2 + x.shape[-1], signed_zeros=False)


@cases("nn.embedding")
def embedding(g, name):
    weight, base = g.array(FLOATS, g.shape(2, 2, empty=False, max_size=300)), g.choice([0, 1])
    ids = np.asarray(g.rng.integers(0, len(weight), g.shape(max_size=40)))
    answer = F.embedding(torch.from_numpy(ids), to_torch(weight))
    return call(g.strided(ids + base), weight, base=base).exactly(answer)


@cases("nn.conv2d", count=600)
def conv2d(g, name):
    groups = g.choice([1, 1, 2, 3])
    channels, filters = g.choice([1, 1, 2, 3, 37]), g.choice([1, 1, 2, 4, 7, 9, 101])
    x = plain(g, FLOATS, image_shape(g, groups * channels))
    weight = plain(g, x.dtype, (groups * filters, channels, g.integer(1, 4), g.integer(1, 5)))
    if x.size * filters > 400_000:
        return None
    bias = g.maybe(plain(g, x.dtype, weight.shape[:1]))
    options = {
        "stride": g.maybe(setting(g, 1, 4)),
        "padding": g.choice([None, "same", "valid", setting(g, 0, 2), setting(g, 0, 7)]),
        "dilation": g.maybe(setting(g, 1, g.choice([2, 6]))),
        "groups": groups,
    }
    case = call(x, weight, bias, **options)
    try:
        answer = reference(F.conv2d, x.dtype, x, weight, bias, **options)
    except RuntimeError:
        return case.raises(name) if g.chance(0.2) else None
    return case.gives(answer, scale=2 + weight[0].size, signed_zeros=False)


@cases("nn.max_pool2d nn.avg_pool2d", count=400)
def pool2d(g, name):
    is_max = name == "nn.max_pool2d"
    dtypes = (*FLOATS, "uint8", "int32") if is_max else FLOATS
    x = g.array(dtypes, image_shape(g, g.integer(1, 3)), low=-2, high=2)
    size = setting(g, 1, 5)
    options = {
        "stride": g.maybe(setting(g, 1, 4)),
        "padding": g.maybe(setting(g, 0, 2)),
        "ceil_mode": g.maybe(g.chance()),
    }
    if is_max:
        options["dilation"] = g.maybe(setting(g, 1, 3))
    else:
        options["count_include_pad"] = g.maybe(g.chance())
        options["divisor_override"] = 3 if g.chance(0.1) else None
    case = call(x, size, **options)
    try:
        answer = reference(getattr(F, name[3:]), "float64", x, size, **options)
    except RuntimeError:
        return case.raises(name) if g.chance(0.2) else None
    if x.dtype.kind in "iu":
        answer = np.maximum(answer, np.iinfo(x.dtype).min)
    return case.gives(answer.astype(x.dtype), ulps=0 if is_max else 8, scale=2, signed_zeros=False)


@cases("nn.scaled_dot_product_attention", count=300)
def attention(g, name):
    dtype, batch = g.dtype(FLOATS), g.shape(0, 2, max_size=6, empty=False)
    queries, keys = (g.choice([1, 2, 5, 9, 17, 130]) for _ in range(2))
    depth, shares = g.integer(1, 20), bool(batch) and g.chance(0.3)
    heads = (*batch[:-1], 2 * batch[-1]) if shares else batch
    own = batch if shares else g.broadcastable(batch)
    q, k = plain(g, dtype, (*heads, queries, depth)), plain(g, dtype, (*own, keys, depth))
    v = plain(g, dtype, (*own, keys, g.integer(1, 20)))
    is_causal, mask = g.chance(0.3), None
    if not is_causal and g.chance():
        shape = (*g.broadcastable(heads), g.choice([1, queries]), keys)
        mask = g.array(BOOL, shape) if g.chance() else plain(g, dtype, shape)
    options = {"is_causal": is_causal, "scale": g.maybe(0.3), "enable_gqa": shares}
    answer = reference(F.scaled_dot_product_attention, dtype, q, k, v, mask, **options)
    ulps = 2 if dtype.itemsize == 2 else 16
    return call(q, k, v, mask, **options).gives(answer, ulps=ulps, scale=2, signed_zeros=False)


@cases("nn.interpolate", count=700)
def interpolate(g, name):
    modes = {"linear": 1, "bilinear": 2, "trilinear": 3, "bicubic": 2}
    mode = g.choice([*modes, "bilinear", "nearest", "nearest-exact", "area"])
    sides = [g.integer(1, 14) for _ in range(modes.get(mode, g.integer(1, 3)))]
    x = plain(g, FLOATS, (g.integer(1, 2), g.integer(1, 3), *sides))
    options = {
        "mode": mode,
        "align_corners": g.maybe(g.chance()) if mode in modes else None,
        "antialias": g.chance() if modes.get(mode) == 2 else None,
    }
    if g.chance():
        options["size"] = [g.integer(1, 20) for _ in sides]
    else:
        options["scale_factor"] = g.choice([2, 3, 0.5, 1.5, 0.7, 1.1, 2.3, [2] * len(sides)])
    case = call(x, **options)
    if "size" not in options and np.min(np.multiply(sides, options["scale_factor"])) < 1:
        return case.raises(name, "cannot resize")
    if mode.startswith("nearest"):
        # Only some of PyTorch's kernels heed a factor that rounds to the same or double length.
        factor = options.get("scale_factor")
        if isinstance(factor, float) and any(int(n * factor) in (n, 2 * n) for n in sides):
            return None
        places = F.interpolate(torch.arange(x.size).float().reshape(x.shape), **options)
        return case.exactly(np.take(x, places.long().numpy()))
    options["antialias"] = options["antialias"] or None
    answer = reference(F.interpolate, x.dtype, x, **options)
    if options["antialias"] and answer.shape[-1] == 1:
        return None  # PyTorch 2.10 disagrees there with its own answer for the transposed image.
    return case.gives(answer, ulps=2 if x.itemsize == 2 else 32, scale=2, signed_zeros=False)
