"""Times moontensor beside its peers. A family in bench/rows/ needs only the names below."""

from harness.data import Maker, floats, integers, normals, output
from harness.model import Case, Figure, Processes, Row, SelfTimedCase

__all__ = [
    "Case",
    "Figure",
    "Maker",
    "Processes",
    "Row",
    "SelfTimedCase",
    "floats",
    "integers",
    "normals",
    "output",
]
