"""How soon the moontensor command prompts, and how long plots of ten million points take."""

import math
import os
import pty
import shlex
import subprocess
import time
from functools import partial
from pathlib import Path

from harness import Figure, Processes

COMMAND = Path(__file__).resolve().parents[2] / "bin" / "moontensor"
KINDS = ("line", "scatter", "histogram", "image")  # as in exploring.lua


def seconds_to_prompt(command: list[str]) -> float:
    """On a terminal, so that libedit loads."""
    ours, theirs = pty.openpty()
    environment = {**os.environ, "TERM": "xterm", "MOONTENSOR_HISTORY": ""}
    start = time.perf_counter()
    with subprocess.Popen(
        command, stdin=theirs, stdout=theirs, stderr=theirs, env=environment
    ) as process:
        os.close(theirs)
        shown = b""
        while b"\n> " not in shown:
            more = os.read(ours, 4096)
            if not more:
                raise RuntimeError(f"{command} ended without a prompt: {shown!r}")
            shown += more
        seconds = time.perf_counter() - start
        process.kill()
    os.close(ours)
    return seconds


def prompt_delay(_: Processes) -> float:
    lua = shlex.split(os.environ.get("MOONTENSOR_BENCH_LUA", "luajit"))
    bare = ours = math.inf
    for _round in range(15):
        bare = min(bare, seconds_to_prompt([*lua, "-i"]))
        ours = min(ours, seconds_to_prompt([*lua, str(COMMAND)]))
    return (ours - bare) * 1000


def plot_seconds(kind_number: int, is_log: int, run: Processes) -> float | None:
    return run.lua("plot", kind_number, is_log)


ROWS = [
    Figure("The prompt comes later than bare Lua's by", 30, "ms", prompt_delay),
    *(
        Figure(f"plot.{kind} of ten million points", 1, "s", partial(plot_seconds, number, 0))
        for number, kind in enumerate(KINDS, 1)
    ),
    Figure("plot.line of as many, with log axes and limits", 1, "s", partial(plot_seconds, 1, 1)),
]
