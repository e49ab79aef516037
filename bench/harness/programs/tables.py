"""Writes the tables of whole programs: each one's figures, their means, and the targets."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field
from statistics import geometric_mean

from harness.model import STYLES, Program
from harness.programs.measure import KEPT, NUMPY, Form, Plan, Timing, measure
from harness.report import Report, format_ratio, format_time

LEGEND = (
    "Each contender has a fresh process and one thread, and times are CPU time for one step. "
    "`memory` is how far the process grew at its peak. A ratio is a peer's mean time over the "
    "row's, so above 1 the row is ahead. `kept` is NumPy when glibc is told to keep freed memory."
)
PLAIN, FUSED = Form("plain", 50), Form("fused", 50)
# The geometric mean of the ratios to a peer, and the least ratio to NumPy.
MEAN_TARGETS = (
    (Form("plain", 0), NUMPY, 1.8),
    (Form("plain", 5), NUMPY, 0.76),
    (PLAIN, NUMPY, 0.46),
    (Form("generational", 50), NUMPY, 1.3),
    (FUSED, NUMPY, 3.5),
    (FUSED, Form("jax"), 2),
)
WORST_TARGETS = ((Form("plain", 0), 1), (Form("scope", 50), 0.9), (FUSED, 1))
FRAME = "particles"
FRAMES = 2000
TIMES_C_LIMIT = 4
STALLS_LIMIT = 3  # in a thousand frames
STALL = 1 / 5  # of one full collection


def format_bytes(count: float) -> str:
    return "-" if math.isnan(count) else f"{max(count, 0) / 1e6:.1f} MB"


@dataclass(frozen=True)
class Tables:
    plan: Plan
    report: Report
    is_whole: bool  # no pattern has left programs out
    timings: dict[str, dict[Form, Timing]] = field(default_factory=dict)  # by program

    @property
    def peers(self) -> list[Form]:
        return [form for form in self.plan.forms if form.name not in STYLES]

    def ratios(self, form: Form, peer: Form) -> dict[str, float]:
        """By program, for those that both ran."""
        both = ((name, row) for name, row in self.timings.items() if form in row and peer in row)
        return {name: row[peer].mean / row[form].mean for name, row in both}

    def mean_ratio(self, form: Form, peer: Form) -> float:
        ratios = self.ratios(form, peer)
        return geometric_mean(ratios.values()) if ratios else math.nan

    def check(self, programs: Sequence[Program]) -> None:
        """Compares the contenders' results, and times nothing."""
        for program in programs:
            failures = self.report.failures
            with self.report.attempt(program.name):
                measure(program, self.plan, self.report, {})
            if self.report.failures == failures:
                self.report.line(f"{program.name}: results agree", [])

    def write(self, programs: Sequence[Program]) -> None:
        self.report.heading("Whole programs")
        self.report.paragraph(LEGEND)
        self.report.table(["mean", "slowest", "memory", *(f"vs {peer}" for peer in self.peers)])
        for program in programs:
            with self.report.attempt(program.name):
                self.program(program)
        if len(self.timings) > 1:
            for peer in (NUMPY, KEPT):
                if peer in self.peers:
                    self.ranking(peer)
            self.means()
        self.targets()

    def program(self, program: Program) -> None:
        least_steps = {PLAIN: FRAMES} if program.name == FRAME else {}
        row = self.timings[program.name] = measure(program, self.plan, self.report, least_steps)
        self.report.line(program.name, [])
        for form, timing in row.items():
            times = map(format_time, (timing.mean, max(timing.steps)))
            ratios = (self.ratios(form, peer).get(program.name, math.nan) for peer in self.peers)
            cells = [*times, format_bytes(timing.peak_bytes), *map(format_ratio, ratios)]
            self.report.line(str(form), cells, is_part=True)

    def ranking(self, peer: Form) -> None:
        """Our forms beside the largest heap, and the other peers. Our last form orders the rows."""
        heap = self.plan.forms[-1].megabytes
        forms = [f for f in self.plan.forms if f in self.peers or f.megabytes == heap]
        columns = {form.name: self.ratios(form, peer) for form in forms if form != peer}
        order = self.ratios(forms[-1], peer)
        self.report.heading(f"Each program against {peer}, ours beside {heap} MB")
        self.report.table([peer.name, *columns])
        for name in sorted(self.ratios(peer, peer), key=lambda name: order.get(name, 0)):
            ratios = (format_ratio(column.get(name, math.nan)) for column in columns.values())
            self.report.line(name, [format_time(self.timings[name][peer].mean), *ratios])

    def means(self) -> None:
        self.report.heading(f"Geometric means of {len(self.timings)} programs")
        self.report.paragraph("`worst` is against NumPy. `slowest` and `memory` are the greatest.")
        versus = (f"vs {peer}" for peer in self.peers)
        self.report.table(["programs", *versus, "slowest", "memory", "worst", "which"])
        for form in self.plan.forms:
            if not (ratios := self.ratios(form, NUMPY)):
                continue
            timings = [self.timings[name][form] for name in ratios]
            worst = min(ratios, key=ratios.__getitem__)
            cells = [
                str(len(ratios)),
                *(format_ratio(self.mean_ratio(form, peer)) for peer in self.peers),
                format_time(max(max(timing.steps) for timing in timings)),
                format_bytes(max(timing.peak_bytes for timing in timings)),
                *([] if form == NUMPY else [format_ratio(ratios[worst]), worst]),
            ]
            self.report.line(str(form), cells)

    def targets(self) -> None:
        floors = self.floors() if self.is_whole else []
        lines = [(name, value, goal, value >= goal) for name, value, goal in floors]
        lines += [(name, value, goal, value <= goal) for name, value, goal in self.frame_limits()]
        if lines:
            self.report.heading("Targets for whole programs")
            self.report.table(["measured", "target", ""])
        for name, value, goal, met in lines:
            self.report.line(name, [format_ratio(value), *self.report.verdict(name, goal, met)])

    def floors(self) -> list[tuple[str, float, float]]:
        floors: list[tuple[str, float, float]] = []
        for form, peer, goal in MEAN_TARGETS:
            if self.ratios(form, peer):
                floors.append((f"{form}: mean vs {peer}", self.mean_ratio(form, peer), goal))
        for form, goal in WORST_TARGETS:
            if ratios := self.ratios(form, NUMPY):
                floors.append((f"{form}: worst vs numpy", min(ratios.values()), goal))
        return floors

    def frame_limits(self) -> list[tuple[str, float, float]]:
        limits: list[tuple[str, float, float]] = []
        if ratio := self.ratios(Form("c"), FUSED).get(FRAME):
            limits.append((f"{FRAME}, {FUSED}: times the C loop", ratio, TIMES_C_LIMIT))
        if plain := self.timings.get(FRAME, {}).get(PLAIN):
            stall = STALL * plain.collection_seconds
            share = sum(seconds > stall for seconds in plain.steps) / len(plain.steps)
            name = f"{FRAME}, {PLAIN}: over {format_time(stall)} in 1000"
            limits.append((name, 1000 * share, STALLS_LIMIT))
        return limits
