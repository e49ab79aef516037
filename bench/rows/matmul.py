"""Matrix products."""

from dataclasses import replace

from harness import Case, Row, floats


def product(name: str, left: tuple[int, ...], right: tuple[int, ...]) -> Case:
    inputs = {"a": floats(*left), "b": floats(*right)}
    return Case(name, "matmul", inputs, numpy="a @ b", torch="a @ b", jax="a @ b")


SMALL = replace(product("4x4 matmul", (4, 4), (4, 4)), numpy=("a @ b", "a.dot(b)"))
BATCHED = product("10,000 batched 4x4 matmul", (10_000, 4, 4), (10_000, 4, 4))
BY_VECTOR = product("100000x384 matrix by vector", (100_000, 384), (384,))
SQUARES = [product(f"matmul {n}", (n, n), (n, n)) for n in (256, 1024, 2048)]
BUILT_IN = [
    replace(case, name=f"{case.name}, no BLAS", environment={"MOONTENSOR_BLAS": "none"})
    for case in SQUARES
]

ROWS = [
    Row(SMALL.name, 2, [SMALL]),
    Row(BATCHED.name, 6, [BATCHED]),
    Row(BY_VECTOR.name, 0.95, [BY_VECTOR]),
    Row("matmul 256, 1024, 2048", 0.9, SQUARES),
    Row("matmul with no BLAS (not in the mean)", 0.6, BUILT_IN, in_mean=False),
]
