"""Answers for hints_spec.lua: what other libraries give for the calls that our hints translate."""

import json
import math
import re
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import torch

F = torch.nn.functional
# A name is looked for in the later places of a library only if it works in none of the first.
PLACES: dict[str, list[list[Any]]] = {
    "NumPy": [
        [np, np.ndarray, np.lib.stride_tricks],
        [np.linalg, np.fft, np.random, np.random.default_rng(1)],
    ],
    "PyTorch": [[torch, torch.Tensor], [torch.linalg, torch.fft, F]],
    "pandas": [[pd]],
}
NAMESPACES: dict[str, list[Any]] = {
    "tn.": [np, torch],
    "t.": [np.ndarray, torch.Tensor],
    "tn.linalg.": [np.linalg, torch.linalg],
    "tn.fft.": [np.fft, torch.fft],
    "tn.nn.": [F],
    "tn.random.": [np.random, np.random.Generator],
}


class Torch7:
    """Torch7 no longer installs. These do with PyTorch what its manual says that it does."""

    Tensor = torch.DoubleTensor
    isContiguous = torch.Tensor.is_contiguous
    isTensor = torch.is_tensor
    repeatTensor = torch.Tensor.repeat
    apply = torch.Tensor.apply_
    cmul, cdiv, csub, cpow = torch.mul, torch.div, torch.sub, torch.pow
    cmax, cmin = torch.maximum, torch.minimum

    @staticmethod
    def narrow(a: Any, axis: int, first: int, n: int) -> Any:
        return a.narrow(axis, first - 1, n)

    @staticmethod
    def select(a: Any, axis: int, first: int) -> Any:
        return a.select(axis, first - 1)

    @staticmethod
    def index(a: Any, axis: int, places: Any) -> Any:
        return a.index_select(axis, places - 1)

    @staticmethod
    def indexCopy(a: Any, axis: int, places: Any, slices: Any) -> Any:
        return a.index_copy_(axis, places - 1, slices)

    @staticmethod
    def indexAdd(a: Any, axis: int, places: Any, slices: Any) -> Any:
        return a.index_add_(axis, places - 1, slices)

    @staticmethod
    def gesv(b: Any, a: Any) -> Any:
        return torch.linalg.solve(a, b)

    @staticmethod
    def gels(b: Any, a: Any) -> Any:
        return torch.linalg.lstsq(a, b).solution

    @staticmethod
    def symeig(a: Any) -> Any:
        return torch.linalg.eigvalsh(a, "U")

    @staticmethod
    def potrf(a: Any) -> Any:
        return torch.linalg.cholesky(a, upper=True)


PLACES["Torch7"] = [[Torch7]]


def samples() -> Iterator[dict[str, Any]]:
    """The variables of the hints. The first sample is that of docs/from-numpy.md."""
    rng = np.random.default_rng(3)
    square = np.array([[4.0, -1.5], [0.5, 7.0]])
    vector, gaps = np.array([-2.5, 0.0, 7.0, 0.5]), np.array([np.nan, 1.0, np.nan, -3.0])
    cube, whole = rng.normal(size=(2, 4, 4)), rng.integers(-5, 9, (3, 3))
    for a in (square, vector, gaps, vector[:3], np.abs(square), cube[0, :, :2], cube, whole):
        axis, length = a.ndim - 1, a.shape[-1]
        b = rng.integers(1, 4, a.shape) + (0 if a is whole else 0.5)
        indices = np.array([1, 0])
        arrays = {"a": a, "b": b, "c": b * 2, "weight": a, "mask": a > 0.2}
        arrays |= {"indices": indices, "places": indices + 1, "slices": b.take(indices, axis)}
        arrays |= {"index": rng.random(a.shape).argsort(axis), "flags": np.array([False, True])}
        arrays |= {"vector": np.arange(length, dtype=a.dtype), "edges": np.array([-2.5, 0.5, 4])}
        yield arrays | {
            "x": np.array([1.0, 10]),
            "y": np.array([2.0, 300]),
            "weights": np.array([1.0, 0, 2, 3]),
            "axis": axis,
            "axis1": 0,
            "axis2": max(axis, 1),
            "axes": [axis, *range(axis)],
            "shape": [500, *a.shape],
            "repetitions": [2] + [3] * a.ndim,
            "widths": [1, 2],
            "values": [[1.5 if a is square else 1, 2], [3, 4]],
            **{"n": 2, "start": 0, "first": 1, "value": 3, "low": 1, "high": 4, "q": 0.3},
            **{"seed": 1, "mean": 5.0, "std": 2.0, "exponent": 3.0, "scale": 2.0, "lam": 3.0},
            **{"step": 2, "length": 7},
        }


def variables(sample: dict[str, Any], library: str, path: Path) -> dict[str, Any]:
    convert = torch.tensor if library in ("PyTorch", "Torch7") else np.array
    np.savetxt(path, sample["a"].reshape(len(sample["a"]), -1)[:, :2], "%.17g")
    fresh = {k: convert(v) if isinstance(v, np.ndarray) else v for k, v in sample.items()}
    return fresh | {"np": np, "torch": torch, "fn": math.floor, "path": path}


