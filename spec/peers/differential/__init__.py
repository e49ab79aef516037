"""What a case file needs. See spec/peers/README.md."""

from .case import Case, call, cases
from .draw import Draw
from .dtypes import (
    ALL,
    BFLOAT16,
    BOOL,
    COMPLEX,
    FLOAT,
    FLOAT8,
    INEXACT,
    INTEGER,
    NUMERIC,
    REAL,
    SIGNED,
    STANDARD,
    UNSIGNED,
    from_torch,
    kind,
    to_torch,
)
from .encode import Axis, Lua, Out, one_based
from .gradient import gradient

__all__ = [
    "ALL",
    "BFLOAT16",
    "BOOL",
    "COMPLEX",
    "FLOAT",
    "FLOAT8",
    "INEXACT",
    "INTEGER",
    "NUMERIC",
    "REAL",
    "SIGNED",
    "STANDARD",
    "UNSIGNED",
    "Axis",
    "Case",
    "Draw",
    "Lua",
    "Out",
    "call",
    "cases",
    "from_torch",
    "gradient",
    "kind",
    "one_based",
    "to_torch",
]
