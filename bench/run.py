"""Times moontensor beside its peers. Run by `make bench`; README.md has the details."""

import argparse
import os
import re
import sys
from collections.abc import Iterator
from dataclasses import replace

from harness.measure import Settings, Times, measure
from harness.model import PEERS, Figure, Row, families, rows_of
from harness.report import Ratios, Table, mean_of, ratios_of
from harness.workers import BenchError, FreshProcesses, Pool, limit_threads

OVERALL_TARGET = 1.7


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--lua", default="luajit", help="the command that starts Lua")
    parser.add_argument("--row", default="", help="a pattern for families, rows or cases")
    parser.add_argument("--peers", nargs="+", choices=PEERS, default=PEERS)
    parser.add_argument("--rounds", type=int, default=9, help="0 only checks the results")
    parser.add_argument("--threads", type=int, default=1)
    parser.add_argument("--dtype", choices=("float32", "float64"), default="float32")
    arguments = parser.parse_args()
    if arguments.rounds < 0 or arguments.threads < 1:
        parser.error("the rounds must be 0 or more, and the threads 1 or more")
    return arguments


def select(pattern: str) -> Iterator[tuple[str, Row | Figure]]:
    for family in families():
        for row in rows_of(family):
            if re.search(pattern, family) or re.search(pattern, row.name):
                yield family, row
            elif isinstance(row, Row):
                cases = [case for case in row.cases if re.search(pattern, case.name)]
                if cases:
                    yield family, replace(row, cases=cases)


class Run:
    def __init__(self, pool: Pool, settings: Settings) -> None:
        self.pool = pool
        self.settings = settings
        self.table = Table(settings.peers)
        self.row_means: list[Ratios] = []
        self.failures = 0

    def fail(self, name: str, error: BenchError) -> None:
        self.failures += 1
        self.table.line(f"{name}: FAILED: {error}")

    def row(self, family: str, row: Row) -> None:
        measured: list[tuple[str, Times]] = []
        for case in row.cases:
            try:
                measured.append((case.name, measure(self.pool, family, case, self.settings)))
            except BenchError as error:
                self.fail(case.name, error)
        if len(measured) < len(row.cases):
            return
        if not self.settings.rounds:
            self.table.line(f"{row.name}: results agree")
            return
        mean = mean_of([ratios_of(times) for _, times in measured])
        if row.in_mean:
            self.row_means.append(mean)
        if len(measured) == 1 and measured[0][0] == row.name:
            self.table.ratio_line(row.name, measured[0][1], mean, row.target)
            return
        self.table.ratio_line(row.name, {}, mean, row.target)
        for name, times in measured:
            self.table.ratio_line(f"    {name}", times, ratios_of(times), None)

    def figure(self, family: str, figure: Figure) -> None:
        try:
            self.table.figure(figure, figure.measure(FreshProcesses(self.pool, family)))
        except BenchError as error:
            self.fail(figure.name, error)

    def report(self, chosen: list[tuple[str, Row | Figure]], is_whole: bool) -> None:
        self.table.header()
        self.run_rows(chosen)
        if self.row_means:
            name = f"Geometric mean of {len(self.row_means)} rows"
            target = OVERALL_TARGET if is_whole and not self.failures else None
            self.table.ratio_line(name, {}, mean_of(self.row_means), target)
        print()
        for family, figure in chosen:
            if isinstance(figure, Figure):
                self.figure(family, figure)
        print(f"Targets missed: {len(self.table.missed)}. Failures: {self.failures}.")

    def run_rows(self, chosen: list[tuple[str, Row | Figure]]) -> None:
        for family, row in chosen:
            if isinstance(row, Row):
                self.row(family, row)


def main() -> int:
    arguments = parse_arguments()
    chosen = list(select(arguments.row))
    if not chosen:
        sys.exit(f"nothing matches {arguments.row!r}; the families are {', '.join(families())}")
    limit_threads(arguments.threads)
    float64 = arguments.dtype == "float64"
    os.environ["JAX_ENABLE_X64"] = str(int(float64))
    peers = [peer for peer in PEERS if peer in arguments.peers]
    pool = Pool(arguments.lua)
    run = Run(pool, Settings(peers, arguments.rounds, float64))
    try:
        print(*pool.ours({}).ask("describe"), f"- {arguments.threads} thread(s), {arguments.dtype}")
        print(", ".join(pool.peer(peer, kept_heap=False).ask("describe")[0] for peer in peers))
        if arguments.rounds:
            run.report(chosen, is_whole=not arguments.row)
        else:
            run.run_rows(chosen)
    except BenchError as error:
        sys.exit(f"bench: {error}")
    finally:
        pool.close()
    return 1 if run.failures else 0


if __name__ == "__main__":
    sys.exit(main())