def arrays_of(result: Any) -> list[Any]:
    """Several results are a tuple or a list of arrays."""
    is_sequence = isinstance(result, tuple | list) and len(result) > 0
    is_several = is_sequence and isinstance(result[0], np.ndarray | torch.Tensor)
    return [np.asarray(part) for part in (result if is_several else [result])]


def call(place: Any, name: str, arguments: str | None, scope: dict[str, Any]) -> Any:
    function = getattr(place, name)
    if arguments is None:
        return function
    if name == "from_numpy":
        scope["a"] = scope["a"].numpy()
    result = eval(f"f({arguments.replace('{', '[').replace('}', ']')})", scope | {"f": function})
    if name in ("long", "int", "short", "byte") and np.isnan(np.asarray(scope["a"])).any():
        raise ValueError("C leaves undefined what integer a NaN becomes")
    if name in ("cummax", "cummin"):
        return result.values
    if name == "vectorize":
        return result(scope["a"])
    if name.startswith("save"):
        return np.loadtxt(scope["path"]) if name == "savetxt" else scope["a"]
    return scope["a"] if result is None else result


class Answers:
    """Writes arrays to answers.npz, and prints a line of Lua for each call that succeeds."""

    def __init__(self, folder: str) -> None:
        self.folder, self.samples = Path(folder), list(samples())
        self.arrays: dict[str, Any] = {}

    def literal(self, value: Any) -> str:
        if isinstance(value, np.ndarray) and value.dtype.kind in "biufc":
            key = str(len(self.arrays))
            self.arrays[key] = value.copy()
            return f'arrays["{key}"]'
        if isinstance(value, dict):
            return "{" + ", ".join(f"{k} = {self.literal(v)}" for k, v in value.items()) + "}"
        if isinstance(value, list):
            return "{" + ", ".join(map(self.literal, value)) + "}"
        return json.dumps(str(value) if isinstance(value, np.ndarray) else value)

    def run(self, row: int, library: str, place: Any, name: str, arguments: str | None) -> int:
        count = 0
        for number, sample in enumerate(self.samples if hasattr(place, name) else [], 1):
            scope = variables(sample, library, self.folder / f"{number}.txt")
            try:
                results = arrays_of(call(place, name, arguments, scope))
            except Exception:  # the library does not take this sample, or has retired the name
                continue
            fields = {"row": row, "library": library, "name": name, "sample": number}
            print(f"answer{self.literal(fields | {'results': results})}")
            count += 1
        return count

    def finish(self) -> None:
        for number, sample in enumerate(self.samples, 1):
            variables(sample, "NumPy", self.folder / f"{number}.txt")
            print(f"sample{self.literal(sample)}")
        np.savez(self.folder / "answers.npz", **self.arrays)


def answer_hints(answers: Answers) -> None:
    """Each line of hints.tsv has names, their arguments or "-", and a library or "-"."""
    for row, line in enumerate((answers.folder / "hints.tsv").read_text().splitlines(), 1):
        names, text, origin = line.split("\t")
        arguments = None if text == "-" else text
        for name in names.split():
            space, _, last = name.rpartition(".")
            for library in PLACES if origin == "-" else [origin]:
                tiers = PLACES[library][1:] if space else PLACES[library]
                for tier in tiers if library != "pandas" or name == "read_csv" else []:
                    if sum(answers.run(row, library, place, last, arguments) for place in tier):
                        break


def answer_page(answers: Answers) -> None:
    """The NumPy column of docs/from-numpy.md: its value, if it has one, and then `a` and `b`."""
    page = Path("docs/from-numpy.md").read_text().partition("## Recipes")[0]
    for source, ours in re.findall(r"(?m)^\|[^|]*\| `([^`]*)` \|.*\| `([^`]*)` \|$", page):
        scope = variables(answers.samples[0], "NumPy", answers.folder / "1.txt")
        np.save(answers.folder / "a.npy", scope["b"])
        scope["default_rng"] = np.random.default_rng
        source = source.replace('"a.npy"', repr(str(answers.folder / "a.npy")))
        try:
            value = eval(source, scope)
        except SyntaxError:
            exec(source, scope)
            value = None
        is_pair = type(value) is tuple and ", " in ours
        results = [] if value is None else [*map(np.asarray, value if is_pair else [value])]
        row = {"ours": ours, "results": results, "a": scope["a"], "b": scope["b"]}
        print(f"row{answers.literal(row)}")


def list_names() -> None:
    for prefix, places in NAMESPACES.items():
        for name in sorted({name for place in places for name in dir(place) if name[0] != "_"}):
            print(f'name("{prefix}{name}")')
    for name in ("float", "int", "byte", "double", "half", "long", "short", "complex"):
        theirs = getattr(torch.Tensor, name, None)
        meanings = [
            np.dtype(name).name,
            *([str(theirs(torch.ones(1)).dtype)[6:]] if theirs else []),
        ]
        print(f'habit("{name}", {", ".join(map(json.dumps, meanings))})')


if __name__ == "__main__":
    all_answers = Answers(sys.argv[1])
    answer_hints(all_answers)
    answer_page(all_answers)
    list_names()
    all_answers.finish()
