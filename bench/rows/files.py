"""Loading and mapping files that the system has cached, each in a process of its own."""

import tempfile
from functools import cache
from pathlib import Path

import numpy as np
from harness import Figure, Processes, Row, SelfTimedCase

ROUNDS = 3
CSV_SHAPE = (10**6, 5)

TIMER = """
import time
import numpy as np
least = float("inf")
for _ in range({rounds}):
    start = time.process_time()
    result = np.{reader}({path!r}, {arguments})
    least = min(least, time.process_time() - start)
    del result
print(least)
"""


@cache
def scratch() -> tempfile.TemporaryDirectory[str]:
    return tempfile.TemporaryDirectory()


@cache
def sample(name: str) -> str:
    """Writes a file, and beside it the bytes that loading it must give."""
    path = Path(scratch().name, name)
    rng = np.random.default_rng(1)
    if name.endswith(".npy"):
        values = rng.random(25 * 10**6, np.float32)
        np.save(path, values)
        values.tofile(f"{path}.bin")
    else:
        numbers = "%.4f" if name == "short.csv" else "%.17g"
        np.savetxt(path, rng.normal(0, 100, CSV_SHAPE), numbers, ",")
        np.loadtxt(path, delimiter=",").tofile(f"{path}.bin")
    return str(path)


@cache
def sparse(size: int) -> str:
    path = Path(scratch().name, f"{size}.npy")
    np.lib.format.open_memmap(path, "w+", np.uint8, (size,))
    return str(path)


def loading(title: str, name: str, reader: str, arguments: str = "") -> SelfTimedCase:
    def numpy(run: Processes) -> float:
        path = sample(name)
        return run.python(
            TIMER.format(rounds=ROUNDS, reader=reader, path=path, arguments=arguments)
        )

    def ours(run: Processes) -> float | None:
        return run.lua("load", ROUNDS, BENCH_FILE=sample(name))

    return SelfTimedCase(title, {"ours": ours, "numpy": numpy})


def csv_memory(run: Processes) -> float | None:
    path = sample("short.csv")
    growth = run.lua("growth", BENCH_FILE=path)
    allowance = Path(path).stat().st_size + 2 * 8 * CSV_SHAPE[0] * CSV_SHAPE[1]
    return growth and growth / allowance


def mapping_slowdown(run: Processes) -> float:
    large, small = (run.lua("map", BENCH_FILE=sparse(size)) for size in (5 * 10**9, 5 * 10**6))
    assert large and small
    return large / small


NPY = loading("load .npy, 100 MB", "values.npy", "load")
CSV = [
    loading("load_csv 1e6x5, 4 decimals", "short.csv", "loadtxt", "delimiter=','"),
    loading("load_csv 1e6x5, 17 digits", "long.csv", "loadtxt", "delimiter=','"),
]

ROWS = [
    Row(NPY.name, 0.9, [NPY], in_mean=False),
    Row("load_csv, a million rows", 2, CSV, in_mean=False),
    Figure("Its peak memory, over the file's size plus twice the result's", 1, "times", csv_memory),
    Figure("Mapping a 5 GB file, over the time for 5 MB", 2, "times", mapping_slowdown),
]
