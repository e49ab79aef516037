"""Small integers with a Lua number or table, whose results are checked for wrapping around."""

from harness import Case, Maker, Row


def values(dtype: str, *shape: int) -> Maker:
    return lambda rng: rng.integers(5, 15, shape).astype(dtype)


def cases(label: str, maker: Maker, spellings: dict[str, str]) -> list[Case]:
    """`spellings` gives the function in checked.lua by NumPy's code."""
    return [
        Case(
            f"{label}: {numpy.splitlines()[0]}",
            function,
            {"a": maker},
            numpy=numpy,
            setup={"numpy": "shift = np.array([1, 2, 3], a.dtype)"},
        )
        for numpy, function in spellings.items()
    ]


ARITHMETIC = {"a + 1": "add", "a - 5": "subtract", "a * 3": "multiply", "a**2": "square"}
IN_PLACE = {"a += 1; a -= 1\na": "add_and_subtract"}
SIGNED_IN_PLACE = {"a *= -1; a *= -1\na": "negate_twice"}


def row(name: str, size: int) -> Row:
    return Row(
        f"{name}: checked integer arithmetic",
        0.7,
        [
            *cases(f"{name} uint8", values("uint8", size), ARITHMETIC | IN_PLACE),
            *cases(f"{name} int16", values("int16", size), ARITHMETIC | IN_PLACE | SIGNED_IN_PLACE),
            *cases(f"{name} uint32", values("uint32", size), {"a - 5": "subtract"}),
            *cases(f"{name} uint64", values("uint64", size), {"a - 5": "subtract"}),
        ],
    )


ROWS = [
    row("100", 100),
    row("1e5", 10**5),
    row("1e7", 10**7),
    Row(
        "1080p: checked arithmetic with a table",
        0.7,
        cases("1080p uint8", values("uint8", 1080, 1920, 3), {"a - shift": "shift"}),
    ),
]
