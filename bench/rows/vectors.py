"""Elementwise functions, casts and whole reductions of one-axis tensors."""

from harness import Case, Maker, Row, floats, integers, normals, output

SIZES = {"1e3": 10**3, "1e5": 10**5, "1e7": 10**7}


def add_into(size: str) -> Case:
    n = SIZES[size]
    return Case(
        f"add into out {size}",
        "add_into",
        {"a": floats(n), "b": floats(n), "out": output(n)},
        numpy="np.add(a, b, out)",
        torch="torch.add(a, b, out=out)",
        jax="a + b",
        numexpr="ne.evaluate('a + b', out=out)",
    )


def unary(function: str, size: str) -> Case:
    n = SIZES[size]
    return Case(
        f"{function} {size}",
        function,
        {"a": floats(n, low=0.01, high=100) if function == "log" else normals(n), "out": output(n)},
        numpy=f"np.{function}(a, out)",
        torch=f"torch.{function}(a, out=out)",
        jax=f"jnp.{function}(a)",
        numexpr=f"ne.evaluate('{function}(a)', out=out)",
    )


def reduction(function: str, size: str) -> Case:
    method = f"a.{function}()"
    ufunc = {"sum": ("np.add.reduce(a)",), "max": ("np.maximum.reduce(a)",)}.get(function, ())
    return Case(
        f"{function} {size}",
        function,
        {"a": (floats if function == "sum" else normals)(SIZES[size])},
        numpy=(method, *ufunc),
        torch=method,
        jax=method,
    )


def cast(name: str, dtype: str, source: Maker) -> Case:
    return Case(
        f"{name} 1e7",
        f"to_{dtype}",
        {"a": source},
        numpy=f"a.astype(np.{dtype})",
        torch=f"a.to(torch.{dtype})",
        jax=f"a.astype(jnp.{dtype})",
        # From float64, PyTorch rounds to float32 on the way to float16.
        tolerance=1e-3,
    )


ADD = Case(
    "1e7: a + b, allocating",
    "add",
    {"a": floats(10**7), "b": floats(10**7)},
    numpy="a + b",
    torch="a + b",
    jax="a + b",
    numexpr="ne.evaluate('a + b')",
)
LARGE = ("1e5", "1e7")
REDUCTIONS = ("sum", "max", "argmax")

ROWS = [
    Row(
        "1e3: add into out, sum, max",
        3,
        [add_into("1e3"), reduction("sum", "1e3"), reduction("max", "1e3")],
    ),
    Row(
        "1e3: exp, tanh, argmax",
        1.5,
        [unary("exp", "1e3"), unary("tanh", "1e3"), reduction("argmax", "1e3")],
    ),
    Row("1e5: sum, max, argmax", 1.4, [reduction(function, "1e5") for function in REDUCTIONS]),
    Row("1e5 and 1e7: exp", 1.1, [unary("exp", size) for size in LARGE]),
    Row(
        "1e5 and 1e7: add into out, tanh, log",
        0.95,
        [*map(add_into, LARGE), *(unary(f, size) for f in ("tanh", "log") for size in LARGE)],
    ),
    Row(ADD.name, 1.1, [ADD]),
    Row("1e7: sum, max, argmax", 1.05, [reduction(function, "1e7") for function in REDUCTIONS]),
    Row(
        "1e7: cast to float16, cast from uint8",
        0.95,
        [
            cast("cast to float16", "float16", normals(10**7)),
            cast("cast from uint8", "float32", integers(10**7, below=256, dtype="uint8")),
        ],
    ),
]
