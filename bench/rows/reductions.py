"""Reductions of other dtypes and along awkward axes, variances and running sums."""

from harness import Case, Maker, Row, floats, integers

MILLION = 10**6
TORCH_NAMES = {"max": "amax", "cumulative_sum": "cumsum", "nanmax": ""}


def reduction(name: str, label: str, source: Maker, axis: int | None = None) -> Case:
    arguments = "a" if axis is None else f"a, axis={axis}"
    torch_name = TORCH_NAMES.get(name, name)
    correction = ", correction=0" if name == "var" else ""
    return Case(
        f"{name} of {label}" + ("" if axis is None else f", axis {axis + 1}"),
        name if axis is None else f"{name}_{axis + 1}",
        {"a": source},
        numpy=f"np.{name}({arguments})",
        torch=f"torch.{torch_name}({arguments}{correction})" if torch_name else (),
        # NumPy adds along an outer axis one row after another, and drifts.
        tolerance=1e-3,
    )


def running_extreme(extreme: str, dtype: str, axis: int) -> Case:
    """Of random walks, which often set a new record."""
    return Case(
        f"cumulative_{extreme} of (1000, 1000) {dtype}, axis {axis + 1}",
        f"cumulative_{extreme}_{axis + 1}",
        {"a": lambda rng: rng.normal(0, 10, (1000, 1000)).cumsum(axis).astype(dtype)},
        numpy=f"np.{extreme}imum.accumulate(a, {axis})",
    )


def masks(share: float) -> Maker:
    return lambda rng: rng.random(MILLION) < share


SHAPES = {"(3e5, 3)": (300000, 3), "(100, 100, 100)": (100, 100, 100), "(3e4, 32)": (30000, 32)}
AWKWARD = [
    reduction(name, label, floats(*shape), axis)
    for name in ("sum", "max", "argmax")
    for label, shape in SHAPES.items()
    for axis in ((0, 1) if len(shape) == 2 else (1,))
]
DTYPES = [
    reduction(name, f"1e6 {dtype}", integers(MILLION, below=100, dtype=dtype))
    for name in ("sum", "max", "argmax")
    for dtype in ("uint8", "int32", "int64")
]
TRUTHS = [
    reduction("any", "1e6 bool", masks(0)),
    reduction("count_nonzero", "1e6 bool", masks(0.5)),
]
MOMENTS = [
    *(reduction(name, "1e6", floats(MILLION)) for name in ("var", "nanmean", "nanmax")),
    *(reduction("var", "(1000, 1000)", floats(1000, 1000), axis) for axis in (0, 1)),
]
RUNNING = [reduction("cumulative_sum", "(1000, 1000)", floats(1000, 1000), k) for k in (0, 1)]
RUNNING_EXTREMES = [
    running_extreme(extreme, dtype, axis)
    for extreme, dtype in (("max", "float32"), ("min", "float64"), ("max", "int32"))
    for axis in (0, 1)
]

ROWS = [
    Row("sum, max, argmax along short and middle axes", 0.8, AWKWARD),
    Row("reductions of integers and bools", 0.8, DTYPES + TRUTHS),
    Row("var, nanmean, nanmax", 0.8, MOMENTS),
    Row("cumulative_sum", 0.8, RUNNING),
    Row("cumulative_max, cumulative_min", 0.95, RUNNING_EXTREMES),
]
