"""Inputs for cases, and the files through which arrays pass between processes."""

import tempfile
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np

Array = Any
# Inputs are made when their case runs, so that listing the rows costs nothing.
Maker = Callable[[np.random.Generator], Array]


def floats(*shape: int, low: float = 0.5, high: float = 2.0) -> Maker:
    """Uniform float32. The default range is positive, so that sums do not cancel."""
    return lambda rng: rng.uniform(low, high, shape).astype(np.float32)


def normals(*shape: int) -> Maker:
    """Standard normal float32."""
    return lambda rng: rng.standard_normal(shape, np.float32)


def integers(*shape: int, below: int, dtype: str = "int64") -> Maker:
    """Uniform whole numbers from 0."""
    return lambda rng: rng.integers(0, below, shape, dtype)


def output(*shape: int) -> Maker:
    """A float32 destination, full of NaN so that an unwritten element fails the check."""
    return lambda rng: np.full(shape, np.nan, np.float32)


@cache
def scratch() -> tempfile.TemporaryDirectory[str]:
    """A folder for the files that rows write, which lasts as long as the run."""
    return tempfile.TemporaryDirectory()


def save(array: Array, path: Path) -> str:
    """Writes the elements in C order, and returns the `dtype:shape:path` that `load` takes."""
    array.tofile(path)
    return f"{array.dtype.name}:{','.join(map(str, array.shape))}:{path}"


def load(description: str) -> Array:
    """Reads what `save` or the Lua worker described. `number:VALUE` is a Lua number.

    `path::PATH` stands for a file's name, and `bytes::PATH` for its contents.
    """
    dtype, rest = description.split(":", 1)
    if dtype == "number":
        return float(rest)
    shape, path = rest.split(":", 1)
    if dtype in ("path", "bytes"):
        return path if dtype == "path" else Path(path).read_bytes()
    return np.fromfile(path, dtype).reshape([int(length) for length in shape.split(",") if length])
