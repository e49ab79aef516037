"""What a family of rows is made of."""

import importlib
from collections.abc import Callable, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, field
from pathlib import Path
from typing import Protocol

from harness.data import Maker

BENCH = Path(__file__).resolve().parent.parent
OURS = "ours"
PEERS = ("numpy", "torch", "jax", "numexpr")

# One way to write the work in Python, or several, of which the fastest counts.
Spellings = str | tuple[str, ...]


class Processes(Protocol):
    """Takes measurements that need a process of their own."""

    def lua(self, function: str, *arguments: float, **environment: str) -> float | None:
        """Calls a function of the family's Lua file in a new process. None stands for nil."""

    def python(self, code: str) -> float:
        """Runs code in a new process, and returns the number that it prints."""


@dataclass(frozen=True)
class Case:
    """One piece of work that the harness repeats and times."""

    name: str
    function: str  # in the family's Lua file; takes the inputs in order
    inputs: Mapping[str, Maker]
    _: KW_ONLY
    numpy: Spellings = ()
    torch: Spellings = ()
    jax: Spellings = ()
    numexpr: Spellings = ()
    setup: Mapping[str, str] = field(default_factory=dict)  # untimed code, by peer
    operations: int = 1  # in one call; times are given per operation
    tolerance: float = 2e-5  # relative and absolute, for floats
    check: Callable[..., bool] | None = None  # judges results that cannot match a peer's
    environment: Mapping[str, str] = field(default_factory=dict)  # for our process

    def spellings(self, peer: str) -> tuple[str, ...]:
        code: Spellings = getattr(self, peer)
        return (code,) if isinstance(code, str) else code


@dataclass(frozen=True)
class SelfTimedCase:
    """Work that cannot be repeated in one process. Each timer returns one round's seconds."""

    name: str
    timers: Mapping[str, Callable[[Processes], float | None]]  # by "ours" or a peer's name


@dataclass(frozen=True)
class Row:
    """Cases whose geometric mean of (fastest peer's time / ours) should reach `target`."""

    name: str
    target: float
    cases: Sequence[Case | SelfTimedCase]
    in_mean: bool = True  # False for a variation on another row


@dataclass(frozen=True)
class Figure:
    """A plain measurement that should stay within `limit`. None means that it does not apply."""

    name: str
    limit: float
    unit: str
    measure: Callable[[Processes], float | None]


def families() -> list[str]:
    return sorted(path.stem for path in BENCH.glob("rows/*.py"))


def rows_of(family: str) -> Sequence[Row | Figure]:
    rows: Sequence[Row | Figure] = importlib.import_module(f"rows.{family}").ROWS
    return rows
