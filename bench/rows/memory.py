"""What a loop of large temporaries costs when it never calls the collector."""

import math

from harness import Figure, Processes


def slowdown_beside_tables(run: Processes) -> float:
    least = {0: math.inf, 200: math.inf}
    for _ in range(2):
        for megabytes in least:
            least[megabytes] = min(least[megabytes], run.lua("seconds", megabytes) or math.inf)
    return least[200] / least[0]


ROWS = [
    Figure(
        "2,000 temporaries of 8 MB grow the process by", 64, "MB", lambda run: run.lua("growth")
    ),
    Figure("Their time beside 200 MB of live Lua tables", 3, "times", slowdown_beside_tables),
]
