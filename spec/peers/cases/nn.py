"""Inference layers, against PyTorch."""

import numpy as np
import torch
import torch.nn.functional as F
from cases._layers import FLOATS, image_shape, maybe_out, plain, reference, setting
from differential import INTEGER, call, cases, from_torch, to_torch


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


@cases("nn.group_norm", count=200)
def group_norm(g, name):
    groups, each = g.integer(1, 4), g.integer(1, 3)
    shape = (g.integer(0, 3), groups * each, *g.shape(0, 3, max_size=200, empty=False))
    x = g.array(FLOATS, shape, low=-2, high=2)
    if np.prod(shape[1:]) == groups:
        return None  # PyTorch refuses groups of one element.
    if g.chance(0.05):
        return call(x, groups * each + 1).raises(name, "groups")
    weight, bias = (g.maybe(plain(g, x.dtype, shape[1:2])) for _ in range(2))
    eps, ones = g.choice([1e-2, 0.5]), np.ones(shape[1])
    answer = reference(
        F.group_norm, x.dtype, x, groups, ones if weight is None else weight, bias, eps
    )
    return call(x, groups, weight, bias, eps, out=maybe_out(g, answer)).gives(
        answer, ulps=16, scale=2, signed_zeros=False, any_nonfinite=True
    )


@cases("nn.adaptive_avg_pool2d", count=200)
def adaptive_avg_pool2d(g, name):
    x = g.array(FLOATS, image_shape(g, g.integer(1, 3)), low=-2, high=2)
    size = g.choice([1, setting(g, 1, 9)])
    answer = reference(F.adaptive_avg_pool2d, x.dtype, x, size)
    case = call(x, size, out=maybe_out(g, answer))
    return case.gives(answer, ulps=2 if x.itemsize == 2 else 64, scale=2, signed_zeros=False)


@cases("nn.rotary_embedding", count=200)
def rotary_embedding(g, name):
    """A pair of features is a complex number, and turning it is a product."""
    half, count = g.integer(0, 9), g.integer(0, 5)
    x = g.array(FLOATS, (*g.shape(0, 2, max_size=6), count, 2 * half), low=-2, high=2)
    theta, interleaved = g.maybe(5e5), g.maybe(g.chance())
    batch = x.shape[:1] if x.ndim > 2 and g.chance() else ()
    positions = g.rng.integers(0, g.choice([9, 10**6]), (*batch, count))
    given = g.strided(positions)
    if not batch and g.chance():
        given = g.integer(0, 99)
        positions = given + np.arange(count)
    places = positions.reshape(*batch, *[1] * (len(batch) * (x.ndim - 3)), count, 1)
    angles = torch.from_numpy(places / (theta or 1e4) ** (np.arange(half) / max(half, 1)))
    re, im = (
        (np.s_[..., ::2], np.s_[..., 1::2])
        if interleaved
        else (np.s_[..., :half], np.s_[..., half:])
    )
    wide = to_torch(x).double().clone()
    turned = torch.complex(wide[re], wide[im]) * torch.exp(1j * angles)
    wide[re], wide[im] = turned.real, turned.imag
    answer = from_torch(wide).astype(x.dtype)
    case = call(x, given, theta=theta, interleaved=interleaved, out=maybe_out(g, answer))
    scale = 4 + (positions.max(initial=0) if x.dtype == "float64" else 0)
    return case.gives(answer, scale=scale, signed_zeros=False, any_nonfinite=True)


def recurrent_module(g, is_lstm, features):
    hidden = g.choice([g.integer(1, 9), 16, 37, 80])
    options = {
        "num_layers": g.choice([1, 1, 2, 3]),
        "bias": g.chance(0.7),
        "bidirectional": g.chance(0.3),
    }
    if is_lstm and hidden > 1 and g.chance(0.3):
        options["proj_size"] = g.integer(1, hidden - 1)
    kind = torch.nn.LSTM if is_lstm else torch.nn.GRU
    return kind(features, hidden, batch_first=True, **options).double().requires_grad_(False)


