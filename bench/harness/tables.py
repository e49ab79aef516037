"""Measures the entries of each kind of table, and writes its lines."""

import math
from contextlib import closing
from dataclasses import dataclass, field, replace
from typing import TypeVar

from harness.measure import Contender, Settings, Times, measure, measure_threads
from harness.model import FREED, MODEL_PEERS, OURS, Figure, Growth, Row, Speedup
from harness.report import Ratios, Report, format_ratio, format_time, mean_of, ratios_of
from harness.selection import Chosen
from harness.workers import FreshProcesses, Pool, threads_limited

OVERALL_TARGET = 1.7
# The sweep has many cases, all of them quick.
SWEEP_ROUND_SECONDS = 0.007
GROWTH_SIZES = (10**7, 10**8)
TITLES = {
    "targets": "Against the fastest peer",
    "jobs": "Whole jobs",
    "sweep": "Other dtypes, strides and shapes",
    "threads": "Two threads against one",
    "growth": "From 1e7 to 1e8 elements",
    "others": "Other functions",
    "models": "Models, pictures and ONNX Runtime",
}
LEGEND = (
    "Ratios are a peer's time over ours, so above 1 we are ahead. `best` is the fastest peer, and "
    "`kept` is the same when glibc is told to keep the peers' freed memory. A row is the geometric "
    "mean of its cases, and its target applies to `best`."
)
SWEEP_LEGEND = (
    "NumPy reuses a result's memory as soon as it is dropped, while ours waits for the collector. "
    "`freed` is our time when the script calls `free` on each result. The target applies without."
)

# These two rows measure no work on tensors as a whole, and our lead in them flatters the mean.
NOT_BULK = ("Loading the module", "get and set on two axes, in a loop")

Kind = TypeVar("Kind")


def of_kind(chosen: Chosen, kind: type[Kind]) -> list[tuple[str, Kind]]:
    return [(family, entry) for family, entry in chosen if isinstance(entry, kind)]


