"""Gradients of the layers, most with their second derivatives."""

from collections.abc import Callable
from typing import Any

import numpy as np
import torch
import torch.nn.functional as F
from cases._gradients import FLOATS, among, floats, shape_for, some_of
from cases._layers import setting
from cases.nn import recurrent_module
from differential import Case, Draw, Out, cases, gradient


def dtypes_for(g: Draw) -> Any:
    return g.dtype(FLOATS) if g.chance(0.8) else FLOATS


def layer(g: Draw, peer: Callable, *arguments: Any, terms: float = 2, **options: Any) -> Case:
    """By some of the float arrays. Squaring gives even a linear layer a second derivative."""
    arrays = {k: x for k, x in enumerate(arguments) if isinstance(x, np.ndarray)}
    arrays = {k: x for k, x in arrays.items() if x.dtype.kind not in "biu"}
    by = options.pop("by", list(arrays) if g.chance(0.6) else some_of(g, arrays))
    is_narrow = any(x.itemsize == 2 for x in arrays.values())
    settings = {"by": by, "rules": {"ulps": 4 if is_narrow else 128, "scale": terms}} | options
    if is_narrow or g.chance(0.6):
        return gradient(g, peer, *arguments, **settings)

    def squared(*values: Any, **named: Any) -> Any:
        return peer(*values, **named) ** 2

    code = "local y = f(...) return y * y"
    return gradient(g, squared, *arguments, code=code, second=True, **settings)


def given(options: dict[str, Any]) -> dict[str, Any]:
    return {key: value for key, value in options.items() if value is not None}


def or_ones(weight: Any, shape: Any) -> Any:
    """PyTorch's norms lack some derivatives for a bias without a weight."""
    return torch.ones(shape).double() if weight is None else weight


def accepts(peer: Callable, *arguments: Any) -> bool:
    """PyTorch checks less of an empty batch."""
    try:
        peer(
            *(
                torch.zeros([n or 1 for n in x.shape]) if isinstance(x, np.ndarray) else x
                for x in arguments
            )
        )
    except RuntimeError:
        return False
    return True


@cases("nn.linear", count=60)
def linear(g: Draw, name: str) -> Case:
    dtypes = dtypes_for(g)
    x = floats(g, shape_for(g, 1), dtypes=dtypes)
    weight = floats(g, (g.integer(1, 20), x.shape[-1]), dtypes=dtypes)
    return layer(
        g, F.linear, x, weight, g.maybe(floats(g, weight.shape[:1], dtypes=dtypes)), terms=8
    )


@cases("nn.embedding", count=40)
def embedding(g: Draw, name: str) -> Case:
    weight, base = floats(g, shape_for(g, 2, max_ndim=2, empty=False)), g.integer(0, 1)
    ids = np.asarray(g.rng.integers(0, len(weight), g.shape(max_size=40))) + base
    return layer(g, lambda ids, w: w[ids - base], g.strided(ids), weight, base=base)


@cases("nn.softmax nn.log_softmax", count=60)
def softmax(g: Draw, name: str) -> Case:
    x = floats(g, shape_for(g, 1), -4, 4)
    axis, function = g.maybe(g.axis(x.ndim)), getattr(F, name[3:])
    return layer(g, lambda x, axis: function(x, -1 if axis is None else axis), x, axis)


@cases("nn.layer_norm nn.rms_norm", count=80)
def norm(g: Draw, name: str) -> Case:
    dtypes = dtypes_for(g)
    x = floats(g, shape_for(g, 1), dtypes=dtypes)
    shape, eps = x.shape[-g.integer(1, x.ndim) :], g.choice([1e-2, 0.5])
    affine = [
        g.maybe(floats(g, shape, dtypes=dtypes)) for _ in range(1 + (name == "nn.layer_norm"))
    ]
    is_implied = affine[0] is not None or len(shape) == 1

    def peer(x: Any, _: Any, weight: Any, *bias: Any) -> Any:
        return getattr(F, name[3:])(x, shape, or_ones(weight, shape), *bias, eps=eps)

    return layer(g, peer, x, g.maybe(shape) if is_implied else shape, *affine, eps=eps, terms=16)


