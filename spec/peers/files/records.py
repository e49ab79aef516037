"""`records.py SEED COUNT` prints tables of dates, labels and numbers, each as a line of Lua.

The values are those that pandas reads from the text.
"""

import csv
import io
import math
import random
import sys
from datetime import datetime, timedelta
from typing import Any

import pandas as pd
from tables import WORDS, lua

LABELS = ["fir", "Fir", "red pine", "Lee, Ann", "a;b", '5" nail', "Zürich", "B2", "Room 12", "a\nb"]
DAYS = ["%Y-%m-%d"]
TIMES = ["%Y-%m-%dT%H:%M:%S", "%Y-%m-%d %H:%M:%S", "%Y-%m-%d %H:%M", "%Y%m%dT%H%M%S"]
OFFSETS = ["", "Z", "+01", "-08:00", "+0530", "-00:30", " +12:45"]
UNITS = {"dates": ["UTC", ""], "labels": [""], "numbers": ["kg", "°C", "m/s", "%"]}
MARK = "***"


def draw_dates(rng: random.Random, count: int) -> list[str]:
    form, digits = rng.choice(DAYS + TIMES), rng.choice([0, 0, 1, 3, 6])
    cells = []
    for _ in range(count):
        when = datetime(1700, 1, 1) + timedelta(seconds=rng.randrange(17 * 10**9))
        cell = when.strftime(form)
        if digits and form.endswith("S"):
            cell += f".{rng.randrange(10**digits):0{digits}}"
        cells.append(cell + (rng.choice(OFFSETS) if form in TIMES else ""))
    return cells


def draw_cells(rng: random.Random, kind: str, count: int, decimal: str) -> list[str]:
    if kind == "dates":
        return draw_dates(rng, count)
    if kind == "labels":
        return rng.choices(rng.sample(LABELS, 4), k=count)
    digits = rng.choice([0, 1, 2])
    return [f"{rng.uniform(-50, 900):.{digits}f}".replace(".", decimal) for _ in range(count)]


def draw_rows(rng: random.Random, kinds: list[str], decimal: str) -> list[list[str]]:
    """Each column has a value somewhere, and so has each row."""
    count, missing = rng.choice([1, 2, 3, 6, 30]), rng.choice([0, 0.2, 0.5])
    columns = [draw_cells(rng, kind, count, decimal) for kind in kinds]
    rows = [list(row) for row in zip(*columns, strict=True)]
    whole = rng.randrange(count)
    for row in rows[:whole] + rows[whole + 1 :]:
        for k in rng.sample(range(len(kinds)), len(kinds) - 1):
            if rng.random() < missing:
                row[k] = rng.choice(["", MARK, "N/A" if kinds[k] == "labels" else "NA"])
    return rows


def read_column(column: Any, kind: str) -> tuple[list[float], list[str] | bool]:
    if kind == "dates":
        times = pd.to_datetime(column, format="ISO8601", utc=True)
        return [math.nan if pd.isna(time) else time.value / 10**9 for time in times], False
    if kind == "labels":
        codes, labels = pd.factorize(column)
        return [code + 1.0 if code >= 0 else math.nan for code in codes.tolist()], list(labels)
    return column.astype(float).tolist(), False


def draw_case(rng: random.Random) -> dict[str, Any]:
    kinds = rng.choices(list(UNITS), k=rng.randint(1, 5))
    names = rng.sample(WORDS, len(kinds)) if len(kinds) > 1 else ["name"]
    sep = rng.choice(",;\t|") if len(kinds) > 1 else ","
    decimal = rng.choice(".,") if sep in ";\t" else "."
    units = [[rng.choice(UNITS[kind]) for kind in kinds]] * ("numbers" in kinds) * rng.randrange(2)
    out = io.StringIO()
    csv.writer(
        out,
        delimiter=sep,
        quoting=rng.choice([csv.QUOTE_MINIMAL, csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
        lineterminator=rng.choice(["\n", "\r\n"]),
    ).writerows([names, *units, *draw_rows(rng, kinds, decimal)])
    frame = pd.read_csv(
        io.StringIO(out.getvalue()),
        sep=sep,
        decimal=decimal,
        skiprows=[1] * len(units),
        na_values=[MARK],
        dtype={name: str for name, kind in zip(names, kinds, strict=True) if kind != "numbers"},
    )
    columns = [read_column(frame[name], kind) for name, kind in zip(names, kinds, strict=True)]
    header = 1 + len(units)
    return {
        "text": rng.choice(["", "\ufeff"]) + out.getvalue(),
        "options": {"header": header, "dates": True, "categories": True, "na": [MARK]},
        "advice": {
            "header": "header = 2" if units else "header = true",
            "dates": "dates = true",
            "categories": "categories = true",
            "na": f'na = {{"{MARK}"}}',
        },
        "truth": {"delimiter": sep, "decimal": decimal, "footer": 0, "skip": 0},
        "names": names,
        "values": [list(row) for row in zip(*(values for values, _ in columns), strict=True)],
        "labels": [labels for _, labels in columns],
    }


if __name__ == "__main__":
    generator = random.Random(int(sys.argv[1]))
    for _ in range(int(sys.argv[2])):
        print("return", lua(draw_case(generator)))
