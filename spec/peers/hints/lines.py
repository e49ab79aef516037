"""Answers for lines_spec.lua: runs each line of lines.txt with each file of variables."""

import sys
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd


def run(line: str, variables: dict[str, Any]) -> Any:
    """The value of an expression, or `a` after a statement."""
    scope = {name: value.copy() if value.ndim else int(value) for name, value in variables.items()}
    scope |= {"np": np, "pd": pd}
    try:
        return eval(line, scope)
    except SyntaxError:
        exec(line, scope)
        return scope["a"]


if __name__ == "__main__":
    folder = Path(sys.argv[1])
    lines = (folder / "lines.txt").read_text().splitlines()
    answers: dict[str, Any] = {}
    for path in folder.glob("variables*.npz"):
        sample = dict(np.load(path))
        for number, source in enumerate(lines, 1):
            answers[f"{path.stem} {number}"] = np.array(run(source, sample))
    np.savez(folder / "answers.npz", **answers)
