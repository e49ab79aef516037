"""Loading and mapping files that the system has cached, each in a process of its own."""

from functools import cache
from pathlib import Path

import numpy as np
import pandas as pd
from harness import Figure, Processes, Row, SelfTimedCase, scratch

ROUNDS = 3
CSV_SHAPE = (10**6, 5)

TIMER = """
import time
import {library}
least = float("inf")
for _ in range({rounds}):
    start = time.process_time()
    result = {library}.{reader}({path!r}, {arguments})
    least = min(least, time.process_time() - start)
    del result
print(least)
"""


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
def records(count: int) -> str:
    """Times, days, 20 regions, a customer for every ten rows and a price, with their values."""
    path = Path(scratch().name, f"records-{count}.csv")
    rng = np.random.default_rng(1)
    seconds = rng.integers(16 * 10**8, 17 * 10**8, count)
    columns = {
        "time": seconds.astype("M8[s]"),
        "day": (seconds // 86400).astype("M8[D]"),
        "region": np.char.add("region ", rng.integers(0, 20, count).astype(str)),
        "customer": np.char.add("C", rng.integers(0, count // 10, count).astype(str)),
        "price": rng.uniform(0, 1000, count).round(2),
    }
    pd.DataFrame(columns).to_csv(path, index=False)
    codes = (pd.factorize(columns[name])[0] + 1 for name in ("region", "customer"))
    np.column_stack([seconds, seconds // 86400 * 86400, *codes, columns["price"]]).tofile(
        f"{path}.bin"
    )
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
            TIMER.format(
                rounds=ROUNDS, library="numpy", reader=reader, path=path, arguments=arguments
            )
        )

    def ours(run: Processes) -> float | None:
        return run.lua("load", ROUNDS, BENCH_FILE=sample(name))

    return SelfTimedCase(title, {"ours": ours, "numpy": numpy})


def our_records(run: Processes, count: int = 10**6) -> float | None:
    return run.lua("load", ROUNDS, 1, BENCH_FILE=records(count))


def pandas_records(run: Processes) -> float:
    arguments = (
        "parse_dates=['time', 'day'], date_format='ISO8601', "
        "dtype={'region': 'category', 'customer': 'category'}"
    )
    path = records(10**6)
    return run.python(
        TIMER.format(rounds=1, library="pandas", reader="read_csv", path=path, arguments=arguments)
    )


def records_slowdown(run: Processes) -> float:
    """The sizes take turns, so that a busy moment does not fall on one alone."""
    turns = [[our_records(run, count) for count in (10**6, 10**5)] for _ in range(ROUNDS)]
    large, small = np.min(np.array(turns, float), axis=0)
    return float(large / small)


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
RECORDS = SelfTimedCase(  # NumPy's column has the time of pandas
    "load_csv 1e6x5, dates and categories, vs pandas",
    {"ours": our_records, "numpy": pandas_records},
)

ROWS = [
    Row(NPY.name, 0.9, [NPY], in_mean=False),
    Row("load_csv, a million rows", 2, CSV, in_mean=False),
    Figure("Its peak memory, over the file's size plus twice the result's", 1, "times", csv_memory),
    Row(RECORDS.name, 1, [RECORDS], in_mean=False),
    Figure("load_csv with dates and categories, 1e6 rows over 1e5", 13, "times", records_slowdown),
    Figure("Mapping a 5 GB file, over the time for 5 MB", 2, "times", mapping_slowdown),
]
