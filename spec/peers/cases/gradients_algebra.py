"""Gradients of the products, with their second derivatives, and of the linear algebra."""

import math
from typing import Any

import numpy as np
import torch
from differential import BFLOAT16, FLOAT, Case, Draw, cases, gradient

from .products import einsum_terms, with_vectors

FLOATS = FLOAT + BFLOAT16
WIDE = ("float32", "float64")


def factors(g: Draw, shapes: Any, reach: float = 2) -> list[np.ndarray]:
    dtypes = g.dtype(FLOATS) if g.chance(0.7) else FLOATS
    return [g.array(dtypes, shape, low=-reach, high=reach, special=False) for shape in shapes]


def product(g: Draw, peer: Any, *arguments: Any, **options: Any) -> Case:
    """By all of the factors or by some. Squaring gives even one of them a second derivative."""
    places = [k for k, value in enumerate(arguments) if isinstance(value, np.ndarray | float)]
    by = options.pop("by", places if g.chance(0.6) else [g.choice(places)])
    is_narrow = any(np.asarray(arguments[k]).itemsize == 2 for k in places)
    rules = {"ulps": 4 if is_narrow else 64, "scale": 4}
    if is_narrow or "dtype" in options:
        return gradient(g, peer, *arguments, by=by, second=True, rules=rules, **options)

    def squared(*values: Any) -> Any:
        return peer(*values) ** 2

    code = "local y = f(...) return y * y"
    return gradient(g, squared, *arguments, by=by, code=code, second=True, rules=rules, **options)


def matmul_shapes(g: Draw) -> tuple[tuple[int, ...], tuple[int, ...]]:
    rows, depth, columns = (0 if g.chance(0.02) else g.choice((1, 2, 3, 5, 17)) for _ in range(3))
    first, second = (() if g.chance(0.4) else s for s in g.shapes(2, max_ndim=3, max_size=12))
    a = (depth,) if g.chance(0.2) else (*first, rows, depth)
    return a, (depth,) if g.chance(0.2) else (*second, depth, columns)


@cases("matmul", count=150)
@cases("linalg.matmul", count=10)
def matrix_products(g: Draw, name: str) -> Case:
    return product(g, torch.matmul, *factors(g, matmul_shapes(g)))


@cases("matmul", count=40)
def mixed_products(g: Draw, name: str) -> Case:
    """With a dtype to compute in, or a factor of integers."""
    pair, k = factors(g, matmul_shapes(g)), g.integer(0, 1)
    if g.chance():
        is_narrow = all(x.itemsize <= 4 for x in pair)
        return product(g, torch.matmul, *pair, dtype=g.dtype(WIDE if is_narrow else "float64"))
    pair[k] = g.array(("int8", "uint8", "int64"), pair[k].shape, low=0, high=2, special=False)
    return product(g, lambda a, b: a.double() @ b.double(), *pair, by=(1 - k,))


@cases("dot", count=40)
def dots(g: Draw, name: str) -> Case:
    a, b = list(g.shape(max_ndim=3, max_size=20)), list(g.shape(max_ndim=3, max_size=20))
    if not (a and b):
        pair: list[Any] = factors(g, (a, b))
        if g.chance():
            pair[1 if a else 0] = g.uniform(-2, 2)
        return product(g, torch.mul, *pair)
    axis = max(len(b) - 2, 0)
    b[axis] = a[-1]
    return product(g, lambda x, y: torch.tensordot(x, y, ([-1], [axis])), *factors(g, (a, b)))


@cases("tensordot linalg.tensordot", count=20)
def tensordots(g: Draw, name: str) -> Case:
    a, b = list(g.shape(max_size=24)), list(g.shape(max_size=24))
    count = g.integer(0, min(len(a), len(b)))
    axes = (g.axes(len(a), count), g.axes(len(b), count))
    for first, second in zip(*axes, strict=True):
        b[second] = a[first]
    return product(g, torch.tensordot, *factors(g, (a, b), 1), axes)


