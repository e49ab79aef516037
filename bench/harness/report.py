"""The table that a run prints."""

import math
from collections.abc import Sequence
from statistics import geometric_mean
from typing import NamedTuple

from harness.measure import Contender, Times
from harness.model import OURS, Figure

NAME_WIDTH = 46
COLUMN_WIDTH = 10
LEGEND = """\
Ratios are a peer's time over ours, so above 1 we are ahead. `best` is the fastest peer, and `kept`
is the same when glibc is told to keep the peers' freed memory. A row is the geometric mean of its
cases, and its target applies to `best`."""


class Ratios(NamedTuple):
    numpy: float
    best: float
    kept_heap: float


def ratios_of(times: Times) -> Ratios:
    ours = times[Contender(OURS)]
    peers = {who: seconds for who, seconds in times.items() if who.name != OURS}
    return Ratios(
        numpy=times.get(Contender("numpy"), math.nan) / ours,
        best=min((s for who, s in peers.items() if not who.kept_heap), default=math.nan) / ours,
        kept_heap=min(peers.values(), default=math.nan) / ours,
    )


def mean_of(ratios: Sequence[Ratios]) -> Ratios:
    """Column by column, over the entries that have a value."""
    columns = ([x for x in column if not math.isnan(x)] for column in zip(*ratios, strict=True))
    return Ratios(*(geometric_mean(column) if column else math.nan for column in columns))


def format_time(seconds: float) -> str:
    if math.isnan(seconds):
        return "-"
    for unit, scale in (("ns", 1e9), ("us", 1e6), ("ms", 1e3)):
        if seconds * scale < 999.5:
            return f"{seconds * scale:#.3g}".rstrip(".") + f" {unit}"
    return f"{seconds:.2f} s"


class Table:
    def __init__(self, peers: Sequence[str]) -> None:
        self.contenders = [OURS, *peers]
        self.missed: list[str] = []

    def line(self, name: str, cells: Sequence[str] = ()) -> None:
        text = "".join(cell.rjust(COLUMN_WIDTH) for cell in cells)
        print(f"{name:{NAME_WIDTH}}{text}".rstrip(), flush=True)

    def header(self) -> None:
        print(f"\n{LEGEND}\n")
        self.line("", [*self.contenders, "vs numpy", "vs best", "vs kept", "target"])

    def ratio_line(self, name: str, times: Times, ratios: Ratios, target: float | None) -> None:
        cells = [
            format_time(times.get(Contender(who), math.nan)) if times else ""
            for who in self.contenders
        ]
        cells += ["-" if math.isnan(ratio) else f"{ratio:.2f}" for ratio in ratios]
        if target is not None:
            cells += [f"{target:g}", self.judge(name, ratios.best >= target)]
        self.line(name, cells)

    def figure(self, figure: Figure, value: float | None) -> None:
        if value is None:
            self.line(f"{figure.name}: does not apply")
            return
        met = self.judge(figure.name, value <= figure.limit)
        unit = figure.unit
        self.line(f"{figure.name}: {value:.1f} {unit}, at most {figure.limit:g} {unit}: {met}")

    def judge(self, name: str, met: bool) -> str:
        if not met:
            self.missed.append(name)
        return "met" if met else "MISSED"
