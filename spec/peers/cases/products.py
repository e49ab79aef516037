"""matmul, and the products that are built on it."""

import numpy as np
from differential import (
    BFLOAT16,
    FLOAT,
    INEXACT,
    NUMERIC,
    STANDARD,
    Axis,
    call,
    cases,
)

# Around the tiny kernels, a step of the blocked one, a vector, a panel and a slice.
LENGTHS = (1, 1, 1, 2, 3, 3, 4, 4, 5, 6, 7, 8, 9, 13, 16, 17, 31, 33, 48, 65, 130, 259)


def wide(x):
    return x.astype("complex128" if x.dtype.kind == "c" else "float64")


def is_exact(dtype):
    return np.dtype(dtype).kind in "biu"


def expect_sums(case, function, operands, dtype=None):
    """Floats against double precision, within a bound on the rounding of any order of sums."""
    dtype = np.dtype(dtype or np.result_type(*operands))
    if is_exact(dtype):
        return case.exactly(function(*(x.astype(dtype) for x in operands)))
    answer = np.asarray(function(*map(wide, operands)))
    sizes = np.asarray(function(*(np.abs(wide(x)) for x in operands)))
    scale = float(np.max(sizes[np.isfinite(sizes)], initial=0))
    if scale > 30000 and dtype == "float16":
        return None
    ulps = 1 if dtype.itemsize == 2 else 16
    loose = dtype.kind == "c"
    return case.gives(
        answer.astype(dtype), ulps=ulps, scale=scale, signed_zeros=False, any_nonfinite=loose
    )


def operands_of(g, shapes, dtypes=STANDARD, special=True):
    dtypes = g.dtype(dtypes) if g.chance(0.7) else dtypes
    special = special and g.chance(0.3)
    return [g.array(dtypes, shape, special=special) for shape in shapes]


def matmul_shapes(g):
    rows, depth, columns = (0 if g.chance(0.02) else g.choice(LENGTHS) for _ in range(3))
    is_large = rows * depth + depth * columns + rows * columns > 3000
    first, second = ((), ()) if is_large or g.chance(0.3) else g.shapes(2, max_ndim=3, max_size=40)
    a = (depth,) if g.chance(0.15) else (*first, rows, depth)
    b = (depth,) if g.chance(0.15) else (*second, depth, columns)
    return a, b


@cases("matmul", count=600)
@cases("linalg.matmul", count=40)
def products(g, name):
    a, b = operands_of(g, matmul_shapes(g), g.choice((STANDARD, INEXACT)))
    return expect_sums(call(a, b), np.matmul, (a, b))


@cases("matmul", count=100)
def long_products(g, name):
    lengths = [g.integer(1, 5), g.choice((1, 3, 9, 40)), g.choice((1030, 2100, 4200))]
    g.random.shuffle(lengths)
    rows, depth, columns = lengths
    a, b = operands_of(g, ((rows, depth), (depth, columns)), g.choice((STANDARD, INEXACT)))
    return expect_sums(call(a, b), np.matmul, (a, b))


@cases("matmul", count=60)
def bfloat16_products(g, name):
    a, b = operands_of(g, matmul_shapes(g), BFLOAT16)
    return expect_sums(call(a, b), np.matmul, (a, b), a.dtype)


@cases("matmul", count=200)
def chosen_dtypes(g, name):
    a, b = operands_of(g, matmul_shapes(g), special=False)
    dtype = np.result_type(a, b, g.dtype(STANDARD))
    if g.chance():
        return expect_sums(call(a, b, dtype=dtype), np.matmul, (a, b), dtype)
    out = g.array(dtype, np.matmul(a, b).shape, writable=True)
    return expect_sums(call(a, b, out=out), np.matmul, (a, b), dtype)


