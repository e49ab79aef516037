"""Small vectors and matrices, as in geometry and filters. None is in the overall mean."""

from harness import Case, Row, floats


def cross(name: str, *shape: int) -> Case:
    inputs = {"a": floats(*shape), "b": floats(*shape)}
    return Case(f"cross of {name}", "cross", inputs, numpy="np.linalg.cross(a, b)", tolerance=1e-4)


VECTORS = [
    cross("3", 3),
    Case("vector_norm of 3", "norm", {"a": floats(3)}, numpy="np.linalg.norm(a)"),
    Case("dot of 3", "dot", {"a": floats(3), "b": floats(3)}, numpy="a.dot(b)"),
]
BATCHES = [
    cross("1000x3", 1000, 3),
    Case("norms of 1000x3", "norms", {"a": floats(1000, 3)}, numpy="np.linalg.norm(a, axis=-1)"),
]
MATRIX = {"a": floats(4, 4)}
MATRICES = [
    Case("4x4 by its transpose", "gram", MATRIX, numpy="a @ a.T"),
    Case("4x4 plus its transpose", "symmetric", MATRIX, numpy="a + a.T"),
    Case("4x4 less its first row", "centre", MATRIX, numpy="a - a[0]"),
    Case("part of a column, doubled", "column", MATRIX, numpy="a[1:4, 1] * 2"),
]

ROWS = [
    Row("Vectors of 3: cross, norm, dot", 3, VECTORS, in_mean=False),
    Row("1000 vectors of 3: cross, norms", 3, BATCHES, in_mean=False),
    Row("Matrices of 4x4, with views", 1.5, MATRICES, in_mean=False),
]