def few_vectors(g: Draw, length: int) -> Any:
    while True:
        shapes, axis = with_vectors(g, length)
        if math.prod(np.broadcast_shapes(*shapes)) < 200:
            return shapes, axis


@cases("vecdot linalg.vecdot", count=20)
def vecdots(g: Draw, name: str) -> Case:
    shapes, axis = few_vectors(g, g.choice((0, 1, 2, 3, 9)))
    return product(g, lambda a, b: (a * b).sum(int(axis)), *factors(g, shapes), axis=axis)


@cases("linalg.cross", count=30)
def crosses(g: Draw, name: str) -> Case:
    shapes, axis = few_vectors(g, 3)

    def peer(a: Any, b: Any) -> Any:
        return torch.linalg.cross(*torch.broadcast_tensors(a, b), dim=int(axis))

    return product(g, peer, *factors(g, shapes), axis=axis)


@cases("linalg.outer", count=15)
def outers(g: Draw, name: str) -> Case:
    return product(g, torch.outer, *factors(g, [g.shape(1, 1, max_size=20) for _ in range(2)]))


@cases("linalg.kron", count=30)
def krons(g: Draw, name: str) -> Case:
    def peer(a: Any, b: Any) -> Any:
        return torch.kron(a.contiguous(), b.contiguous())

    return product(g, peer, *factors(g, [g.shape(max_size=16) for _ in range(2)]))


@cases("einsum", count=100)
def einsums(g: Draw, name: str) -> Case | None:
    terms, shapes = einsum_terms(g)
    subscripts = ",".join(terms)
    if len(terms) > 3:
        return None
    if g.chance(0.7):
        letters = sorted(set(subscripts) - set(".,"))
        output = g.random.sample(letters, g.integer(0, len(letters)))
        if "..." in subscripts and g.chance(0.8):
            output.insert(g.integer(0, len(output)), "...")
        subscripts += "->" + "".join(output)
    return product(g, torch.einsum, subscripts, *factors(g, shapes, 1))


def batch(g: Draw) -> tuple[int, ...]:
    return () if g.chance() else g.shape(max_ndim=2, max_size=6)


@cases("linalg.trace", count=20)
def traces(g: Draw, name: str) -> Case:
    (x,), offset = factors(g, [(*batch(g), g.integer(1, 5), g.integer(1, 5))]), g.integer(-2, 2)
    return product(g, lambda x: x.diagonal(offset, -2, -1).sum(-1), x, offset=offset)


def conditioned(g: Draw, shape: Any, dtypes: Any = FLOATS, is_definite: bool = False) -> np.ndarray:
    """Matrices whose singular values are distinct, from 0.6 to 1.6."""
    u, s, vh = np.linalg.svd(g.rng.normal(size=shape), full_matrices=False)
    values = np.linspace(0.6, 1.6, s.shape[-1])
    return g.strided(((u * values) @ (u.mT if is_definite else vh)).astype(g.dtype(dtypes)))


def squares(g: Draw, **settings: Any) -> np.ndarray:
    size = g.choice((1, 2, 3, 4, 5, 9))
    return conditioned(g, (*batch(g), size, size), **settings)


@cases("linalg.matrix_power", count=30)
def powers(g: Draw, name: str) -> Case:
    return product(g, torch.linalg.matrix_power, squares(g), g.integer(-2, 5))


@cases("linalg.inv linalg.det", count=30)
def of_squares(g: Draw, name: str) -> Case:
    return gradient(g, getattr(torch.linalg, name[7:]), squares(g), second=True)


@cases("linalg.slogdet", count=30)
def logarithms(g: Draw, name: str) -> Case:
    def peer(x: Any) -> Any:
        return math.prod(torch.linalg.slogdet(x))

    code = "local sign, size = f(...) return sign * size"
    return gradient(g, peer, squares(g), code=code, second=True)


def expanded(x: Any) -> Any:
    """The determinant by Laplace's expansion, since PyTorch's own has a gradient of 0 at 0."""
    if x.shape[-1] == 1:
        return x[..., 0, 0]
    columns = range(x.shape[-1])
    minors = (x[..., 1:, [j for j in columns if j != k]] for k in columns)
    return sum((-1) ** k * x[..., 0, k] * expanded(minor) for k, minor in enumerate(minors))


