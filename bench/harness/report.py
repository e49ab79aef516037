"""The tables that a run prints, and their copy in Markdown."""

import math
import re
import textwrap
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from statistics import geometric_mean
from typing import NamedTuple

from harness.measure import Contender, Times
from harness.model import OURS, PEERS
from harness.workers import BenchError

NAME_WIDTH = 46
COLUMN_WIDTH = 10


class Ratios(NamedTuple):
    numpy: float
    best: float
    kept_heap: float


def ratios_of(times: Times) -> Ratios:
    ours = times[Contender(OURS)]
    peers = {who: seconds for who, seconds in times.items() if who.name in PEERS}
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


def format_ratio(ratio: float) -> str:
    return "-" if math.isnan(ratio) else f"{ratio:.{2 if ratio < 99.5 else 0}f}"


class Report:
    def __init__(self) -> None:
        self.markdown: list[str] = []
        self.widths: list[int] = []
        self.missed: list[str] = []
        self.failures = 0

    def heading(self, title: str) -> None:
        print(f"\n== {title} ==")
        self.markdown += ["", f"## {title}"]

    def paragraph(self, text: str) -> None:
        print(textwrap.fill(text, 100), flush=True)
        self.markdown += ["", textwrap.fill(text, 100)]

    def table(self, columns: Sequence[str]) -> None:
        self.widths = [max(COLUMN_WIDTH, len(column) + 1) for column in columns]
        print()
        self.markdown.append("")
        self.line("", columns)
        self.markdown.append("|---" + "|--:" * len(columns) + "|")

    def line(self, name: str, cells: Sequence[str], is_part: bool = False) -> None:
        """A part is indented under the line that sums it up."""
        text = "".join(
            f" {cell}".rjust(width) for cell, width in zip(cells, self.widths, strict=False)
        )
        print(f"{'    ' * is_part + name:{NAME_WIDTH}}{text}".rstrip(), flush=True)
        label = "&emsp;" * is_part + re.sub(r"[*_|<\[]", r"\\\g<0>", name)
        blanks = [""] * (len(self.widths) - len(cells))
        self.markdown.append(f"| {' | '.join([label, *cells, *blanks])} |")

    def verdict(self, name: str, goal: float, met: bool) -> list[str]:
        """The last two cells of a line."""
        if not met:
            self.missed.append(name)
        return [f"{goal:g}", "met" if met else "MISSED"]

    @contextmanager
    def attempt(self, name: str) -> Iterator[None]:
        """Reports a contender's failure, and lets the run go on."""
        try:
            yield
        except BenchError as error:
            self.failures += 1
            self.line(f"{name}: FAILED: {error}", [])
