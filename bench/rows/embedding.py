"""What a host is promised: frames that allocate nothing, prompt interrupts, and flat memory."""

import os
import subprocess

from harness import Figure, Processes
from harness.model import BENCH
from harness.workers import BenchError

# tools/make/embed.mk sets these.
IS_QUICK = bool(os.environ.get("MOONTENSOR_BENCH_QUICK"))
NGINX_ROOT = os.environ.get("MOONTENSOR_BENCH_NGINX")


def interrupt_delay(run: Processes) -> float | None:
    """The longest stretch without a poll, in the first seconds of each operation."""
    elements, seconds = (2**12, 0.1) if IS_QUICK else (2**24, 1.5)
    return run.lua("interrupt_delay", elements, seconds)


def sandbox_delay(run: Processes) -> float | None:
    """Each operation runs to its end, so that every phase of it is seen."""
    return run.lua("sandbox_delay", 2**12 if IS_QUICK else 2000**2, 600)


def lapack_delay(run: Processes) -> float | None:
    return run.lua("lapack_delay", 2**12 if IS_QUICK else 4 * 512**2, 1.5)


def nginx_growth(_: Processes) -> float | None:
    if not NGINX_ROOT:
        return None
    command = [str(BENCH.parent / "examples/embed/nginx/demo.sh"), NGINX_ROOT, "100000"]
    demo = subprocess.run(command, capture_output=True, text=True, check=False)
    if demo.returncode != 0:
        raise BenchError(demo.stdout + demo.stderr)
    return float(demo.stdout.split()[-1])


ROWS = [
    Figure(
        "A warm frame of `out` forms allocates",
        0,
        "times",
        lambda run: run.lua("frame_allocations"),
    ),
    Figure("The longest wait for an interrupt", 50, "ms", interrupt_delay),
    Figure("The same in a sandbox's svd, eigh and lstsq of 2,000 rows", 50, "ms", sandbox_delay),
    Figure("The same in LAPACK's svd, eig and lstsq of 512 x 512", 50, "ms", lapack_delay),
    Figure("100,000 requests grow nginx's two workers by", 512, "kB", nginx_growth),
]