@cases("linalg.det", count=30)
def singular_determinants(g: Draw, name: str) -> Case:
    size = g.integer(1, 4)
    shape, rank = (*batch(g), size, size), max(0, size - g.choice((1, 1, 1, 2)))
    left, right = (g.rng.integers(-2, 3, shape)[..., :rank] for _ in range(2))
    x = g.strided((left @ right.mT).astype(g.dtype(FLOATS)))
    return gradient(g, expanded, x, rules={"scale": 300})


@cases("linalg.solve", count=50)
def systems(g: Draw, name: str) -> Case:
    size, (first, second) = g.integer(1, 5), g.shapes(2, max_ndim=2, max_size=6)
    a = conditioned(g, (*first, size, size))
    (b,) = factors(g, [(size,) if g.chance(0.4) else (*second, size, g.integer(1, 4))])

    def peer(a: Any, b: Any) -> Any:
        return torch.linalg.inv(a) @ b

    return gradient(
        g, peer, a, b, by=g.choice(((0,), (1,), (0, 1))), second=True, rules={"scale": 4}
    )


@cases("linalg.cholesky linalg.eigvalsh", count=30)
def of_one_triangle(g: Draw, name: str) -> Case:
    """PyTorch's gradient supposes a symmetric change, so it gets the triangle mirrored."""
    upper = g.maybe(g.chance())

    def peer(x: Any) -> Any:
        lower = x.mT if upper else x
        whole = lower.tril() + lower.tril(-1).mT
        if name == "linalg.eigvalsh":
            return torch.linalg.eigvalsh(whole)
        return torch.linalg.cholesky(whole, upper=bool(upper))

    x = squares(g, is_definite=True)
    return gradient(g, peer, x, upper=upper, second=name == "linalg.cholesky", rules={"ulps": 64})


def oblongs(g: Draw) -> np.ndarray:
    return conditioned(g, (*batch(g), g.integer(1, 5), g.integer(1, 5)))


@cases("linalg.svdvals linalg.pinv", count=20)
def of_singular_values(g: Draw, name: str) -> Case:
    peer = getattr(torch.linalg, name[7:])
    x = oblongs(g)
    rules = {"ulps": 16 if x.itemsize == 2 else 512}
    return gradient(g, peer, x, second=name == "linalg.pinv", rules=rules)


@cases("linalg.vector_norm", count=120)
def vector_norms(g: Draw, name: str) -> Case:
    """Halves give ties, zeros and the origin."""
    shape = g.shape(empty=False, max_size=60)
    values = g.rng.integers(-3, 4, shape) / 2 if g.chance() else g.rng.uniform(0.3, 2, shape)
    x = g.strided(np.asarray(values * g.chance(0.9)).astype(g.dtype(FLOATS)))
    axis, keepdims = g.any_axes(x.ndim), g.chance()
    order = g.choice((None, None, 2, 0, 1, 3, 1.5, 0.9, -1, -2, math.inf, -math.inf))

    def peer(x: Any) -> Any:
        return torch.linalg.vector_norm(x, 2 if order is None else order, axis, keepdims)

    second = bool(np.all(x != 0))
    return gradient(g, peer, x, axis=axis, keepdims=keepdims, ord=order, second=second)


@cases("linalg.matrix_norm", count=60)
def matrix_norms(g: Draw, name: str) -> Case:
    order = g.choice((None, "fro", "nuc", 1, -1, 2, -2, math.inf, -math.inf))
    x, keepdims = oblongs(g), g.chance()
    if order not in ("nuc", 2, -2):
        x = g.strided((g.rng.integers(-3, 4, x.shape) / 2 * g.chance(0.9)).astype(x.dtype))

    def peer(x: Any) -> Any:
        return torch.linalg.matrix_norm(x, order or "fro", keepdim=keepdims)

    return gradient(g, peer, x, keepdims=keepdims, ord=order, rules={"ulps": 64})
