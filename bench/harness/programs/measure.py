"""Checks one whole program's results, then times its contenders in interleaved rounds.

Each contender gets a fresh process, which answers these requests in the form of workers.py:

start PROGRAM                          ok              ours only: makes the first state
load PROGRAM FORM MEGABYTES PATH...    ok SECONDS      reads a state, fills the heap and compiles;
                                                       gives the time of one full collection
run SECONDS                            ok SECONDS...   steps for that long, and at least once
save FOLDER                            ok              writes the state, one .npy file to an array
"""

import importlib
import math
import shlex
import sys
import tempfile
from collections.abc import Sequence
from contextlib import ExitStack, closing, suppress
from dataclasses import dataclass, field
from pathlib import Path
from statistics import fmean
from typing import NamedTuple

import numpy as np

from harness.data import Array
from harness.model import BENCH, STYLES, Program
from harness.report import Report
from harness.workers import KEPT_HEAP, BenchError, Worker

CHECKED_STEPS = 3
TOLERANCE = 1e-4  # relative and absolute, for floats
ROUND_SECONDS = 0.04
# Garbage beside a large heap is collected seldom, so it takes longer to meet several collections.
LITTERING_ROUND_SECONDS = 0.1
LARGE_HEAP_MEGABYTES = 20

State = dict[str, Array]


class Form(NamedTuple):
    """One of our styles beside so many megabytes of live tables, or a peer."""

    name: str
    megabytes: int = 0

    def __str__(self) -> str:
        return f"{self.name}, {self.megabytes} MB" if self.name in STYLES else self.name

    @property
    def round_seconds(self) -> float:
        litters = self.name in ("plain", "generational") and self.megabytes >= LARGE_HEAP_MEGABYTES
        return LITTERING_ROUND_SECONDS if litters else ROUND_SECONDS


NUMPY, KEPT = Form("numpy"), Form("kept")


@dataclass(frozen=True)
class Plan:
    forms: Sequence[Form]  # NumPy comes first
    rounds: int
    lua: str
    generational_lua: str


@dataclass
class Timing:
    collection_seconds: float  # of one full collection
    steps: list[float] = field(default_factory=list)
    peak_bytes: float = math.nan  # above the size of the process before its first step

    @property
    def mean(self) -> float:
        return fmean(self.steps)


def start_worker(form: Form, plan: Plan) -> Worker:
    if form.name not in STYLES:
        environment = {"PYTHONPATH": str(BENCH), **({} if form == NUMPY else KEPT_HEAP)}
        return Worker([sys.executable, "-m", "harness.programs.worker"], environment)
    lua = plan.generational_lua if form.name == "generational" else plan.lua
    return Worker([*shlex.split(lua), str(BENCH / "harness/programs/worker.lua"), str(BENCH)], {})


def saved_state(worker: Worker, folder: Path) -> State:
    folder.mkdir()
    worker.ask("save", folder)
    return {path.stem: np.load(path) for path in folder.glob("*.npy")}


def peak_bytes(worker: Worker, restart: bool = False) -> float:
    """The peak resident size, which can restart from the present size. Only Linux tells."""
    process = Path("/proc", str(worker.process.pid))
    with suppress(OSError):
        if restart:
            (process / "clear_refs").write_text("5")
        return int((process / "status").read_text().split("VmHWM:")[1].split()[0]) * 1024
    return math.nan


def difference(state: State, expected: State, outliers: float) -> str | None:
    """`outliers` is the share of an array's elements that may differ."""
    for name, wanted in expected.items():
        got = state[name]
        if (got.dtype, got.shape) != (wanted.dtype, wanted.shape):
            return f"{name} is {got.dtype} {got.shape}, not {wanted.dtype} {wanted.shape}"
        tolerance = TOLERANCE if wanted.dtype.kind == "f" else 0
        wrong = np.flatnonzero(~np.isclose(got, wanted, rtol=tolerance, atol=tolerance))
        if wrong.size > outliers * wanted.size:
            example = f"at {wrong[0]}, {got.flat[wrong[0]]} for {wanted.flat[wrong[0]]}"
            return f"{wrong.size} elements of {name} are wrong: {example}"
    return None


class Contender:
    """A process that has loaded the first state and taken the steps that are checked."""

    def __init__(self, worker: Worker, program: Program, form: Form, first: Path) -> None:
        self.worker, self.form = worker, form
        (seconds,) = worker.ask("load", program.name, *form, *first.glob("*.npy"))
        self.timing = Timing(float(seconds))
        self.loaded_bytes = peak_bytes(worker, restart=True)
        for _ in range(CHECKED_STEPS):
            worker.ask("run", 0)

    def warm_up(self) -> None:
        self.worker.ask("run", self.form.round_seconds)

    def round(self) -> None:
        self.timing.steps += map(float, self.worker.ask("run", self.form.round_seconds))
        self.timing.peak_bytes = peak_bytes(self.worker) - self.loaded_bytes


def enter(program: Program, plan: Plan, report: Report, stack: ExitStack) -> list[Contender]:
    """The contenders whose results agree with NumPy's. The others are reported."""
    peers = importlib.import_module(f"programs.{program.name}.peers")
    outliers = getattr(peers, "OUTLIERS", 0)
    folder = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="moontensor-bench-")))
    with closing(start_worker(Form("plain"), plan)) as maker:
        maker.ask("start", program.name)
        first = saved_state(maker, folder / "first")

    def begin(form: Form) -> tuple[Contender, State]:
        worker = stack.enter_context(closing(start_worker(form, plan)))
        contender = Contender(worker, program, form, folder / "first")
        return contender, saved_state(worker, folder / str(form))

    reference, expected = begin(NUMPY)
    if not difference(first, expected, outliers):
        raise BenchError("a step that did nothing would pass the check")
    contenders = [reference]
    for form in plan.forms[1:]:
        if form.name in ("numba", "c") and not hasattr(peers, "loops"):
            continue
        with report.attempt(f"{program.name}, {form}"):
            contender, state = begin(form)
            if fault := difference(state, expected, outliers):
                raise BenchError(fault)
            contenders.append(contender)
    return contenders


def measure(
    program: Program, plan: Plan, report: Report, least_steps: dict[Form, int]
) -> dict[Form, Timing]:
    """A form in `least_steps` goes on after the last round until it has taken that many."""
    with ExitStack() as stack:
        contenders = enter(program, plan, report, stack)
        if plan.rounds:
            for contender in contenders:
                contender.warm_up()
            for contender in contenders * plan.rounds:
                contender.round()
            for contender in contenders:
                while len(contender.timing.steps) < least_steps.get(contender.form, 0):
                    contender.round()
        return {contender.form: contender.timing for contender in contenders}
