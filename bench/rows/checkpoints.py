"""Loading and mapping what torch.save wrote, from the system's cache, in CPU time."""

from pathlib import Path

from harness import Processes, Row, SelfTimedCase, scratch

ROUNDS = 5

SAVER = """
import torch
state = {{f"layers.{{k}}.weight": torch.full(({size},), float(k)) for k in range(1, {count} + 1)}}
torch.save(state, {path!r})
print(0)
"""

TIMER = """
import time
import torch
least = float("inf")
for _ in range({rounds}):
    start = time.process_time()
    result = torch.load({path!r}, mmap={mmap})
    least = min(least, time.process_time() - start)
    del result
print(least)
"""


def loading(name: str, count: int, size: int, mmap: bool = False) -> SelfTimedCase:
    def sample(run: Processes) -> str:
        path = Path(scratch().name, f"{count}x{size}.pt")
        if not path.exists():
            run.python(SAVER.format(count=count, size=size, path=str(path)))
        return str(path)

    def torch(run: Processes) -> float:
        return run.python(TIMER.format(rounds=ROUNDS, path=sample(run), mmap=mmap))

    def ours(run: Processes) -> float | None:
        return run.lua("load", ROUNDS, count, int(mmap), BENCH_FILE=sample(run))

    return SelfTimedCase(name, {"ours": ours, "torch": torch})


CASES = [
    loading("load .pt, 200 tensors, 100 MB", 200, 125_000),
    loading("map .pt, 200 tensors, 100 MB", 200, 125_000, mmap=True),
    loading("load .pt, 2,000 small tensors", 2000, 64),
]

ROWS = [Row("load .pt, beside torch.load", 1, CASES, in_mean=False)]
