"""Elementwise functions beyond the headline ones, over other dtypes, each against NumPy alone."""

import numpy as np
from harness import Case, Maker, Row

SIZE = 10**5
SPELLINGS = {"eq": "np.equal(a, b)", "rsqrt": "1 / np.sqrt(a)", "lerp": "a + c * (b - a)"}


def values(dtype: str) -> Maker:
    """Floats inside every function's domain but acosh's, and integers that are not zero."""

    def make(rng: np.random.Generator) -> np.ndarray:
        if dtype == "bool":
            return rng.random(SIZE) < 0.5
        if "int" in dtype:
            return rng.integers(1, 100, SIZE, dtype)
        parts = rng.uniform(0.05, 0.95, (2, SIZE))
        return (parts[0] + 1j * parts[1] if "complex" in dtype else parts[0]).astype(dtype)

    return make


def case(function: str, *dtypes: str) -> Case:
    inputs = {name: values(dtype) for name, dtype in zip("abc", dtypes, strict=False)}
    return Case(
        f"{function} {' '.join(dict.fromkeys(dtypes))}",
        function,
        inputs,
        numpy=SPELLINGS.get(function, f"np.{function}({', '.join(inputs)})"),
        tolerance=2e-3 if "float16" in dtypes else 1e-5,
    )


def row(name: str, inputs: int, functions: str, dtypes: str, target: float = 0.8) -> Row:
    cases = [case(f, *[dtype] * inputs) for f in functions.split() for dtype in dtypes.split()]
    return Row(f"1e5: {name}", target, cases)


FLOATS = "float32 float64"
ROWS = [
    row("arithmetic", 2, "add multiply maximum less", "uint8 int32 int64 float16 float64"),
    row("division", 2, "divide floor_divide remainder pow", f"uint8 int32 int64 {FLOATS}"),
    row("bits", 2, "bitwise_and bitwise_right_shift logical_and", "uint8 int32"),
    row("roots and rounding", 1, "sqrt round sign isnan", FLOATS),
    row("exponentials", 1, "exp exp2 expm1 log log2 log10 log1p cbrt", FLOATS),
    row("circular functions", 1, "sin cos tan asin acos atan", FLOATS),
    row("hyperbolic functions", 1, "sinh cosh tanh asinh atanh", FLOATS),
    row("functions of two floats", 2, "atan2 hypot logaddexp", FLOATS),
    row("rsqrt and angles", 1, "rsqrt deg2rad rad2deg", FLOATS, 0.95),
    row("fmod", 2, "fmod", FLOATS, 0.95),
    row("fmin and fmax", 2, "fmin fmax", FLOATS, 0.95),
    row("lerp", 3, "lerp", FLOATS, 0.95),
    row("complex arithmetic", 2, "multiply divide eq", "complex64 complex128"),
    row("complex functions", 1, "abs sqrt exp log", "complex64 complex128"),
    Row(
        "1e5: choosing and mixed dtypes",
        0.8,
        [
            case("where", "bool", "float32", "float32"),
            case("clip", "float32", "float32", "float32"),
            case("add", "uint8", "float32"),
            case("less", "int64", "uint64"),
        ],
    ),
]