@cases("nn.group_norm", count=50)
def group_norm(g: Draw, name: str) -> Case:
    groups, dtypes = g.integer(1, 4), dtypes_for(g)
    shape = (g.integer(1, 3), groups * g.integer(2, 3), *g.shape(0, 3, max_size=60, empty=False))
    weight, bias = (g.maybe(floats(g, shape[1:2], dtypes=dtypes)) for _ in range(2))

    def peer(x: Any, groups: int, weight: Any, bias: Any) -> Any:
        return F.group_norm(x, groups, or_ones(weight, shape[1]), bias, 0.05)

    return layer(g, peer, floats(g, shape, dtypes=dtypes), groups, weight, bias, eps=0.05, terms=8)


@cases("nn.batch_norm", count=80)
def batch_norm(g: Draw, name: str) -> Case:
    """PyTorch gives the stored statistics no gradient, so theirs is that of the formula."""
    dtypes, training = dtypes_for(g), g.chance()
    shape = (g.integer(2, 5), g.integer(1, 4), *g.shape(0, 3, max_size=30, empty=False))
    mean, variance = (floats(g, shape[1:2], low, dtypes=dtypes) for low in (-2, 0.5))
    affine = [g.maybe(floats(g, shape[1:2], dtypes=dtypes)) for _ in range(2)]

    def peer(x: Any, mean: Any, variance: Any, weight: Any, bias: Any) -> Any:
        if training:
            return F.batch_norm(x, None, None, or_ones(weight, shape[1]), bias, True, eps=0.1)
        y = (x.movedim(1, -1) - mean) / (variance + 0.1).sqrt()
        return (y * (1 if weight is None else weight) + (0 if bias is None else bias)).movedim(
            -1, 1
        )

    stored = (
        (mean, variance) if not training else g.choice([(None, None), (Out(mean), Out(variance))])
    )
    x = floats(g, shape, dtypes=dtypes)
    return layer(g, peer, x, *stored, *affine, eps=0.1, training=training, terms=8)


def images(g: Draw, channels: int, axes: int = 2) -> tuple[int, ...]:
    sides = [g.integer(1, 9), g.choice([g.integer(1, 12), g.integer(1, 30), g.choice([17, 300])])]
    sides = (sides if g.chance(0.8) else sides[::-1])[-axes:]
    return (*g.choice([[], [1], [2], [g.integer(0, 3)]]), channels, *sides)


