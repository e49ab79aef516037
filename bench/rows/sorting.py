"""Sorting, and the searches, sets and statistics that go with it."""

import numpy as np
from harness import Case, Maker, Row, floats, integers, normals

MILLION = 10**6


def ascending(count: int) -> Maker:
    return lambda rng: np.sort(rng.standard_normal(count, np.float32))


def sort(label: str, source: Maker) -> Case:
    return Case(
        f"sort {label}", "sort", {"a": source}, numpy="np.sort(a)", torch="torch.sort(a).values"
    )


def argsort(label: str, source: Maker) -> Case:
    return Case(
        f"argsort {label}",
        "argsort",
        {"a": source},
        numpy="np.argsort(a, stable=True)",
        torch="torch.argsort(a, stable=True)",
    )


def beside_numpy(label: str, code: str, **inputs: Maker) -> Case:
    return Case(label, label.split()[0], inputs, numpy=code, tolerance=1e-4)


TOPK = Case(
    "topk 10 of 1e6",
    "topk",
    {"a": normals(MILLION)},
    numpy="i = np.argpartition(a, -10)[-10:]\ni = i[np.argsort(-a[i])]\na[i], i",
    torch="tuple(torch.topk(a, 10))",
    jax="tuple(jax.lax.top_k(a, 10))",
)
SORT = sort("1e6", normals(MILLION))
OTHER_SORTS = [
    sort("1e6 ascending", ascending(MILLION)),
    sort("1e6 all equal", floats(MILLION, low=1, high=1)),
    sort("1e6 int64", integers(MILLION, below=2**62)),
    sort("1e6 uint8", integers(MILLION, below=256, dtype="uint8")),
    sort("(1e4, 100)", normals(10**4, 100)),
    sort("(3e5, 3)", normals(300000, 3)),
    argsort("1e6", normals(MILLION)),
    argsort("(1e4, 100)", normals(10**4, 100)),
]
SETS = [
    beside_numpy(
        "searchsorted 1e5 in 1e6", "np.searchsorted(a, b)", a=ascending(MILLION), b=normals(10**5)
    ),
    beside_numpy(
        "unique_counts 1e6", "tuple(np.unique_counts(a))", a=integers(MILLION, below=10**5)
    ),
    beside_numpy(
        "isin 1e6 in 1e3",
        "np.isin(a, b)",
        a=integers(MILLION, below=10**5),
        b=integers(1000, below=10**5),
    ),
]
STATISTICS = [
    beside_numpy("median 1e6", "np.median(a)", a=normals(MILLION)),
    beside_numpy("histogram 1e6", "np.histogram(a, 64, (-4, 4))", a=normals(MILLION)),
    beside_numpy("bincount 1e6", "np.bincount(a)", a=integers(MILLION, below=1000)),
    beside_numpy("cov (64, 1e4)", "np.cov(a)", a=normals(64, 10**4)),
    beside_numpy(
        "interp 1e6 in 1e3",
        "np.interp(a, b, c)",
        a=normals(MILLION),
        b=ascending(1000),
        c=floats(1000),
    ),
    beside_numpy("convolve 1e6 by 5", "np.convolve(a, b)", a=floats(MILLION), b=floats(5)),
    beside_numpy("convolve 1e5 by 1e3", "np.convolve(a, b)", a=floats(10**5), b=floats(1000)),
]

ROWS = [
    Row(TOPK.name, 10, [TOPK]),
    Row(SORT.name, 0.7, [SORT]),
    Row("other sorts", 0.7, OTHER_SORTS),
    Row("searchsorted, unique_counts, isin", 0.8, SETS),
    Row("statistics", 0.8, STATISTICS),
]
