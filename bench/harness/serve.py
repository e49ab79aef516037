"""A Python worker's side of the exchange that workers.py describes."""

import sys
from collections.abc import Callable


def serve(answer: Callable[..., list[str]]) -> None:
    for line in sys.stdin:
        try:
            reply = ["ok", *answer(*line.rstrip("\n").split("\t"))]
        except Exception as error:
            reply = ["error", " ".join(repr(error).split())]
        print(*reply, sep="\t", flush=True)
