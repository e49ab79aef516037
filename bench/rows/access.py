"""Reading and writing single elements. The other peers take microseconds for one."""

from harness import Case, Figure, Row, floats

SIDE = 128
EACH_ELEMENT = f"""
for i in range({SIDE}):
    for j in range({SIDE}):
        """

GET = Case(
    "get",
    "get",
    {"a": floats(SIDE, SIDE)},
    numpy=tuple(
        f"total = 0.0{EACH_ELEMENT}total += {element}\ntotal"
        for element in ("a.item(i, j)", "a[i, j]")
    ),
    operations=SIDE * SIDE,
)
SET = Case(
    "set",
    "set",
    {"a": floats(SIDE, SIDE)},
    numpy=f"{EACH_ELEMENT}a[i, j] = j\na",
    operations=SIDE * SIDE,
)

ROWS = [
    Row("get and set on two axes, in a loop", 15, [GET, SET]),
    Figure("get against a raw FFI pointer", 3, "times", lambda run: run.lua("get_slowdown", SIDE)),
    Figure("set against a raw FFI pointer", 3, "times", lambda run: run.lua("set_slowdown", SIDE)),
]
