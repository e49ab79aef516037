"""Windows, indices, statistics that skip NaN, and curves."""

import numpy as np
from harness import Case, Maker, Row, floats, integers, normals

MILLION = 10**6
WINDOWS = "np.lib.stride_tricks.sliding_window_view"


def with_gaps(*shape: int) -> Maker:
    """Normal float32, of which one in twenty is NaN."""
    return lambda rng: np.where(rng.random(shape) < 0.05, np.nan, normals(*shape)(rng))


def with_repeats(*shape: int) -> Maker:
    """Rows that are drawn at random from as many distinct ones."""
    return lambda rng: rng.choice(floats(*shape)(rng), shape[0])


def rising(count: int) -> Maker:
    return lambda rng: np.cumsum(rng.uniform(0.5, 2, count)) / count


def doubles(*shape: int) -> Maker:
    return lambda rng: rng.uniform(0.5, 2, shape)


def row(label: str, function: str, code: str, **inputs: Maker) -> Row:
    return Row(label, 1, [Case(label, function, inputs, numpy=code, tolerance=1e-4)])


ROWS = [
    row("sliding_window of 1e3", "windows", f"{WINDOWS}(a, 20)", a=floats(1000)),
    row("rolling mean 1e6 by 20", "rolling", f"{WINDOWS}(a, 20).mean(-1)", a=floats(MILLION)),
    row("hanning 1e3", "hanning", "np.hanning(len(a))", a=floats(1000)),
    row("hanning 1e6", "hanning", "np.hanning(len(a))", a=floats(MILLION)),
    row("logspace 1e3", "logspace", "np.logspace(0, 3, len(a))", a=floats(1000)),
    row("logspace 1e6", "logspace", "np.logspace(0, 3, len(a))", a=floats(MILLION)),
    row("argwhere (1e3, 1e3)", "argwhere", "np.argwhere(a > 1)", a=normals(1000, 1000)),
    row(
        "unravel_index 1e6",
        "unravel",
        "np.unravel_index(a, (100, 100, 100))",
        a=integers(MILLION, below=MILLION),
    ),
    row(
        "lexsort 1e6 by two keys",
        "lexsort",
        "np.lexsort((a, b))",
        a=normals(MILLION),
        b=integers(MILLION, below=100),
    ),
    row("unique rows (1e5, 3)", "rows", "np.unique(a, axis=0)", a=integers(10**5, 3, below=30)),
    row("unique rows (1e3, 300)", "rows", "np.unique(a, axis=0)", a=with_repeats(1000, 300)),
    row("nanargmin 1e6", "nanargmin", "np.nanargmin(a)", a=with_gaps(MILLION)),
    row("nanargmax (1e3, 1e3)", "nanargmax", "np.nanargmax(a, 1)", a=with_gaps(1000, 1000)),
    row("nanmedian 1e6", "nanmedian", "np.nanmedian(a)", a=with_gaps(MILLION)),
    row("nanmedian (1e5, 10)", "column_medians", "np.nanmedian(a, 0)", a=with_gaps(10**5, 10)),
    row(
        "nanquantile 1e6",
        "nanquantile",
        "np.nanquantile(a, [0.1, 0.5, 0.9]).astype(a.dtype)",
        a=with_gaps(MILLION),
    ),
    row(
        "logsumexp (1e3, 1e3)",
        "logsumexp",
        "m = a.max(1, keepdims=True)\nnp.log(np.exp(a - m).sum(1)) + m[:, 0]",
        a=normals(1000, 1000),
    ),
    row("polyfit 100, cubic", "polyfit", "np.polyfit(a, b, 3)", a=rising(100), b=doubles(100)),
    row("polyfit 1e5, cubic", "polyfit", "np.polyfit(a, b, 3)", a=rising(10**5), b=doubles(10**5)),
    row("polyval 100", "polyval", "np.polyval(a, b)", a=doubles(6), b=doubles(100)),
    row("polyval 1e6", "polyval", "np.polyval(a, b)", a=doubles(6), b=doubles(MILLION)),
    row("gradient 100", "gradient", "np.gradient(a)", a=doubles(100)),
    row("gradient (1e3, 1e3)", "gradient", "np.gradient(a)", a=floats(1000, 1000)),
    row(
        "gradient 1e6, uneven",
        "gradient",
        "np.gradient(a, b)",
        a=rising(MILLION),
        b=rising(MILLION),
    ),
    row("trapezoid 100", "trapezoid", "np.trapezoid(a, b)", a=doubles(100), b=rising(100)),
    row("trapezoid 1e6", "trapezoid", "np.trapezoid(a, b)", a=doubles(MILLION), b=rising(MILLION)),
]
