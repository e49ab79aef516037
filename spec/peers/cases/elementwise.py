"""Elementwise functions of tensors, with their in-place and `out` forms."""

import numpy as np
from differential import (
    BFLOAT16,
    BOOL,
    COMPLEX,
    FLOAT,
    INTEGER,
    NUMERIC,
    REAL,
    STANDARD,
    Out,
    call,
    cases,
    from_torch,
    to_torch,
)

ORDERED = BOOL + REAL
NUMPY_NAMES = {
    "eq": "equal",
    "ne": "not_equal",
    "lt": "less",
    "le": "less_equal",
    "gt": "greater",
    "ge": "greater_equal",
    "sub": "subtract",
    "mul": "multiply",
    "div": "divide",
}
# The functions that take fewer dtypes than all. NumPy's own refusals are added to these.
ORDERING = "less less_equal greater greater_equal lt le gt ge"
DOMAINS = dict.fromkeys(ORDERING.split(), ORDERED) | {"round": NUMERIC, "positive": NUMERIC}
PARTS = (0.0, -0.0, 0.5, -0.5, 1.0, -1.0, 2.0, -2.0, np.inf, -np.inf, np.nan)


def peer(name):
    return getattr(np, NUMPY_NAMES.get(name, name))


def is_complex(*arrays):
    return any(np.iscomplexobj(array) for array in arrays)


def expect(case, name, *inputs, **rules):
    try:
        answer = peer(name)(*inputs)
    except TypeError:
        return case.raises(name, "not defined for")
    return case.gives(answer, **rules)


@cases("negative positive floor ceil trunc round real imag conj isnan isinf isfinite signbit")
@cases("logical_not bitwise_invert")
def exact_unary(g, name):
    x = g.extremes(FLOAT) if g.chance(0.15) else g.array(DOMAINS.get(name, STANDARD))
    return expect(call(x), name, x, ulps=0)


@cases("add subtract sub eq ne not_equal less less_equal greater greater_equal lt le gt ge")
@cases("logical_and logical_or logical_xor copysign")
def exact_binary(g, name):
    a, b = g.arrays(2, DOMAINS.get(name, STANDARD))
    return expect(call(a, b), name, a, b, ulps=0)


@cases("minimum maximum fmin fmax nextafter")
def either_zero(g, name):
    """Between equal zeros, NumPy's choice depends on the dtype and the processor."""
    a, b = g.arrays(2, ORDERED)
    return expect(call(a, b), name, a, b, ulps=0, signed_zeros=False)


@cases("bitwise_and bitwise_or bitwise_xor bitwise_left_shift bitwise_right_shift")
def bits(g, name):
    a, b = g.arrays(2, BOOL + INTEGER + ("float32",))
    return expect(call(a, b), name, a, b, ulps=0)


@cases("multiply mul divide div")
def scaling(g, name):
    a, b = g.arrays(2)
    if is_complex(a, b):
        return expect(call(a, b), name, a, b, any_nonfinite=True)
    return expect(call(a, b), name, a, b, ulps=0)


@cases("floor_divide remainder fmod", count=300)
def division(g, name):
    a, b = g.arrays(2)
    if g.chance(0.2):
        dtype = g.dtype(FLOAT)
        a, b = g.extremes(dtype, a.shape), g.extremes(dtype, b.shape)
    elif g.chance(0.2):  # Quotients that round to a whole number.
        b = g.array(FLOAT)
        a = np.asarray(b * g.array(INTEGER, b.shape, low=-9999, high=9999).astype(b.dtype))
    return expect(call(a, b), name, a, b, ulps=0)


@cases("abs sign square reciprocal sqrt")
def algebraic(g, name):
    x = g.array()
    if name == "reciprocal" and x.dtype.kind in "biu":
        x = np.where(x == 0, np.ones_like(x), x)  # NumPy's integer 1/0 depends on the processor.
    if is_complex(x):
        return expect(call(x), name, x, any_nonfinite=name in ("square", "reciprocal", "sign"))
    return expect(call(x), name, x, ulps=0)


@cases("deg2rad rad2deg")
def angles(g, name):
    """NumPy divides 180 by pi in float32, which is one place off."""
    x = g.extremes(FLOAT) if g.chance(0.3) else g.array()
    return expect(call(x), name, x, ulps=2 if name == "rad2deg" and x.itemsize <= 4 else 0)


@cases("rsqrt")
def inverse_root(g, name):
    if g.chance(0.2):
        x = g.array(COMPLEX, special=False)
        return call(x).gives(to_torch(x).rsqrt(), any_nonfinite=True)
    x = g.extremes(FLOAT) if g.chance(0.3) else g.array(ORDERED + BFLOAT16)
    dtype = x.dtype if x.dtype in BFLOAT16 else np.sqrt(x).dtype
    return call(x).gives(from_torch(to_torch(x.astype("float64")).rsqrt()).astype(dtype), ulps=1)


