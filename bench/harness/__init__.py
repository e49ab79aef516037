"""Times moontensor beside its peers. A family in bench/rows/ needs only the names below."""

from harness.data import Maker, floats, integers, normals, output, scratch
from harness.model import Case, Figure, File, Growth, Processes, Row, SelfTimedCase, Speedup

__all__ = [
    "Case",
    "Figure",
    "File",
    "Growth",
    "Maker",
    "Processes",
    "Row",
    "SelfTimedCase",
    "Speedup",
    "floats",
    "integers",
    "normals",
    "output",
    "scratch",
]
