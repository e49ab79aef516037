"""Cases of the other families, on two threads against one."""

from harness import Case, Speedup
from rows import calls, fused, matmul, nn, random_numbers, sorting, strided, vectors

COMPUTE_BOUND = 1.7
# No slower, give or take the noise between two processes.
SMALL = 0.95


def speedups(family: str, target: float | None, *cases: Case) -> list[Speedup]:
    return [Speedup(family, case, target) for case in cases]


ROWS = [
    *speedups("vectors", COMPUTE_BOUND, *(vectors.unary(f, "1e7") for f in ("tanh", "log"))),
    *speedups("matmul", COMPUTE_BOUND, *matmul.SQUARES[1:], matmul.BUILT_IN[1]),
    *speedups("nn", COMPUTE_BOUND, nn.SOFTMAX),
    *speedups("sorting", COMPUTE_BOUND, sorting.SORT),
    *speedups("random_numbers", COMPUTE_BOUND, random_numbers.NORMAL),
    *speedups("calls", SMALL, calls.ADD),
    *speedups("matmul", SMALL, matmul.SMALL, matmul.BATCHED, matmul.SQUARES[0]),
    *speedups(
        "vectors",
        SMALL,
        *(vectors.add_into(size) for size in ("1e3", "1e5")),
        *(vectors.unary("exp", size) for size in ("1e3", "1e5")),
        *(vectors.reduction(f, size) for f in ("sum", "argmax") for size in ("1e3", "1e5")),
    ),
    # Memory sets the pace of the rest.
    *speedups("vectors", None, vectors.ADD, vectors.reduction("sum", "1e7")),
    *speedups("fused", None, fused.PRODUCTS, fused.NORMALISE),
    *speedups("strided", None, strided.TRANSPOSE, strided.TAKE),
    *speedups("matmul", None, matmul.BY_VECTOR),
]
