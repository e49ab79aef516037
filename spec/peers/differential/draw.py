"""Random arguments."""

import math
import random
from collections.abc import Sequence
from typing import Any

import numpy as np

from .dtypes import STANDARD, float_info, kind
from .encode import Axis

Shape = tuple[int, ...]

# On both sides of the vector widths, and past a block of a cast buffer.
LONG_LENGTHS = (7, 8, 9, 15, 16, 17, 31, 33, 63, 64, 65, 100, 129, 257, 1025, 4099)
SPECIAL_VALUES = (math.nan, math.inf, -math.inf, 0.0, -0.0, 1.0, -1.0, 0.5, -2.5)


class Draw:
    """One case's source of randomness. `rng` is a NumPy generator, for anything not here."""

    def __init__(self, seed: str) -> None:
        self.random = random.Random(seed)
        self.rng = np.random.default_rng(self.random.getrandbits(64))

    def chance(self, probability: float = 0.5) -> bool:
        return self.random.random() < probability

    def integer(self, first: int, last: int) -> int:
        """Both ends are included."""
        return self.random.randint(first, last)

    def uniform(self, low: float, high: float) -> float:
        return self.random.uniform(low, high)

    def choice(self, items: Sequence[Any]) -> Any:
        return self.random.choice(items)

    def maybe(self, value: Any) -> Any:
        """`value` or None, which leaves an option out."""
        return value if self.chance() else None

    def dtype(self, dtypes: Any = STANDARD) -> np.dtype:
        """One of a tuple of dtypes. A single dtype stands for itself, here and below."""
        return np.dtype(self.choice(dtypes) if isinstance(dtypes, tuple | list) else dtypes)

    def shape(
        self, min_ndim: int = 0, max_ndim: int = 4, *, empty: bool = True, max_size: int = 6000
    ) -> Shape:
        """Short axes, often with one long one, and now and then an empty one."""
        ndim = self.integer(min_ndim, max_ndim)
        if ndim == 0 and self.chance():
            ndim = self.integer(0, max_ndim)
        lengths = [self.integer(1, 5) for _ in range(ndim)]
        if ndim > 0 and self.chance(0.35):
            lengths[self.choice([-1, self.integer(0, ndim - 1)])] = self.choice(LONG_LENGTHS)
        while math.prod(lengths) > max_size:
            lengths[lengths.index(max(lengths))] //= 2
        if ndim > 0 and empty and self.chance(0.07):
            lengths[self.integer(0, ndim - 1)] = 0
        return tuple(lengths)

    def broadcastable(self, shape: Shape) -> Shape:
        """A shape that broadcasts to `shape`, and is often the same."""
        if self.chance():
            return tuple(shape)
        kept = shape[self.integer(0, len(shape)) :] if self.chance() else shape
        return tuple(1 if self.chance(0.35) else length for length in kept)

    def shapes(self, count: int, **limits: Any) -> list[Shape]:
        """Shapes that broadcast together. `limits` are those of `shape`."""
        shape = self.shape(**limits)
        return [self.broadcastable(shape) for _ in range(count)]

    def axis(self, ndim: int) -> Axis:
        """Counted from either end."""
        return Axis(self.integer(-ndim, ndim - 1))

    def axes(self, ndim: int, count: int | None = None) -> tuple[Axis, ...]:
        """Distinct axes in any order: `count` of them, or at least one."""
        chosen = self.random.sample(range(ndim), self.integer(1, ndim) if count is None else count)
        return tuple(Axis(axis - ndim if self.chance(0.3) else axis) for axis in chosen)

    def any_axes(self, ndim: int) -> Axis | tuple[Axis, ...] | None:
        """What a reduction takes: None, an axis or several."""
        if ndim == 0 or self.chance(0.25):
            return None
        return self.axis(ndim) if self.chance(0.6) else self.axes(ndim)

    def array(
        self,
        dtypes: Any = STANDARD,
        shape: Shape | None = None,
        *,
        low: float | None = None,
        high: float | None = None,
        special: bool = True,
        writable: bool = False,
    ) -> np.ndarray:
        """Random elements in a random layout.

        `low` and `high` bound the ordinary elements. With `special`, some arrays also hold NaN,
        infinities and signed zeros, or (unless bounded) the ends of an integer's range.
        """
        dtype = self.dtype(dtypes)
        shape = self.shape() if shape is None else tuple(shape)
        stored = shape
        if not writable and self.chance(0.08):
            stored = tuple(1 if self.chance() else length for length in shape)
        array = self.strided(self.elements(dtype, stored, low, high, special))
        return array if stored == shape else np.broadcast_to(array, shape)

    def arrays(self, count: int, dtypes: Any = STANDARD, **settings: Any) -> list[np.ndarray]:
        """Arrays that broadcast together, half the time of one dtype. `settings` are `array`'s."""
        dtypes = self.dtype(dtypes) if self.chance() else dtypes
        return [self.array(dtypes, shape, **settings) for shape in self.shapes(count)]

    def strided(self, array: Any) -> np.ndarray:
        """A writable copy: contiguous, or with axes permuted, reversed or stepped through."""
        array = np.asarray(array)
        if array.ndim == 0 or self.chance(0.45):
            return array.copy(order="C")
        order = list(range(array.ndim))
        if self.chance():
            self.random.shuffle(order)
        steps = [self.choice((1, 1, 1, -1, 2, -2)) for _ in order]
        lengths = [array.shape[axis] for axis in order]
        room = [n * abs(step) + self.integer(0, 1) for n, step in zip(lengths, steps, strict=True)]
        # Stray bytes between the elements expose a kernel that ignores a stride.
        filler = np.full(math.prod(room) * array.itemsize, 0x55, "uint8")
        stepped = filler.view(array.dtype).reshape(room)[tuple(slice(None, None, s) for s in steps)]
        view = stepped[tuple(slice(n) for n in lengths)].transpose(np.argsort(order))
        view[...] = array
        return view

    def elements(
        self, dtype: np.dtype, shape: Shape, low: float | None, high: float | None, special: bool
    ) -> np.ndarray:
        match kind(dtype):
            case "b":
                return np.asarray(self.rng.random(shape) < self.choice((0.5, 0.5, 0.03, 0.97)))
            case "i" | "u":
                return self.integers(dtype, shape, low, high, special)
            case "f":
                return self.floats(dtype, shape, low, high, special)
        result = np.empty(shape, dtype)
        result.real = self.floats(result.real.dtype, shape, low, high, special)
        result.imag = self.floats(result.real.dtype, shape, low, high, special)
        return result

    def integers(
        self, dtype: np.dtype, shape: Shape, low: float | None, high: float | None, special: bool
    ) -> np.ndarray:
        info = np.iinfo(dtype)
        if special and low is None and high is None and self.chance(0.3):
            values = self.rng.integers(info.min, info.max, shape, dtype, endpoint=True)
            return self.sprinkle(np.asarray(values), (info.min, info.max, 0, 1))
        reach = self.choice((3, 10, 100))
        first, last = bounds(low, high, reach)
        first, last = max(math.ceil(first), info.min), min(math.floor(last), info.max)
        return np.asarray(self.rng.integers(first, last, shape, dtype, endpoint=True))

    def floats(
        self, dtype: np.dtype, shape: Shape, low: float | None, high: float | None, special: bool
    ) -> np.ndarray:
        first, last = bounds(low, high, self.choice((1, 4, 10, 100)))
        values = np.asarray(self.rng.uniform(first, last, shape))
        if self.chance(0.2):
            # Ties, and exact halves.
            values = np.asarray(np.clip(np.round(values * 2) / 2, first, last))
        if special and self.chance(0.35):
            values = self.sprinkle(values, self.random.sample(SPECIAL_VALUES, self.integer(1, 9)))
        return values.astype(dtype)

    def extremes(self, dtypes: Any, shape: Shape | None = None) -> np.ndarray:
        """Real floats from their dtype's whole range, subnormal and special ones included."""
        dtype = self.dtype(dtypes)
        shape = self.shape() if shape is None else shape
        info = float_info(dtype)
        ends = float(info.smallest_subnormal), float(info.max)
        magnitudes = np.exp2(self.rng.uniform(math.log2(ends[0]), math.log2(ends[1]), shape))
        values = np.asarray(magnitudes * self.rng.choice((-1, 1), shape))
        return self.strided(self.sprinkle(values, SPECIAL_VALUES + ends).astype(dtype))

    def sprinkle(self, array: np.ndarray, values: Sequence[Any]) -> np.ndarray:
        """Overwrites a few of the elements, or many, with some of `values`."""
        chosen = self.rng.random(array.shape) < self.choice((0.3, 1.5 / max(array.size, 2)))
        array[chosen] = self.rng.choice(np.array(values, array.dtype), int(np.sum(chosen)))
        return array


def bounds(low: float | None, high: float | None, reach: float) -> tuple[float, float]:
    if low is None:
        low = -reach if high is None else min(high, 0) - reach
    return low, max(low, 0) + reach if high is None else high
