"""Python values as Lua source. Arrays go beside it, as the raw bytes that their strides span."""

import ctypes
import math
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.lib.array_utils import byte_bounds


class Axis(int):
    """An axis or index as Python counts it. Lua receives it counted from 1."""


@dataclass
class Lua:
    """An expression that Lua evaluates, such as Lua("tn.newaxis")."""

    source: str


@dataclass
class Out:
    """An array that the call writes to."""

    array: np.ndarray


def one_based(indices: Any) -> Any:
    """Indices as Lua counts them. Negative ones are the same in both languages."""
    indices = np.asarray(indices)
    return np.asarray(indices + (indices >= 0).astype(indices.dtype))


def number_source(value: float) -> str:
    if math.isnan(value):
        return "0/0"
    if math.isinf(value):
        return "math.huge" if value > 0 else "-math.huge"
    # Lua 5.1 would merge the constants -0 and 0.
    return "-1/math.huge" if value == 0 and math.copysign(1, value) < 0 else repr(value)


def string_source(text: bytes) -> str:
    plain = range(ord("#"), ord("~"))
    escaped = (chr(c) if c == 32 or (c in plain and c != 92) else f"\\{c:03}" for c in text)
    return '"' + "".join(escaped) + '"'


class Encoder:
    """Encodes one call's arguments. The nth array is `xn` in the source."""

    def __init__(self) -> None:
        self.arrays: list[np.ndarray] = []
        self.definitions: list[str] = []
        self.data = bytearray()
        self.writes = False

    def source(self, value: Any) -> str:
        match value:
            case None:
                return "nil"
            case Lua():
                return value.source
            case Out():
                self.writes = True
                return self.array(value.array, "output")
            case np.ndarray():
                return self.array(value, "input")
            case np.dtype():
                return f'"{value.name}"'
            case np.generic():
                return self.source(value.item())
            case bool():
                return str(value).lower()
            case Axis():
                return str(value + 1 if value >= 0 else int(value))
            case int():
                return str(value)
            case float():
                return number_source(value)
            case str():
                return string_source(value.encode())
            case bytes():
                return string_source(value)
            case list() | tuple():
                return "{" + ", ".join(map(self.source, value)) + "}"
            case dict():
                return "{" + ", ".join(self.field(*item) for item in value.items()) + "}"
        raise TypeError(f"Lua has no form for {value!r}")

    def field(self, key: Any, value: Any) -> str:
        return f"[{self.source(key)}] = {self.source(value)}"

    def array(self, array: np.ndarray, role: str) -> str:
        if array.size == 0:
            span, offset, strides = b"", 0, None
        else:
            low, high = byte_bounds(array)
            span, offset = ctypes.string_at(low, high - low), array.ctypes.data - low
            strides = array.strides
        first = len(self.data) + 1
        self.data += span
        layout = {"dtype": array.dtype, "shape": array.shape, "strides": strides, "offset": offset}
        # Rebuilt from the copy, so that a report shows the argument as it was before any write.
        self.arrays.append(np.ndarray(array.shape, array.dtype, span, offset, strides))
        name = f"x{len(self.arrays)}"
        self.definitions.append(
            f"local {name} = {role}({first}, {len(self.data)}, {self.source(layout)})"
        )
        return name
