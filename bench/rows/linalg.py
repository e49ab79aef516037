"""Products in other dtypes and layouts, and linear algebra. None is in the overall mean."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np
from harness import Case, Row, floats, integers
from harness.data import Array, Maker


def of_dtype(dtype: str, *shape: int) -> Maker:
    return lambda rng: rng.uniform(0.5, 2, shape).astype(dtype)


def positive_definite(*shape: int) -> Maker:
    def make(rng: np.random.Generator) -> Array:
        root = rng.standard_normal((*shape, shape[-1]))
        return root @ root.mT / shape[-1] + np.eye(shape[-1])

    return make


def binary(
    name: str, function: str, code: str, a: Maker, b: Maker, tolerance: float = 1e-4
) -> Case:
    return Case(name, function, {"a": a, "b": b}, numpy=code, tolerance=tolerance)


def product(name: str, a: Maker, b: Maker, tolerance: float = 1e-4) -> Case:
    return binary(f"matmul {name}", "matmul", "a @ b", a, b, tolerance)


def unary(size: str, function: str, a: Maker, code: str = "") -> Case:
    code = code or f"np.linalg.{function}(a)"
    return Case(f"{function} {size}", function, {"a": a}, numpy=code)


def by_transpose(rows: int) -> Case:
    name = f"matmul {rows}x1024 by a transpose"
    return binary(name, "by_transpose", "a @ b.T", floats(rows, 1024), floats(1024, 1024))


DTYPES = [
    product("float64 512", of_dtype("float64", 512, 512), of_dtype("float64", 512, 512)),
    product("complex64 256", of_dtype("complex64", 256, 256), of_dtype("complex64", 256, 256)),
    product("int64 128", integers(128, 128, below=100), integers(128, 128, below=100)),
    product(
        "float16 10000x384 by vector",
        of_dtype("float16", 10_000, 384),
        of_dtype("float16", 384),
        2e-3,
    ),
    product(
        "complex64 1000 by vector", of_dtype("complex64", 1000, 1000), of_dtype("complex64", 1000)
    ),
]
SHAPES = [
    product("16", floats(16, 16), floats(16, 16)),
    product("50", floats(50, 50), floats(50, 50)),
    product("2000 batched 6x6", floats(2000, 6, 6), floats(2000, 6, 6)),
    product("200 batched 32x32", floats(200, 32, 32), floats(200, 32, 32)),
    product("100000x3 by 3x3", floats(100_000, 3), floats(3, 3)),
    product("100000x10 by vector", floats(100_000, 10), floats(10)),
    product("vector by 1024x1024", floats(1024), floats(1024, 1024)),
    product("of 1e5 vectors", floats(100_000), floats(100_000)),
    *map(by_transpose, (3, 16, 512)),
    binary("matmul 100000x6 Gram", "transpose_by", "a.T @ b", floats(10**5, 6), floats(10**5, 6)),
]
CONTRACTIONS = [
    *(
        binary(f"vecdot {m}x{n}", "vecdot", "np.vecdot(a, b)", floats(m, n), floats(m, n))
        for m, n in ((100_000, 3), (20_000, 10), (1000, 384))
    ),
    binary(
        "einsum of columns",
        "columns",
        "np.einsum('ij,ij->j', a, b)",
        floats(500, 500),
        floats(500, 500),
    ),
    binary(
        "einsum of attention",
        "attention",
        "np.einsum('hid,hjd->hij', a, b, optimize=True)",
        floats(8, 128, 64),
        floats(8, 128, 64),
    ),
    binary("cross 1e5", "cross", "np.linalg.cross(a, b)", floats(10**5, 3), floats(10**5, 3)),
    unary("1e5", "vector_norm", floats(100_000)),
    unary("500x500", "column_norms", floats(500, 500), "np.linalg.vector_norm(a, axis=0)"),
]
FACTORISATIONS = [
    *(
        unary(size, function, positive_definite(*shape))
        for size, shape in (("of 2000 3x3", (2000, 3)), ("100", (100,)), ("1000", (1000,)))
        for function in ("inv", "slogdet", "cholesky")
    ),
    binary("solve 500", "solve", "np.linalg.solve(a, b)", positive_definite(500), floats(500)),
    *(unary(str(n), "qr", positive_definite(n), "tuple(np.linalg.qr(a))") for n in (100, 700)),
    *(
        binary(f"lstsq {m}x{n}", "lstsq", "np.linalg.lstsq(a, b)[0]", floats(m, n), floats(m))
        for m, n in ((20_000, 5), (1000, 100))
    ),
    unary("200", "svdvals", positive_definite(200)),
    unary("200", "eigvalsh", positive_definite(200)),
]


def decomposition(name: str, function: str, a: Maker, check: Callable[..., bool]) -> Case:
    """Vectors have no set sign, so results are checked against the matrix, which comes last."""
    code = f"(*np.linalg.{function}(a), a)"
    return Case(f"{function} {name}", function, {"a": a}, numpy=code, check=check)


def is_svd(u: Array, s: Array, vh: Array, a: Array) -> bool:
    return np.allclose(u * s[..., None, :] @ vh, a) and np.allclose(s, np.linalg.svdvals(a))


def is_eigh(w: Array, v: Array, a: Array) -> bool:
    return np.allclose(v * w[..., None, :] @ v.mT, a) and np.allclose(w, np.linalg.eigvalsh(a))


def built_in(case: Case) -> Case:
    return replace(case, name=f"{case.name}, no LAPACK", environment={"MOONTENSOR_BLAS": "none"})


SPECTRA = [
    decomposition("200", "svd", of_dtype("float64", 200, 200), is_svd),
    decomposition("200", "eigh", positive_definite(200), is_eigh),
]
TINY_SPECTRA = [
    decomposition("of 2000 3x3", "svd", of_dtype("float64", 2000, 3, 3), is_svd),
    decomposition("of 2000 3x3", "eigh", positive_definite(2000, 3), is_eigh),
]
KRONS = [
    binary(f"kron {m}x{m} by {n}x{n}", "kron", "np.kron(a, b)", floats(m, m), floats(n, n))
    for m, n in ((3, 3), (30, 30), (500, 2), (2, 500))
]

ROWS = [
    Row("matmul in other dtypes", 0.8, DTYPES, in_mean=False),
    Row("matmul in other shapes", 0.8, SHAPES, in_mean=False),
    Row("Contractions and norms", 0.8, CONTRACTIONS, in_mean=False),
    Row("Factorisations", 0.8, [*FACTORISATIONS, *SPECTRA, *TINY_SPECTRA], in_mean=False),
    Row("svd with no LAPACK", 0.1, [built_in(SPECTRA[0])], in_mean=False),
    Row("eigh with no LAPACK", 0.1, [built_in(SPECTRA[1])], in_mean=False),
    Row("kron", 1.0, KRONS, in_mean=False),
]
