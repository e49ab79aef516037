"""Work that does not walk memory in one straight line."""

from harness import Case, Row, floats, integers, output

SIDE = 2048


def sum_over(axis: int, function: str) -> Case:
    code = f"a.sum({axis})"
    return Case(
        f"sum over axis {axis + 1}",
        function,
        {"a": floats(SIDE, SIDE)},
        numpy=code,
        torch=code,
        jax=code,
    )


ADD_ROW = Case(
    "add a row",
    "add_into",
    {"a": floats(SIDE, SIDE), "row": floats(SIDE), "out": output(SIDE, SIDE)},
    numpy="np.add(a, row, out)",
    torch="torch.add(a, row, out=out)",
    jax="a + row",
    numexpr="ne.evaluate('a + row', out=out)",
)
TRANSPOSE = Case(
    "2048x2048: transposed copy",
    "transpose",
    {"a": floats(SIDE, SIDE)},
    numpy="a.T.copy()",
    torch="a.T.contiguous()",
    jax="a.T",
)
TAKE = Case(
    "take 1e6 at random",
    "take",
    {"a": floats(10**6), "indices": integers(10**6, below=10**6)},
    numpy=("a.take(indices)", "a[indices]"),
    torch=("a.take(indices)", "a.index_select(0, indices)"),
    jax="a[indices]",
)

ROWS = [
    Row(
        "2048x2048: sum over each axis, add a row",
        1,
        [sum_over(0, "sum_columns"), sum_over(1, "sum_rows"), ADD_ROW],
    ),
    Row(TRANSPOSE.name, 0.9, [TRANSPOSE]),
    Row(TAKE.name, 0.9, [TAKE]),
]
