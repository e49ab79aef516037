"""What benchmarks usually leave out. Every case should reach 0.8 times NumPy's speed."""

import numpy as np
from harness import Case, Maker, Row, integers

FLOOR = 0.8
N = 10**5


def values(dtype: str, *shape: int) -> Maker:
    """Small and positive, so that every cast is exact enough and sums do not cancel."""

    def make(rng: np.random.Generator) -> np.ndarray:
        if dtype == "bool":
            return rng.random(shape) < 0.5
        return rng.uniform(*((1, 100) if "int" in dtype else (0.05, 0.6)), shape).astype(dtype)

    return make


def floats(*shape: int) -> Maker:
    return values("float32", *shape)


def row(label: str, numpy: str, lua: str, *makers: Maker) -> Row:
    """The tolerance is wide because NumPy's sums along an outer axis drift."""
    inputs = dict(zip("abc", makers, strict=False))
    case = Case(f"{label}: {numpy.splitlines()[0]}", lua, inputs, numpy=numpy, tolerance=1e-3)
    return Row(case.name, FLOOR, [case])


def rows(label: str, spellings: dict[str, str], *makers: Maker) -> list[Row]:
    """`spellings` gives our code by NumPy's."""
    return [row(label, numpy, lua, *makers) for numpy, lua in spellings.items()]


def along(axis: int, *functions: str, view: tuple[str, str] = ("a", "a")) -> dict[str, str]:
    """Reductions of a view, which is given in NumPy's spelling and ours."""
    return {
        f"{view[0]}.{f}({axis})": f"{view[1]}:{f}({axis + 1}{', from_0' * f.startswith('arg')})"
        for f in functions
    }


def cast(source: str, target: str) -> Row:
    return row(source, f"a.astype('{target}')", f"a:astype('{target}')", values(source, N))


def mixed(left: str, right: str) -> Row:
    return row(f"{left}, {right}", "a + b", "a + b", values(left, N), values(right, N))


def on_view(numpy: str, lua: str) -> dict[str, str]:
    """The two spellings of a view have `{}` in place of the tensor."""
    a, b = (numpy.replace("{}", name, 1) for name in "ab")
    ours_a, ours_b = (lua.replace("{}", name, 1) for name in "ab")
    return {
        f"{a}.copy()": f"{ours_a}:copy()",
        f"{a} + {b}": f"{ours_a} + {ours_b}",
        f"np.exp({a})": f"{ours_a}:exp()",
        f"{a}.sum()": f"{ours_a}:sum()",
        **along(0, "max", view=(a, ours_a)),
        **along(1, "sum", view=(a, ours_a)),
    }