@cases("nn.lstm nn.gru", count=150)
def recurrent(g, name):
    is_lstm, batch = name == "nn.lstm", g.choice([(), (0,), (1,), (2,), (3,), (7,), (50,)])
    x = plain(
        g, FLOATS, (*batch, g.choice([1, 2, 3, 5, 19, 60 if batch == (1,) else 4]), g.integer(1, 9))
    )
    if x.size and g.chance(0.1):
        x = x.copy()
        x.flat[g.integer(0, x.size - 1)] = np.nan
    module = recurrent_module(g, is_lstm, x.shape[-1])
    limit = module.hidden_size**-0.5
    weights = {
        key: g.array(x.dtype, tuple(value.shape), low=-limit, high=limit, special=False)
        for key, value in module.state_dict().items()
    }
    module.load_state_dict({key: to_torch(value) for key, value in weights.items()})
    parts = (module.num_layers * (1 + module.bidirectional), *batch)
    h = plain(g, x.dtype, (*parts, module.proj_size or module.hidden_size))
    state = g.maybe([h, plain(g, x.dtype, (*parts, module.hidden_size))][: 1 + is_lstm])
    start = state and tuple(to_torch(part).double() for part in state)
    y, end = module(to_torch(x).double(), start if is_lstm or not start else start[0])
    answers = [from_torch(part).astype(x.dtype) for part in (y, *(end if is_lstm else [end]))]
    case = call(x, weights, state if is_lstm or not state else h, out=maybe_out(g, answers[0]))
    if is_lstm:
        case = case.via("local y, state = f(...) return y, state[1], state[2]")
    return case.gives(*answers, ulps=2 if x.itemsize == 2 else 32, scale=2, signed_zeros=False)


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


@cases("nn.interpolate", count=700)
def interpolate(g, name):
    modes = {"linear": 1, "bilinear": 2, "trilinear": 3, "bicubic": 2}
    mode = g.choice([*modes, "bilinear", "nearest", "nearest-exact", "area"])
    sides = [g.integer(1, 14) for _ in range(modes.get(mode, g.integer(1, 3)))]
    x = plain(g, FLOATS, (g.integer(1, 2), g.integer(1, 3), *sides))
    if mode.startswith("nearest") and g.chance():
        x = photo(g, sides)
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


def photo(g, sides):
    """Noise or hard edges, as planes or as the pixels of a picture that may have more channels."""
    channels = g.choice([1, 2, 3, 3, 3, 4, 6])
    pixels = g.rng.integers(
        0, 256, (g.choice([0, 1, 1, 2]), *sides, channels + g.chance(0.2)), "uint8"
    )
    x = np.moveaxis(pixels // 128 * 255 if g.chance() else pixels, -1, 1)[:, :channels]
    return x if g.chance(0.6) else g.strided(x)


@cases("nn.interpolate", count=400)
def interpolate_bytes(g, name):
    mode = g.choice(["linear", "bilinear", "bilinear", "bicubic", "bicubic", "trilinear", "area"])
    axes = {"linear": 1, "trilinear": 3, "area": g.integer(1, 3)}.get(mode, 2)
    old, new = (
        [g.integer(1, g.choice([9, 9 if axes == 3 else 90])) for _ in range(axes)] for _ in "ab"
    )
    new[-1] = old[-1] if g.chance(0.1) else new[-1]
    x, antialias = photo(g, old), mode.startswith("bi") and g.chance()
    corners = g.maybe(True) if mode != "area" and not antialias else None
    options = {"mode": mode, "align_corners": corners}
    answer = to_torch(x).double()
    for axis in reversed(range(axes)):
        size = old[:axis] + new[axis:]
        # Transposing keeps PyTorch from the fault at a width of 1 that is noted above.
        flips = antialias and size[-1] == 1
        answer, size = (answer.mT.contiguous(), size[::-1]) if flips else (answer, size)
        answer = F.interpolate(answer, size, antialias=antialias, **options).clamp(0, 255)
        answer = answer.mT if flips else answer

    def is_near(result):
        assert result.dtype == "uint8" and result.shape == answer.shape
        assert np.abs(result - answer.numpy()).max(initial=0) <= 0.62 * axes

    out = g.array("uint8", tuple(answer.shape), writable=True) if g.chance(0.3) else None
    return call(x, new, antialias=antialias or None, out=out, **options).satisfies(is_near)
