"""The figures of describe, for a whole tensor and for each of its columns, rows or channels."""

import numpy as np
from differential import BOOL, COMPLEX, REAL, Axis, call, cases, kind

FIGURES = """
local function figures(d)
    return { d.min or 0 / 0, d.max or 0 / 0, d.mean or 0 / 0, d.std or 0 / 0, d.nan, d.inf }
end
local found, rows = f(...), {}
for number, description in ipairs(found.nan and { found } or found) do
    rows[number] = figures(description)
end
return tn.tensor(rows):reshape(#rows, 6)
"""


def figures(values: np.ndarray) -> list[float]:
    values = (np.abs(values) if kind(values.dtype) == "c" else values).astype("float64")
    finite = values[np.isfinite(values)]
    moments = [finite.min(), finite.max(), finite.mean(), finite.std()] if finite.size else []
    return [*(moments or [np.nan] * 4), np.isnan(values).sum(), np.isinf(values).sum()]


@cases("describe", count=300)
def describe(g, name):
    x = g.array(BOOL + REAL + COMPLEX, g.shape(min_ndim=1, max_ndim=3), low=-100, high=100)
    if kind(x.dtype) in "iu" and (np.abs(x.astype("float64")) >= 2**53).any():
        return None  # such extremes come as strings
    kept = g.maybe(g.integer(0, x.ndim - 1))
    others = [Axis(axis) for axis in range(x.ndim) if axis != kept]
    if kept is None or not others:
        parts, axis = [x], None
    else:
        parts, axis = list(np.moveaxis(x, kept, 0)), others[0] if len(others) == 1 else others
    answer = np.array([figures(part) for part in parts], "float64").reshape(-1, 6)
    precision = "float32" if x.dtype == "complex64" else "float64"
    return (
        call(x, axis=axis)
        .via(FIGURES)
        .gives(answer, ulps=16, scale=100, precision=precision, signed_zeros=False)
    )