@cases("dot")
def dots(g, name):
    a, b = list(g.shape(max_ndim=3, max_size=80)), list(g.shape(max_ndim=3, max_size=80))
    if a and b:
        b[max(len(b) - 2, 0)] = a[-1]
    operands = operands_of(g, (a, b), special=bool(a and b))
    return expect_sums(call(*operands), np.dot, operands)


@cases("tensordot linalg.tensordot")
def tensordots(g, name):
    a, b = list(g.shape(max_size=100)), list(g.shape(max_size=100))
    count = g.integer(0, min(len(a), len(b)))
    if g.chance():
        axes = count
        b[:count] = a[len(a) - count :]
    else:
        axes = (g.axes(len(a), count), g.axes(len(b), count))
        for first, second in zip(*axes, strict=True):
            b[second] = a[first]
    operands = operands_of(g, (a, b), special=False)
    return expect_sums(call(*operands, axes=axes), lambda x, y: np.tensordot(x, y, axes), operands)


def with_vectors(g, length):
    """Two shapes that have `length` along one axis, counted from the end, and broadcast."""
    shapes = [list(shape) for shape in g.shapes(2, max_ndim=3, max_size=200)]
    back = g.integer(0, min(map(len, shapes)))
    for shape in shapes:
        shape.insert(len(shape) - back, length)
    return shapes, Axis(-1 - back)


@cases("vecdot linalg.vecdot")
def vecdots(g, name):
    shapes, axis = with_vectors(g, g.choice((0, *LENGTHS)))
    operands = operands_of(g, shapes)
    return expect_sums(
        call(*operands, axis=axis), lambda x, y: np.vecdot(x, y, axis=axis), operands
    )


@cases("linalg.cross")
def crosses(g, name):
    shapes, axis = with_vectors(g, 3)
    a, b = (g.array(NUMERIC, shape, low=-9, high=9, special=False) for shape in shapes)
    answer = np.linalg.cross(a, b, axis=axis)
    return call(a, b, axis=axis).gives(answer, scale=200, signed_zeros=False)


@cases("linalg.outer")
def outers(g, name):
    a, b = operands_of(g, [g.shape(1, 1, max_size=70) for _ in range(2)], special=False)
    return expect_sums(call(a, b), np.linalg.outer, (a, b))


@cases("linalg.kron", count=300)
def krons(g, name):
    shapes = [g.shape(max_size=70) for _ in range(2)]
    a, b = operands_of(g, shapes)
    return expect_sums(call(a, b), np.kron, (a, b))


def einsum_terms(g):
    lengths = {letter: 0 if g.chance(0.02) else g.integer(1, 5) for letter in "abcdEF"}
    hidden = g.shape(max_ndim=2, max_size=9) if g.chance(0.4) else None
    terms, shapes = [], []
    for _ in range(g.choice((1, 2, 2, 2, 3, 4, 5))):
        letters = [g.choice(list(lengths)) for _ in range(g.integer(0, 3))]
        own = {letter: 1 if g.chance(0.1) else lengths[letter] for letter in letters}
        shape = [own[letter] for letter in letters]
        if hidden is not None and g.chance(0.7):
            place = g.integer(0, len(letters))
            letters.insert(place, "...")
            shape[place:place] = g.broadcastable(hidden)
        terms.append("".join(letters))
        shapes.append(shape)
    return terms, shapes


@cases("einsum", count=500)
def einsums(g, name):
    terms, shapes = einsum_terms(g)
    subscripts = ",".join(terms)
    if g.chance(0.7):
        letters = sorted(set(subscripts) - set(".,"))
        output = g.random.sample(letters, g.integer(0, len(letters)))
        if "..." in subscripts:
            output.insert(g.integer(0, len(output)), "...")
        subscripts += " -> " + "".join(output)
    dtypes = g.dtype(STANDARD) if len(terms) > 2 else g.choice((STANDARD, FLOAT))
    operands = [g.array(dtypes, shape, low=-3, high=3, special=False) for shape in shapes]
    return expect_sums(call(subscripts, *operands), lambda *x: np.einsum(subscripts, *x), operands)