@cases("lerp", count=300)
def interpolation(g, name):
    """PyTorch may fuse the product with the sum, and takes neither integers nor mixed dtypes."""
    dtype, shapes = g.dtype(NUMERIC + BFLOAT16), g.shapes(3)
    options = {"low": 0 if dtype.kind == "u" else -100, "high": 100}
    a, b = (g.array(dtype, s, special=dtype in FLOAT, **options) for s in shapes[:2])
    working = np.dtype("float64") if dtype in INTEGER else dtype
    weight = g.array(working, shapes[2], low=-1, high=2, special=dtype in FLOAT)
    answer = to_torch(a.astype(working)).lerp(to_torch(b.astype(working)), to_torch(weight))
    return call(a, b, weight).gives(answer, ulps=2, scale=200, signed_zeros=False)


@cases("pow", count=300)
def power(g, name):
    a, b = g.arrays(2)
    if is_complex(a, b):
        a, b = (g.array(x.dtype, x.shape, low=-3, high=3, special=False) for x in (a, b))
        return expect(call(a, b), name, a, b, ulps=32, any_nonfinite=True)
    if np.result_type(a, b).kind in "iu" and np.any(b < 0):
        b = np.where(b < 0, np.zeros_like(b), b)  # NumPy refuses these; arithmetic_spec has them.
    # Repeating the exponent keeps NumPy from turning x ** 0.5 into sqrt, which differs at -0.
    shape = np.broadcast_shapes(a.shape, b.shape)
    whole = [np.append(np.broadcast_to(x, shape), np.ones(2, x.dtype)) for x in (a, b)]
    return call(a, b).gives(np.pow(*whole)[:-2].reshape(shape))


ELEMENTARY = "exp exp2 expm1 log log2 log10 log1p sin cos tan asin acos atan"
ELEMENTARY += " sinh cosh tanh asinh acosh atanh"


@cases(ELEMENTARY + " cbrt")
def elementary(g, name):
    x = g.extremes(FLOAT) if g.chance(0.3) else g.array(ORDERED)
    return expect(call(x), name, x)


@cases(ELEMENTARY, count=40)
def elementary_complex(g, name):
    x = g.array(COMPLEX, low=-20, high=20, special=False)
    answer = peer(name)(x.astype("complex128")).astype(x.dtype)
    # NumPy adds 1 before it takes the logarithm, and exp2 magnifies the rounding of ln 2.
    scale = 1 if name == "log1p" else 0
    return call(x).gives(answer, ulps=32 if name == "exp2" else 6, scale=scale)


@cases("sqrt exp log log1p sin cos tan asin acos atan sinh cosh tanh asinh acosh atanh", count=2)
def special_complex(g, name):
    """Every pair of special parts. NumPy's answers are those of C99, as the standard's are."""
    x = np.array([complex(re, im) for re in PARTS for im in PARTS], g.dtype(COMPLEX))
    answer = peer(name)(x)
    if name == "acosh":  # C11 and the standard give this one value that C99 left as NaN.
        answer.imag[(x.real == 0) & np.isnan(x.imag)] = np.pi / 2

    def check(got):
        # Beside a NaN, C leaves the signs of most zeros and infinities open.
        is_settled = ~np.isnan(x) & ~np.isnan(answer)
        for part in (np.real, np.imag):
            ours, theirs = part(got), part(answer)
            tolerance = 8 * np.finfo(x.dtype).eps
            np.testing.assert_allclose(np.abs(ours), np.abs(theirs), tolerance, tolerance)
            wrong = is_settled & (np.signbit(ours) != np.signbit(theirs))
            assert not wrong.any(), f"signs at {x[wrong]}: {got[wrong]}, not {answer[wrong]}"

    return call(x).satisfies(check)


@cases("sqrt log sinh cosh tanh asin acos atanh exp", count=10)
def extreme_complex(g, name):
    x = np.empty(200, "complex128")
    x.real, x.imag = (np.nan_to_num(g.extremes("float64", x.shape)) for _ in range(2))
    answer = peer(name)(x)
    parts = call(x).via('return f(...):view("float64")')
    return parts.gives(answer.view("float64"), ulps=8, scale=np.abs(answer).repeat(2))


@cases("atan2 hypot logaddexp")
def elementary_binary(g, name):
    a, b = g.arrays(2)
    if g.chance(0.3):
        dtype = g.dtype(FLOAT)
        a, b = g.extremes(dtype, a.shape), g.extremes(dtype, b.shape)
    return expect(call(a, b), name, a, b, scale=1 if name == "logaddexp" else 0)


@cases("erf")
def error_function(g, name):
    x = g.extremes(FLOAT) if g.chance(0.3) else g.array(FLOAT + BFLOAT16)
    return call(x).gives(from_torch(to_torch(x.astype("float64")).erf()).astype(x.dtype))


