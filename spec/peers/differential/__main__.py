"""Draws every case, replays it in Lua and reports. ONLY, SEED and SCALE are in the README."""

import importlib
import os
import sys
import time
import traceback
import warnings
from collections import Counter
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from .case import RECIPES, Case, Outcome, Recipe, call
from .compare import Mismatch
from .draw import Draw
from .replay import replay

HERE = Path(__file__).parent
SEED = os.environ.get("SEED") or "1"
SCALE = float(os.environ.get("SCALE") or 1)
ONLY = [term.split("/") for term in os.environ.get("ONLY", "").replace(",", " ").split()]
REQUIRED_CASES = 20_000
SHOWN_FOR_EACH_RECIPE = 2


@dataclass
class Tally:
    passed: int = 0
    failures: Counter[str] = field(default_factory=Counter)
    called: set[str] = field(default_factory=set)
    differentiated: set[str] = field(default_factory=set)

    def fail(self, path: list[str], problem: str) -> None:
        recipe = "/".join(path[:3])
        self.failures[recipe] += 1
        if self.failures[recipe] <= SHOWN_FOR_EACH_RECIPE:
            print(f"FAILED make compare SEED={SEED} ONLY={'/'.join(path)}\n{problem}\n")


def is_selected(path: list[str]) -> bool:
    """`path` is a family, a function, a maker and a number."""
    if [path[0].split("_")[0]] in ONLY:
        return True
    return not ONLY or any(term in (path[: len(term)], path[1 : 1 + len(term)]) for term in ONLY)


def draw_case(recipe: Recipe, path: list[str]) -> Case:
    draw = Draw("/".join([SEED, *path]))
    for _ in range(200):
        case = recipe.make(draw, recipe.name)
        if case is not None:
            return case
    raise RuntimeError("the maker keeps returning None")


def describe(name: str, case: Case) -> str:
    lines = [f"  {name}({case.arguments[:600]})"]
    if case.body:
        lines.append(f"  via {case.body.strip()}")
    for position, array in enumerate(case.encoder.arrays, 1):
        elements = np.array2string(array, threshold=40, separator=", ", floatmode="unique")
        lines.append(f"  x{position}: {array.dtype}, shape {array.shape}, strides {array.strides}")
        lines.append("    " + " ".join(elements.split())[:600])
    return "\n".join(lines)


def judge(path: list[str], case: Case, outcome: Outcome, tally: Tally) -> None:
    name = path[1]
    try:
        case.judge(name, outcome)
    except Exception as problem:
        reason = str(problem) if isinstance(problem, Mismatch) else traceback.format_exc(-1)
        tally.fail(path, f"  {reason}\n{describe(name, case)}")
        return
    tally.passed += 1
    if path[0].startswith("gradients_") and outcome.error is None:
        tally.differentiated.add(name)
    if outcome.was_called and outcome.error is None:
        tally.called.add(name)


def draw_family(family: str, tally: Tally) -> list[tuple[list[str], Case]]:
    module = importlib.import_module(f"cases.{family}").__name__
    drawn = []
    for recipe in (recipe for recipe in RECIPES if recipe.make.__module__ == module):
        for number in range(1, max(1, round(recipe.count * SCALE)) + 1):
            path = [family, recipe.name, recipe.make.__name__, str(number)]
            try:
                if is_selected(path):
                    drawn.append((path, draw_case(recipe, path)))
            except Exception:
                tally.fail(path, traceback.format_exc())
    return drawn


def run_family(family: str, tally: Tally) -> None:
    start = time.process_time()
    drawn = draw_family(family, tally)
    outcomes = replay([(path[1], case) for path, case in drawn])
    for (path, case), outcome in zip(drawn, outcomes, strict=True):
        judge(path, case, outcome, tally)
    if drawn:
        print(f"{family}: {len(drawn)} cases, {time.process_time() - start:.1f} s in Python")


def unchecked_rules(tally: Tally) -> list[str]:
    (outcome,) = replay([("grad", call().via('return (require("spec.peers.differential.ruled"))'))])
    missing = sorted(set(outcome.results[0]) - tally.differentiated)
    return [f"no passing case checks the gradient of {' '.join(missing)}"] if missing else []


def shortfalls(tally: Tally) -> list[str]:
    """What keeps a run from counting as complete."""
    if ONLY == [["gradients"]]:
        return unchecked_rules(tally)
    if ONLY or SCALE < 1:
        return [] if tally.passed or tally.failures else ["ONLY selects no case"]
    lines = (HERE / "standard.txt").read_text().splitlines()
    standard = {name for line in lines if not line.startswith("#") for name in line.split()}
    missing = sorted(standard - tally.called)
    print(f"{len(standard) - len(missing)} of the standard's {len(standard)} functions were called")
    problems = [f"no passing case calls {' '.join(missing)}"] if missing else []
    if tally.passed < REQUIRED_CASES:
        problems.append(f"fewer than {REQUIRED_CASES} cases passed")
    return problems + unchecked_rules(tally)


def main() -> int:
    warnings.simplefilter("ignore")
    np.seterr(all="ignore")
    families = sorted(path.stem for path in (HERE.parent / "cases").glob("[!_]*.py"))
    if ONLY == [["gradients"]]:
        families = [family for family in families if family.startswith("gradients_")]
    elif ONLY and all(term[0] in families for term in ONLY):
        families = sorted({term[0] for term in ONLY})
    tally = Tally()
    for family in families:
        run_family(family, tally)
    problems = [f"{count} failed: {recipe}" for recipe, count in tally.failures.items()]
    problems += shortfalls(tally)
    print(*problems, f"{tally.passed} cases passed, {tally.failures.total()} failed", sep="\n")
    return 1 if problems else 0


sys.exit(main())