@dataclass(frozen=True)
class Run:
    pool: Pool
    settings: Settings
    report: Report
    is_whole: bool  # no pattern has left rows out
    columns: list[str] = field(default_factory=list)  # the contenders of the table being written

    def check(self, chosen: Chosen) -> None:
        """Compares the contenders' results, and times nothing."""
        for family, row in of_kind(chosen, Row):
            if self.measure_cases(family, row):
                self.report.line(f"{row.name}: results agree", [])

    def table(self, name: str, chosen: Chosen) -> None:
        self.report.heading(TITLES[name])
        if name == "threads":
            self.speedups(of_kind(chosen, Speedup))
        elif name == "growth":
            self.growths(of_kind(chosen, Growth))
        elif name == "sweep":
            self.sweep(of_kind(chosen, Row))
        elif name == "models":
            peers = ["numpy", *MODEL_PEERS]
            self.rows(of_kind(chosen, Row), peers, has_mean=False)
        else:
            peers = [peer for peer in self.settings.peers if peer not in MODEL_PEERS]
            self.rows(of_kind(chosen, Row), peers, has_mean=name == "targets")
        self.figures(of_kind(chosen, Figure))

    def rows(self, rows: list[tuple[str, Row]], peers: list[str], has_mean: bool) -> None:
        if not rows:
            return
        self.columns[:] = [OURS, *peers]
        self.report.table([*self.columns, "vs numpy", "vs best", "vs kept", "target", ""])
        measured = [(row, self.row(family, row)) for family, row in rows]
        means = [mean for row, mean in measured if mean and row.in_mean]
        if has_mean and len(means) > 1:
            is_whole = self.is_whole and all(mean for _, mean in measured)
            name = f"Geometric mean of {len(means)} rows"
            self.ratio_line(name, {}, mean_of(means), OVERALL_TARGET if is_whole else None)
            bulk = [m for row, m in measured if m and row.in_mean and row.name not in NOT_BULK]
            if is_whole:
                self.ratio_line("The same without loading and the loop", {}, mean_of(bulk), None)

    def sweep(self, rows: list[tuple[str, Row]]) -> None:
        settings = replace(
            self.settings, peers=["numpy"], round_seconds=SWEEP_ROUND_SECONDS, frees=True
        )
        self.report.paragraph(SWEEP_LEGEND)
        self.report.table([OURS, FREED, "numpy", "vs numpy", "vs kept", "if freed", "target", ""])
        for family, row in rows:
            for times in replace(self, settings=settings).measure_cases(family, row):
                ours, freed, numpy = (times[Contender(who)] for who in (OURS, FREED, "numpy"))
                ratios = numpy / ours, ratios_of(times).kept_heap, numpy / freed
                cells = [*map(format_time, (ours, freed, numpy)), *map(format_ratio, ratios)]
                verdict = self.report.verdict(row.name, row.target, ratios[0] >= row.target)
                self.report.line(row.name, cells + verdict)

    def measure_cases(self, family: str, row: Row) -> list[Times]:
        """Nothing if a case fails."""
        measured: list[Times] = []
        for case in row.cases:
            with self.report.attempt(case.name):
                measured.append(measure(self.pool, family, case, self.settings))
        return measured if len(measured) == len(row.cases) else []

    def row(self, family: str, row: Row) -> Ratios | None:
        measured = self.measure_cases(family, row)
        if not measured:
            return None
        mean = mean_of([ratios_of(times) for times in measured])
        if [case.name for case in row.cases] == [row.name]:
            self.ratio_line(row.name, measured[0], mean, row.target)
            return mean
        self.ratio_line(row.name, {}, mean, row.target)
        for case, times in zip(row.cases, measured, strict=True):
            self.report.line(case.name, self.cells(times, ratios_of(times)), is_part=True)
        return mean

    def cells(self, times: Times, ratios: Ratios) -> list[str]:
        seconds = [times.get(Contender(who), math.nan) for who in self.columns]
        return [
            *(format_time(each) if times else "" for each in seconds),
            *map(format_ratio, ratios),
        ]

    def ratio_line(self, name: str, times: Times, ratios: Ratios, target: float | None) -> None:
        verdict = self.report.verdict(name, target, ratios.best >= target) if target else []
        self.report.line(name, self.cells(times, ratios) + verdict)

    def figures(self, figures: list[tuple[str, Figure]]) -> None:
        if figures:
            self.report.table(["measured", "unit", "limit", ""])
        for family, figure in figures:
            with self.report.attempt(figure.name):
                value = figure.measure(FreshProcesses(self.pool, family))
                if value is None:
                    self.report.line(f"{figure.name}: does not apply", [])
                    continue
                verdict = self.report.verdict(figure.name, figure.limit, value <= figure.limit)
                self.report.line(figure.name, [f"{value:.1f}", figure.unit, *verdict])

    def speedups(self, speedups: list[tuple[str, Speedup]]) -> None:
        self.report.table(["one", "two", "speed-up", "target", ""])
        settings = replace(self.settings, cpu_time=False)
        with threads_limited(2), closing(Pool(self.pool.lua)) as pool:
            for _, speedup in speedups:
                name, target = speedup.name, speedup.target
                with self.report.attempt(name):
                    one, two = measure_threads(pool, speedup.family, speedup.case, settings)
                    cells = [format_time(one), format_time(two), format_ratio(one / two)]
                    verdict = (
                        self.report.verdict(name, target, one / two >= target) if target else []
                    )
                    self.report.line(name, cells + verdict)

    def growths(self, growths: list[tuple[str, Growth]]) -> None:
        self.report.table(["1e7", "1e8", "time", "memory", "limit", ""])
        for family, growth in growths:
            with self.report.attempt(growth.name):
                processes = FreshProcesses(self.pool, family)
                small, large = (processes.lua_values(growth.function, n) for n in GROWTH_SIZES)
                factors = [after / before for before, after in zip(small, large, strict=True)]
                cells = [format_time(small[0]), format_time(large[0]), *map(format_ratio, factors)]
                met = max(factors) <= growth.limit
                verdict = self.report.verdict(growth.name, growth.limit, met)
                self.report.line(growth.name, cells + verdict)