@cases("nn.conv2d", count=200)
@cases("nn.conv1d nn.conv_transpose1d nn.conv_transpose2d", count=80)
def convolution(g: Draw, name: str) -> Case | None:
    axes, is_transposed, dtypes = int(name[-2]), "transpose" in name, dtypes_for(g)
    groups = g.choice([1, 1, 2, 3])
    channels, filters = (g.choice([1, 2, 3, 5, 9, 24 // groups]) for _ in range(2))
    size = [3] * axes if g.chance(0.3) else [g.integer(1, 4) for _ in range(axes)]
    options = {"groups": groups}
    for key, least in {"stride": 1, "dilation": 1, "padding": 0, "output_padding": 0}.items():
        if g.chance(0.4) and (is_transposed or key != "output_padding"):
            options[key] = setting(g, least, 3) if axes == 2 else g.integer(least, 3)
    if not is_transposed and "stride" not in options and g.chance(0.3):
        options["padding"] = g.choice(["same", "same", "valid"])
    pair = (groups * channels, filters) if is_transposed else (groups * filters, channels)
    x = floats(g, images(g, groups * channels, axes), dtypes=dtypes)
    weight = floats(g, (*pair, *size), -0.5, 0.5, dtypes)
    bias = g.maybe(floats(g, (groups * filters,), dtypes=dtypes))

    def peer(*arguments: Any) -> Any:
        y = getattr(F, name[3:])(*arguments, **options)
        if 0 in y.shape[-axes:]:
            raise RuntimeError("nothing is left")
        return y

    return layer(g, peer, x, weight, bias, terms=8, **options) if accepts(peer, x, weight) else None


@cases("nn.max_pool2d nn.avg_pool2d", count=120)
def pool2d(g: Draw, name: str) -> Case | None:
    shape, size = images(g, g.integer(1, 3)), g.choice([2, setting(g, 1, 4)])
    x = floats(g, shape) if g.chance() else among(g, [-1, 0, 0, 1], shape)
    options = {"stride": g.maybe(setting(g, 1, 3)), "ceil_mode": g.maybe(g.chance())}
    options["padding"] = setting(g, 0, 2) if g.chance(0.3) else None
    if name == "nn.max_pool2d":
        options["dilation"] = setting(g, 1, 3) if g.chance(0.3) else None
    else:
        options["count_include_pad"] = g.maybe(g.chance())
        options["divisor_override"] = 3 if g.chance(0.1) else None

    def peer(x: Any, size: Any) -> Any:
        y = getattr(F, name[3:])(x, size, **given(options))
        if y.isinf().any():
            raise RuntimeError("a window holds only padding")
        return y

    return layer(g, peer, x, size, **options) if accepts(peer, x, size) else None


@cases("nn.adaptive_avg_pool2d", count=40)
def adaptive_avg_pool2d(g: Draw, name: str) -> Case:
    x = floats(g, images(g, g.integer(1, 3)))
    return layer(g, F.adaptive_avg_pool2d, x, g.choice([1, setting(g, 1, 9)]))


@cases("nn.interpolate", count=160)
def interpolate(g: Draw, name: str) -> Case:
    modes = {"linear": 1, "bilinear": 2, "trilinear": 3, "bicubic": 2}
    mode = g.choice([*modes, "nearest", "nearest-exact", "area"])
    sides = [g.integer(4, 11) for _ in range(modes.get(mode, g.integer(1, 3)))]
    options = {
        "mode": mode,
        "align_corners": g.maybe(g.chance()) if mode in modes else None,
        "antialias": g.maybe(True) if modes.get(mode) == 2 else None,
    }
    if g.chance():
        options["size"] = [g.integer(2, 14) for _ in sides]
    else:
        options["scale_factor"] = g.choice([2, 3, 0.5, 1.5, 0.7])
    x = floats(g, (g.integer(1, 2), g.integer(1, 2), *sides))

    def peer(x: Any) -> Any:
        if not mode.startswith("nearest"):
            return F.interpolate(x, **given(options))
        # PyTorch's own gradient rounds the places otherwise than its layer does.
        places = torch.arange(x.numel()).float().reshape(x.shape)
        return x.take(F.interpolate(places, **given(options)).long())

    return layer(g, peer, x, **options)


@cases("nn.scaled_dot_product_attention", count=160)
def attention(g: Draw, name: str) -> Case:
    queries, keys, depth, width = (g.choice([1, 2, 3, 5, 9, 20]) for _ in range(4))
    queries, keys = g.choice([(70, 130), (130, 65)]) if g.chance(0.1) else (queries, keys)
    batch, dtypes = g.choice([(), (2,), (2, 3), (1, 2, 2)]), dtypes_for(g)
    sharing = g.integer(2, 3) if batch and g.chance(0.3) else 1
    heads = (*batch[:-1], batch[-1] * sharing) if batch else ()
    stored = [batch if sharing > 1 or g.chance(0.8) else batch[1:] for _ in range(2)]
    shapes = [(*heads, queries, depth), (*stored[0], keys, depth), (*stored[1], keys, width)]
    arguments = [floats(g, shape, -1, 1, dtypes) for shape in shapes]
    shape = (*g.choice([(), heads]), g.choice([1, queries]), keys)
    mask = g.choice([None, floats(g, shape, dtypes=dtypes), g.strided(g.rng.random(shape) < 0.7)])
    causal, scale = g.choice([None, None, True, "end"]), g.maybe(0.7)

    def peer(query: Any, key: Any, value: Any, mask: Any) -> Any:
        bias = torch.zeros(queries, keys).double()
        if mask is not None:
            bias = bias.masked_fill(~mask, -np.inf) if mask.dtype == torch.bool else bias + mask
        if causal:
            hidden = torch.ones(queries, keys).triu(1 + (keys - queries) * (causal == "end"))
            bias = bias.masked_fill(hidden.bool(), -np.inf)
        with torch.nn.attention.sdpa_kernel(torch.nn.attention.SDPBackend.MATH):
            options = {"scale": scale, "enable_gqa": sharing > 1}
            return F.scaled_dot_product_attention(query, key, value, bias, **options)

    options = {"is_causal": causal, "enable_gqa": sharing > 1 or None}
    return layer(g, peer, *arguments, mask, scale=scale, terms=8, **options)


@cases("nn.rotary_embedding", count=40)
def rotary_embedding(g: Draw, name: str) -> Case:
    half, count, interleaved = g.integer(1, 6), g.integer(1, 5), g.chance()
    x = floats(g, (g.integer(1, 3), *g.shape(0, 1, max_size=3), count, 2 * half))
    positions = g.choice(
        [g.integer(0, 9), *(g.rng.integers(0, 9, (*b, count)) for b in [(), x.shape[:1]])]
    )

    def peer(x: Any, positions: Any) -> Any:
        if isinstance(positions, int):
            positions = positions + torch.arange(count)
        places = positions.reshape(-1, *[1] * (x.ndim - 3), count, 1).double()
        pairs = x.unflatten(-1, (half, 2)) if interleaved else x.unflatten(-1, (2, half)).mT
        angles = places / 500 ** (torch.arange(half).double() / half)
        turned = torch.complex(*pairs.unbind(-1)) * torch.exp(1j * angles)
        turned = torch.stack([turned.real, turned.imag], -1)
        return (turned if interleaved else turned.mT).flatten(-2)

    return layer(g, peer, x, positions, theta=500, interleaved=interleaved)


@cases("nn.lstm nn.gru", count=30)
def recurrent(g: Draw, name: str) -> Case:
    """The loss takes in the final state too."""
    is_lstm, batch, dtype = name == "nn.lstm", g.choice([(), (1,), (3,)]), g.dtype(FLOATS)
    x = floats(g, (*batch, g.integer(1, 5), g.integer(1, 6)), dtypes=dtype)
    module = recurrent_module(g, is_lstm, x.shape[-1])
    names, limit = list(module.state_dict()), module.hidden_size**-0.5
    weights = [
        floats(g, tuple(w.shape), -limit, limit, dtype) for w in module.state_dict().values()
    ]
    parts = (module.num_layers * (1 + module.bidirectional), *batch)
    widths = [module.proj_size or module.hidden_size, module.hidden_size][: 1 + is_lstm]
    state = [floats(g, (*parts, width), dtypes=dtype) for width in widths]

    def peer(x: Any, weights: Any, state: Any) -> Any:
        start = tuple(state) if is_lstm else state[0]
        y, end = torch.func.functional_call(
            module, dict(zip(names, weights, strict=True)), (x, start)
        )
        return torch.cat([part.flatten() for part in (y, *(end if is_lstm else [end]))])

    code = """local x, list, state = ...
        local weights = {}
        for k, name in ipairs({"%s"}) do weights[name] = list[k] end
        local y, last = f(x, weights, state[2] and state or state[1])
        last = state[2] and last or {last}
        return tn.concat({y:flatten(), last[1]:flatten(), last[2] and last[2]:flatten()})"""
    settings = {"by": some_of(g, range(3)), "second": x.itemsize > 2 and g.chance(0.3)}
    settings["rules"] = {"ulps": 128 if x.itemsize > 2 else 4}
    return gradient(g, peer, x, weights, state, code=code % '", "'.join(names), **settings)