BASICS = {
    "a + b": "a + b",
    "a * 2": "a * 2",
    "a < b": "a:lt(b)",
    "a.sum()": "a:sum()",
    "a.max()": "a:max()",
    "a.argmax()": "a:argmax(from_0)",
}
DTYPES = [
    each
    for dtype in ("float64", "int32", "uint8", "float16")
    for each in rows(
        dtype,
        {**BASICS, "a / b": "a / b", "np.sort(a)": "a:sort()"},
        *[values(dtype, N)] * 2,
    )
]
MIXED = [
    mixed("float32", "float64"),
    mixed("uint8", "float32"),
    mixed("int32", "float64"),
    mixed("float16", "float32"),
    mixed("uint8", "int32"),
    mixed("int32", "int64"),
    *(cast("float32", target) for target in ("uint8", "int32", "int64", "float64", "bool")),
    *(cast("float64", target) for target in ("uint8", "int32", "int64", "float16", "float32")),
    *(cast("int64", target) for target in ("uint8", "int32", "float32", "float64")),
    *(cast(source, "float32") for source in ("bool", "int32", "float16")),
]
VIEWS = rows(
    "1000x1000",
    {
        **on_view("{}.T", "{}.T"),
        "a.T + b": "a.T + b",
        "a.T * 2": "a.T * 2",
        "a.T.astype('float64', 'C')": "a.T:astype('float64')",
        **on_view("{}[:, ::2]", "{}[{ {}, every_2nd }]"),
        **on_view("{}[:, ::-1]", "{}[{ {}, reverse }]"),
        "a[1:, 1:] - a[:-1, :-1]": "a[{ { 2 }, { 2 } }] - a[{ { 1, -2 }, { 1, -2 } }]",
        "a[:, 5] + b[:, 7]": "a[{ {}, 6 }] + b[{ {}, 8 }]",
        "a * b[:, :1]": "a * b[{ {}, { 1, 1 } }]",
        "a[:, ::2] = b[:, 1::2]\na": "a[{ {}, every_2nd }] = b[{ {}, { 2, step = 2 } }]; a",
    },
    *[floats(1000, 1000)] * 2,
)
LAST_AXIS_OF_3 = rows(
    "100000x3",
    {
        "a - b[0]": "a - b[1]",
        "a * b[:, :1]": "a * b[{ {}, { 1, 1 } }]",
        "a[:, 0] + a[:, 1]": "a[{ {}, 1 }] + a[{ {}, 2 }]",
        "a[:, ::-1].copy()": "a:flip(2):copy()",
        "a.T.copy()": "a.T:copy()",
        "np.concat([a, b[:, :1]], 1)": "tn.concat({ a, b[{ {}, { 1, 1 } }] }, 2)",
        **along(0, "sum", "max", "argmax"),
        **along(1, "sum", "max", "argmax"),
    },
    *[floats(N, 3)] * 2,
)
ODD_SIZES = [
    *(
        each
        for size in (17, 1001, 100_003)
        for each in rows(
            f"{size} elements",
            {"a + b": "a + b", "np.exp(a)": "a:exp()", "a.sum()": "a:sum()"},
            *[floats(size)] * 2,
        )
    ),
    *rows("317x331", {"a.T.copy()": "a.T:copy()", "a + a[0]": "a + a[1]"}, floats(317, 331)),
    row("127x131", "a @ b.T", "a:matmul(b.T)", *[floats(127, 131)] * 2),
]
THREE_AXES = [
    *(
        each
        for axis in range(3)
        for each in rows("61x67x71", along(axis, "sum", "max", "argmax", "var"), floats(61, 67, 71))
    ),
    *rows(
        "61x67x71",
        {
            "a.sum((0, 2))": "a:sum({ 1, 3 })",
            "a.transpose(2, 0, 1).copy()": "a:permute_dims({ 3, 1, 2 }):copy()",
        },
        floats(61, 67, 71),
    ),
]
MASKS = rows(
    "1e5, half set",
    {
        "a[b]": "a[b]",
        "a[b] = 0\na": "a[b] = 0; a",
        "np.where(b, a, c)": "tn.where(b, a, c)",
        "np.nonzero(b)": "b:nonzero(from_0)",
        "np.count_nonzero(b)": "b:count_nonzero()",
    },
    floats(N),
    values("bool", N),
    floats(N),
)
GATHERS = [
    *(
        row(label, f"a.take(b, {axis})", f"a:take(b, {axis + 1}, from_0)", source, indices)
        for label, axis, source, indices in (
            ("uint8", 0, values("uint8", N), integers(N, below=N)),
            ("float64", 0, values("float64", N), integers(N, below=N)),
            ("100000x3", 0, floats(N, 3), integers(N, below=N)),
            ("1000x1000", 0, floats(1000, 1000), integers(500, below=1000)),
            ("1000x1000", 1, floats(1000, 1000), integers(500, below=1000)),
        )
    ),
    row(
        "1e5",
        "a[b] = c\na",
        "a:put_(b, c, from_0)",
        floats(N),
        lambda rng: rng.permutation(N),
        floats(N),
    ),
]

ROWS = [*DTYPES, *MIXED, *VIEWS, *LAST_AXIS_OF_3, *ODD_SIZES, *THREE_AXES, *MASKS, *GATHERS]
