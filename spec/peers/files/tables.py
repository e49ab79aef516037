"""`tables.py SEED COUNT` prints small tables that pandas wrote, each as a line of Lua."""

import csv
import io
import math
import random
import sys
from typing import Any

import pandas as pd

WORDS = ["w", "x", "temp", "mass kg", "größe", "a1", "b_2", "id", "price (EUR)", 'size "in"', "#n"]
LABELS = ["fir", "elm", "oak", "ash", "yew", "red pine", "box", "bay"]


def lua(value: Any) -> str:
    if isinstance(value, dict):
        return "{" + ",".join(f"{k}={lua(v)}" for k, v in value.items() if v is not None) + "}"
    if isinstance(value, list):
        return "{" + ",".join(map(lua, value)) + "}"
    if isinstance(value, str):
        return '"' + "".join(f"\\{byte:03}" for byte in value.encode()) + '"'
    return "0/0" if isinstance(value, float) and math.isnan(value) else repr(value).lower()


def draw_names(rng: random.Random, count: int) -> list[Any]:
    year = rng.randrange(1950, 2030)
    return rng.choice(
        [
            *(rng.sample(WORDS, count) for _ in range(4)),
            list(range(count)),
            list(range(year, year + count)),
            sorted(rng.sample(range(1950, 2030), count)),
            rng.sample(range(1, 500), count),
            rng.sample([0.05, 0.25, 0.5, 0.75, 0.95], count),
            rng.sample([*WORDS, *range(2015, 2025)], count),
        ]
    )


def draw_column(rng: random.Random, count: int, missing: float) -> Any:
    kind = rng.choice(["float", "float", "float", "int64", "Int64", "boolean"])
    scale, digits = 10 ** rng.randrange(5), rng.choice([0, 1, 2, 3, 17])
    values: list[Any] = [round(rng.uniform(-0.2, 1) * scale, digits) for _ in range(count)]
    if kind != "float":
        values = [value > scale / 2 if kind == "boolean" else int(value) for value in values]
    gaps = [kind != "int64" and rng.random() < missing for _ in values]
    return pd.array([None if gap else value for gap, value in zip(gaps, values, strict=True)], kind)


def draw_frame(rng: random.Random) -> Any:
    height, width = rng.randint(1, 6), rng.choice([1, 1, 2, 2, 3, 4])
    missing = rng.choice([0, 0, 0.2, 0.5])
    frame = pd.DataFrame({k: draw_column(rng, height, missing) for k in range(width)})
    frame.columns = draw_names(rng, width)
    dates = pd.date_range("2024-02-27", periods=height)
    frame.index = rng.choice([range(height), range(height), rng.sample(LABELS, height), dates])
    frame.index.name = rng.choice([None, None, "name"])
    return frame


def numbers(frame: Any) -> list[list[float]]:
    return frame.astype("Float64").to_numpy(float, na_value=math.nan).tolist()


def to_number(cell: str, decimal: str) -> float | None:
    """None for text."""
    cell = {"True": "1", "False": "0", "": "nan", "NA": "nan"}.get(cell, cell)
    try:
        return float(cell.replace(decimal, "."))
    except ValueError:
        return None


def split(text: str, sep: str) -> list[list[str]]:
    return list(csv.reader(io.StringIO(text), delimiter=sep))


def is_like_data(rows: list[list[str]], decimal: str) -> bool:
    """Whether the first row is as long as the others, with text and gaps only where they have."""
    if len({len(row) for row in rows}) > 1:
        return False
    for first, *others in zip(*rows, strict=True):
        kinds = {to_number(cell, decimal) is None for cell in [first, *others] if cell}
        if len(kinds) > 1 or (not first and all(others)):
            return False
    return True


def as_headerless(rows: list[list[str]], decimal: str, columns: list[int] | None) -> list[Any]:
    """The table if every row is data, with and without its blank rows.

    Last columns with nothing in them are trailing delimiters.
    """
    width = max(k + 1 for row in rows for k, cell in enumerate(row) if cell or k == 0)
    chosen = columns or range(1, width + 1)
    tables = [
        [[to_number(row[k - 1], decimal) for k in chosen] for row in kept]
        for kept in (rows, without_blank_rows(rows, rows))
    ]
    return [{"values": table} for table in tables if all(None not in row for row in table)]


def without_blank_rows(cells: list[list[str]], table: list[Any]) -> list[Any]:
    """`table` as a sheet, unless a row of delimiters between others has a gap beside it."""
    filled = [k for k, row in enumerate(cells) if any(row) or len(row) == 1]
    width = max((k + 1 for row in cells for k, cell in enumerate(row) if cell), default=0)
    is_inside = filled and filled[-1] - filled[0] >= len(filled)
    if is_inside and not all(all(cells[k][:width]) for k in filled):
        return table
    return [table[k] for k in filled]


def draw_case(rng: random.Random) -> dict[str, Any]:
    frame = draw_frame(rng)
    sep, decimal = rng.choice(",;\t| "), rng.choice(".,")
    has_index = rng.random() < 0.4
    has_header = bool(rng.random() < 0.85 or frame.isna().all(axis=None))
    text = frame.to_csv(
        sep=sep,
        decimal=decimal,
        index=has_index,
        header=has_header,
        na_rep=rng.choice(["NA", "nan"] if sep == " " else ["", "", "", "NA"]),  # spaces show no ""
        lineterminator=rng.choice(["\n", "\r\n"]),
    )
    cells = split(text, sep)
    columns = None
    if has_index and (frame.index.dtype != "int64" or rng.random() < 0.5 or text[0] == " "):
        columns = list(range(2, frame.shape[1] + 2))
    elif has_index:
        frame = frame.reset_index()
    values = numbers(frame)
    names = cells[0][-frame.shape[1] :] if has_header else None
    headerless = []
    if not has_header or is_like_data(cells, decimal):
        headerless += as_headerless(cells, decimal, columns)
    if frame.shape[1] == 1 and not has_index and is_like_data(split(text, ","), "."):
        headerless += as_headerless(split(text, ","), ".", columns)  # nothing shows the delimiter
    is_plain = (  # and so must load with no advice
        has_header
        and all(name in WORDS for name in frame.columns)
        and (sep in ",\t|" and decimal == ".")
        and all(any(row) for row in cells)
        and not frame.iloc[:, int(has_index and not columns) :].isna().all(axis=None)
    )
    return {
        "text": text,
        "columns": columns,
        "truth": {  # of the options that an error may advise
            "delimiter": sep,
            "decimal": decimal,
            "header": has_header,
            "skip": 0,
            "footer": 0,
            "empty_rows": "keep",
            "dtype": "float64",
        },
        "is_plain": is_plain,
        "right": [{"values": values, "names": names}],
        "headerless": headerless,
        "sheet": [{"values": without_blank_rows(cells[has_header:], values), "names": names}],
    }


if __name__ == "__main__":
    generator = random.Random(int(sys.argv[1]))
    for _ in range(int(sys.argv[2])):
        print("return", lua(draw_case(generator)))
