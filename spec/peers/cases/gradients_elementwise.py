"""First and second derivatives of the elementwise functions."""

import math

import numpy as np
import torch
from differential import BOOL, Out, cases, gradient, kind, to_torch
from torch.nn import functional

from ._gradients import FLOATS, among, floats, shape_for, some_of

ANY, POSITIVE, INNER = (-3, 3), (0.25, 3), (-0.75, 0.75)
HALVES = np.arange(-4, 5) / 2


def same(names, *domains):
    return {name: (getattr(torch, name), *domains) for name in names.split()}


# PyTorch's function, and the range of each argument.
SMOOTH = {
    **same("negative positive real conj square exp exp2 expm1 deg2rad rad2deg erf", ANY),
    **same("sin cos atan sinh cosh tanh asinh", ANY),
    **same("reciprocal sqrt rsqrt log log2 log10 log1p", POSITIVE),
    **same("tan asin acos atanh", INNER),
    **same("acosh", (1.25, 5)),
    **same("add subtract sub multiply mul logaddexp", ANY, ANY),
    **same("divide div hypot atan2", ANY, POSITIVE),
    **same("pow", POSITIVE, ANY),
    "lerp": (lambda x1, x2, weight: x1 + weight * (x2 - x1), ANY, ANY, ANY),
    "cbrt": (lambda x: x ** (1 / 3), POSITIVE),
    "nextafter": (lambda x1, x2: x1 + 0 * x2, ANY, ANY),
    "nn.sigmoid": (torch.sigmoid, ANY),
    "nn.silu": (functional.silu, ANY),
    "nn.gelu": (functional.gelu, ANY),
    "nn.softplus": (functional.softplus, ANY),
    "__add": (torch.add, ANY, ANY),
    "__sub": (torch.sub, ANY, ANY),
    "__mul": (torch.mul, ANY, ANY),
    "__div": (torch.div, ANY, POSITIVE),
    "__pow": (torch.pow, POSITIVE, ANY),
    "__unm": (torch.neg, ANY),
}

# PyTorch's function, and the values of each argument.
DIVISORS = (-1.5, -1, 0.5, 2, 3)
KINKED = {
    **same("abs sign floor ceil trunc round", HALVES),
    **same("minimum maximum fmin fmax", HALVES, HALVES),
    "copysign": (lambda x1, x2: x1.abs() * (1 - 2 * x2.signbit()), HALVES, HALVES),
    **same("remainder fmod", HALVES, DIVISORS),
    "clip": (lambda *xs: torch.clamp(*torch.broadcast_tensors(*xs)), HALVES, HALVES, HALVES),
    "floor_divide": (lambda x1, x2: torch.div(x1, x2, rounding_mode="floor"), HALVES, DIVISORS),
    "nn.relu": (functional.relu, HALVES),
    "nn.leaky_relu": (functional.leaky_relu, HALVES),
    "nn.hardswish": (functional.hardswish, HALVES * 2),
    "__mod": (torch.remainder, HALVES, DIVISORS),
}

OPERATORS = {"__add": "+", "__sub": "-", "__mul": "*", "__div": "/", "__pow": "^", "__mod": "%"}
CODE = {name: f"local a, b = ... return a {sign} b" for name, sign in OPERATORS.items()}
CODE["__unm"] = "return -(...)"


def of_tensors(peer):
    return lambda *xs: peer(*(torch.as_tensor(x, dtype=torch.float64) for x in xs))


def as_partner(g, x):
    """The array itself, or a Lua number or integers like it."""
    if x.size > 0 and g.chance(0.25):
        return float(x.flat[0])
    whole = np.ceil(x.astype("float64"))
    if g.chance(0.15) and np.all(whole != 0):
        return g.strided(
            whole.astype(g.choice(["int8", "int64", "uint8" if np.all(whole > 0) else "int16"]))
        )
    return x


def case_of(g, name, peer, arrays):
    """The plain call, with an output, or in place; any of the floats may be traced."""
    kept = g.integer(0, len(arrays) - 1)
    values = [x if k == kept else as_partner(g, x) for k, x in enumerate(arrays)]
    if g.chance(0.08) and all(x.size > 0 for x in arrays):
        values = [float(x.flat[0]) for x in arrays]
    by = some_of(g, [k for k, x in enumerate(values) if kind(np.asarray(x).dtype) == "f"])
    shape = np.broadcast_shapes(*map(np.shape, values))
    peer, settings = (
        of_tensors(peer),
        {"by": by, "second": True, "rules": {"scale": 16} if "pow" in name else None},
    )
    if name in CODE or g.chance(0.6):
        return gradient(g, peer, *values, code=CODE.get(name, "return f(...)"), **settings)
    mask = g.maybe(g.array(BOOL, g.broadcastable(shape)))

    def masked(*xs, out=None, where=None):
        old = xs[0] if out is None else out
        return peer(*xs) if where is None else torch.where(where, peer(*xs), old)

    first = values[0]
    is_target = isinstance(first, np.ndarray) and first.shape == shape and kind(first.dtype) == "f"
    if is_target and "." not in name and g.chance(0.6):
        code = f"local x = ... x:{name}_(select(2, ...)) return x"
        values[0] = Out(g.strided(first))
        return gradient(g, masked, *values, code=code, where=mask, **settings)
    by += ["out"] * g.chance()
    out = Out(floats(g, shape, writable=True))
    return gradient(g, masked, *values, out=out, where=mask, **settings)


