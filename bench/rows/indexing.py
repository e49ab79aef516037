"""Indices, masks, and the functions that join, repeat and pad."""

import numpy as np
from harness import Case, Maker, Row, floats, integers

N = 10**6


def mask(*shape: int, share: float) -> Maker:
    return lambda rng: rng.random(shape) < share


def masked(share: float) -> Case:
    inputs = {"a": floats(N), "m": mask(N, share=share)}
    return Case(
        f"mask {share:.0%} of 1e6", "index", inputs, numpy=("a[m]", "a.compress(m)"), torch="a[m]"
    )


def distinct(rng: np.random.Generator) -> np.ndarray:
    return rng.permutation(N)


def plain(name: str, function: str, inputs: dict[str, Maker], code: str) -> Case:
    return Case(name, function, inputs, numpy=code)


SQUARE = {"a": floats(1000, 1000)}
INDICES = [
    plain(
        "take rows of 3",
        "take",
        {"a": floats(N // 10, 3), "i": integers(N // 4, below=N // 10)},
        "a.take(i, 0)",
    ),
    plain(
        "take rows of 384",
        "take",
        {"a": floats(5000, 384), "i": integers(2000, below=5000)},
        "a.take(i, 0)",
    ),
    plain(
        "take by uint8",
        "take",
        {"a": floats(256), "i": integers(N, below=256, dtype="uint8")},
        "a.take(i)",
    ),
    plain(
        "take_along_axis",
        "take_along",
        {**SQUARE, "i": integers(1000, 1000, below=1000)},
        "np.take_along_axis(a, i, 1)",
    ),
    plain("put 1e6", "put", {"a": floats(N), "i": distinct, "v": floats(N)}, "a[i] = v\na"),
    plain(
        "index_add_ 1e6",
        "index_add",
        {"i": integers(N, below=1000), "v": floats(N)},
        "a = np.zeros(1000, v.dtype)\nnp.add.at(a, i, v)\na",
    ),
]
MASKS = [
    *map(masked, (0.01, 0.5, 1)),
    plain(
        "mask of pixels",
        "index",
        {"a": floats(500, 500, 3), "m": mask(500, 500, share=0.5)},
        "a[m]",
    ),
    plain(
        "assign through a mask", "clear", {"a": floats(N), "m": mask(N, share=0.5)}, "a[m] = 0\na"
    ),
    plain("nonzero, one axis", "nonzero", {"m": mask(N, share=0.5)}, "np.nonzero(m)"),
    plain("nonzero, two axes", "nonzero", {"m": mask(1000, 1000, share=0.1)}, "np.nonzero(m)"),
]
JOINS = [
    plain("concat rows", "concat_rows", SQUARE, "np.concat([a, a])"),
    plain("concat columns", "concat_columns", SQUARE, "np.concat([a, a], 1)"),
    plain("stack last", "stack_last", SQUARE, "np.stack([a, a, a], -1)"),
    plain("tile", "tile", SQUARE, "np.tile(a, (2, 2))"),
    plain("repeat evenly", "repeat_evenly", SQUARE, "a.repeat(2, 1)"),
    plain(
        "repeat by counts",
        "repeat_counts",
        {"a": floats(N), "n": integers(N, below=4)},
        "a.repeat(n)",
    ),
    plain("roll", "roll", SQUARE, "np.roll(a, 7, 1)"),
    plain("tril", "tril", SQUARE, "np.tril(a)"),
    plain("pad", "pad", SQUARE, "np.pad(a, 3, 'reflect')"),
    plain("diff", "diff", SQUARE, "np.diff(a)"),
]

ROWS = [
    Row("indices", 0.8, INDICES),
    Row("masks", 1, MASKS),
    Row("joining, repeating and padding", 0.8, JOINS),
]
