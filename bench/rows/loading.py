"""Loading the library, in CPU time. The other peers all import NumPy first."""

from harness import Row, SelfTimedCase

IMPORT_NUMPY = """
import time
start = time.process_time()
import numpy
print(time.process_time() - start)
"""

LOAD = SelfTimedCase(
    "Loading the module",
    {"ours": lambda run: run.lua("load"), "numpy": lambda run: run.python(IMPORT_NUMPY)},
)

ROWS = [Row(LOAD.name, 15, [LOAD])]