def shapes_for(g, count):
    dtypes = g.dtype(FLOATS) if g.chance() else FLOATS
    return [(shape, dtypes) for shape in g.shapes(count, max_size=300)]


@cases(" ".join(SMOOTH), count=24)
def smooth(g, name):
    peer, *domains = SMOOTH[name]
    pairs = zip(shapes_for(g, len(domains)), domains, strict=True)
    arrays = [floats(g, shape, *domain, dtypes) for (shape, dtypes), domain in pairs]
    return case_of(g, name, peer, arrays)


@cases(" ".join(KINKED), count=30)
def kinked(g, name):
    peer, *choices = KINKED[name]
    pairs = zip(shapes_for(g, len(choices)), choices, strict=True)
    arrays = [among(g, values, shape, dtypes) for (shape, dtypes), values in pairs]
    return case_of(g, name, peer, arrays)


NAN, INF = math.nan, math.inf
EDGES = {
    **same("sqrt rsqrt log reciprocal", (0, 1, INF)),
    **same("asin acos atanh", (-1, 0, 1)),
    **same("exp tanh atan erf", (-INF, -1000, 0, 1000)),
    **same("pow", (0, 1, 2, -2), (0, 1, 2, 3, 0.5, -1)),
    **same("atan2 hypot", (0, 1), (0, -1)),
    **same("logaddexp", (-INF, -1000, 0, 1000), (-1000, 0, 1000)),
    **same("minimum maximum fmin fmax", (NAN, 0, 1, INF), (NAN, 0, INF)),
    **same("nan_to_num", (NAN, 0, 1, INF, -INF)),
    "clip": (torch.clamp, (NAN, 0, 2, INF), (-INF, 1), (1, INF)),
    "nn.relu": (functional.relu, (NAN, 0, -INF, INF)),
    **{name: (SMOOTH[name][0], (-1000, -50, 50, 1000)) for name in SMOOTH if "nn." in name},
}


@cases(" ".join(EDGES), count=10)
def edges(g, name):
    """Infinities and NaN come just where PyTorch has them."""
    peer, *choices = EDGES[name]
    dtype = "float64" if name == "exp" else g.dtype(FLOATS)
    return gradient(g, peer, *(among(g, values, (24,), dtype) for values in choices))


@cases("atan2 asinh acosh", count=4)
def far_from_one(g, name):
    """The squares of these leave the range of float32."""
    magnitude = 1e-25 if name == "atan2" and g.chance() else 1e25
    xs = [floats(g, (9,), magnitude, 2 * magnitude, "float32") for _ in SMOOTH[name][1:]]
    return gradient(g, SMOOTH[name][0], *xs, rules={"scale": 0})


@cases("pow __pow", count=20)
def constant_powers(g, name):
    x, exponent = among(g, HALVES, shape_for(g)), g.choice([0, 1, 2, 3, 4.0])
    code = CODE.get(name, "return f(...)")
    return gradient(g, torch.pow, x, exponent, code=code, second=True)


@cases("clip", count=30)
def one_bound(g, name):
    x = among(g, HALVES, shape_for(g))
    bound, side = as_partner(g, among(g, HALVES, g.broadcastable(x.shape))), g.integer(1, 2)
    values = [x, bound, None] if side == 1 else [x, None, bound]
    peer = of_tensors(torch.clamp_min if side == 1 else torch.clamp_max)
    return gradient(g, lambda *xs: peer(xs[0], xs[side]), *values, by=(0, side), second=True)


@cases("where", count=50)
def where(g, name):
    shapes = g.shapes(3, max_size=300)
    mask, x1, x2 = g.array(BOOL, shapes[0]), floats(g, shapes[1]), floats(g, shapes[2])
    x1, x2 = g.random.sample([x1, as_partner(g, x2)], 2)

    def peer(_, *xs):
        return of_tensors(lambda *xs: torch.where(to_torch(mask), *xs) ** 2)(*xs)

    return gradient(g, peer, mask, x1, x2, by=(1, 2), code="return f(...) ^ 2", second=True)


@cases("nn.gelu nn.softplus nn.leaky_relu", count=25)
def activations_with_options(g, name):
    x = floats(g, low=-6, high=6, dtypes=FLOATS)
    if name == "nn.gelu":
        options = {"approximate": "tanh"}
        settings = {"second": True, "rules": {"scale": 100}}
        return gradient(g, lambda x: functional.gelu(x, **options), x, **settings, **options)
    if name == "nn.softplus":
        return gradient(
            g, functional.softplus, x, g.choice([0.5, 2]), g.choice([1.1, 5.1]), second=True
        )
    peer = of_tensors(lambda x, slope: torch.where(x > 0, x, x * slope))
    return gradient(g, peer, x, g.uniform(-1, 1), by=some_of(g, (0, 1)), second=True)