@cases("add multiply divide nextafter less", count=30)
def brain_floats(g, name):
    a, b = g.arrays(2, BFLOAT16)
    return call(a, b).exactly(getattr(to_torch(a), name)(to_torch(b)))


@cases("complex")
def joining(g, name):
    re, im = g.arrays(2, FLOAT)
    answer = np.empty(np.broadcast_shapes(re.shape, im.shape), np.result_type(re, im, "complex64"))
    answer.real, answer.imag = re, im
    return call(re, im).exactly(answer)


@cases("where")
def choosing(g, name):
    shapes = g.shapes(3)
    condition, a, b = (
        g.array(d, s) for d, s in zip((BOOL, STANDARD, STANDARD), shapes, strict=True)
    )
    return call(condition, a, b).exactly(np.where(condition, a, b))


@cases("clip", count=200)
def clipping(g, name):
    x, low, high = g.arrays(3, REAL)
    low, high = g.maybe(low), g.maybe(high)
    case = call(x, low, high) if g.chance() else call(x, min=low, max=high)
    return case.exactly(np.clip(x, low, high), signed_zeros=False)


@cases("nan_to_num")
def replacing(g, name):
    x = g.array()
    options = {key: g.integer(-9, 9) for key in ("nan", "posinf", "neginf") if g.chance()}
    return call(x, **options).exactly(np.nan_to_num(x, **options))


@cases("isclose allclose array_equal")
def closeness(g, name):
    a = g.array(BOOL + INTEGER + ("float32", "float64") + COMPLEX)
    b = g.array(a.dtype, g.broadcastable(a.shape)) if g.chance(0.3) else g.strided(a)
    if a.dtype.kind in "fc" and g.chance():
        b = np.asarray(b * a.dtype.type(1 + g.choice((1e-6, 1e-4, 1e-2))))
    options = {"equal_nan": g.chance()}
    if name != "array_equal" and g.chance():
        options |= {"rtol": g.choice((0, 1e-3)), "atol": g.choice((0, 0.123))}
    return call(a, b, **options).exactly(peer(name)(a, b, **options))


@cases("add subtract multiply maximum")
def into_output(g, name):
    out = g.array(REAL, writable=True)
    a, b = (g.array(REAL, g.broadcastable(out.shape)) for _ in range(2))
    mask = g.maybe(g.array(BOOL, g.broadcastable(out.shape)))
    case = call(a, b, Out(out), where=mask) if g.chance() else call(a, b, out=out, where=mask)
    own = np.result_type(a, b)
    working = np.result_type(own, out)
    if out.dtype.kind != "f" and working.kind == "f":
        if own.kind == "f":
            return case.raises("astype")
        working = own
    answer = peer(name)(a.astype(working), b.astype(working)).astype(out.dtype)
    answer = np.where(True if mask is None else mask, np.broadcast_to(answer, out.shape), out)
    return case.exactly(answer, signed_zeros=name != "maximum")


@cases("add_ sub_ mul_ div_ floor_divide_ remainder_ fmod_", count=60)
def in_place(g, name):
    x = g.array(REAL, writable=True)
    other = g.array(x.dtype, g.broadcastable(x.shape))
    mask = g.maybe(g.array(BOOL, g.broadcastable(x.shape)))
    case = call(x, other, where=mask)
    if name == "div_" and x.dtype.kind != "f":
        return case.raises("div_", "astype")
    return case.exactly(np.where(True if mask is None else mask, peer(name[:-1])(x, other), x))


@cases("add subtract multiply divide lt ge eq")
def with_number(g, name):
    x = g.array(REAL)
    number = g.choice((g.integer(0, 100), g.integer(-300, 300), g.integer(-20, 20) / 4))
    operands = (x, number) if g.chance() else (number, x)
    case = call(*operands)
    if x.dtype.kind != "f":
        info = np.iinfo(x.dtype)
        fits = number == int(number) and info.min <= number <= info.max
        if name in ("add", "subtract", "multiply"):
            if not fits:
                return case.raises("astype")
            exact = peer(name)(*(x.astype(object) if o is x else int(o) for o in operands))
            too_low = np.any(exact < info.min)
            if info.bits <= 16 and (too_low or np.any(exact > info.max)):
                return case.raises("astype")
            if too_low and name == "subtract" and info.min == 0:
                return case.raises("astype")
        number = x.dtype.type(number) if fits else np.float64(number)
    return case.exactly(peer(name)(*(o if o is x else number for o in operands)))


@cases("multiply divide")
def half_with_number(g, name):
    x = g.array(("float16", *BFLOAT16), g.shape(min_ndim=1), low=-6e4, high=6e4)
    number = 10 ** g.uniform(-8, 8)
    return call(x, number).exactly(getattr(to_torch(x), name)(number))


@cases("round")
def to_decimals(g, name):
    x = g.array(("float32", "float64", "int32"), g.shape(), low=-5000, high=5000, special=False)
    decimals = g.integer(-3, 6)
    return call(x, decimals).exactly(np.round(x, decimals))
