"""Converting a 1080p image between layouts, and moving it to and from an OpenCL device."""

from typing import Any

import numpy as np
from harness import Case, Figure, Processes, Row

HEIGHT, WIDTH = 1080, 1920
SHAPES = {
    "NCHW": (1, 3, HEIGHT, WIDTH),
    "NHWC": (1, HEIGHT, WIDTH, 3),
    "NC4HW4": (1, 1, HEIGHT, WIDTH, 4),
}

PACKED = f"out = np.zeros({SHAPES['NC4HW4']}, a.dtype)\n"
SPELLINGS = {
    ("NCHW", "NHWC"): (
        "a.transpose(0, 2, 3, 1).copy()",
        "np.stack([a[:, c] for c in range(3)], -1)",
    ),
    ("NHWC", "NCHW"): ("a.transpose(0, 3, 1, 2).copy()",),
    ("NCHW", "NC4HW4"): (
        PACKED + "out[:, 0, :, :, :3] = a.transpose(0, 2, 3, 1)\nout",
        PACKED + "for c in range(3): out[:, 0, :, :, c] = a[:, c]\nout",
    ),
    ("NHWC", "NC4HW4"): (
        PACKED + "out[:, 0, :, :, :3] = a\nout",
        PACKED + "for c in range(3): out[:, 0, :, :, c] = a[..., c]\nout",
    ),
    ("NC4HW4", "NCHW"): ("a[:, 0, :, :, :3].transpose(0, 3, 1, 2).copy()",),
    ("NC4HW4", "NHWC"): (
        "a[:, 0, :, :, :3].copy()",
        "np.stack([a[:, 0, :, :, c] for c in range(3)], -1)",
    ),
}


def conversion(source: str, target: str, dtype: str) -> Row:
    def image(rng: np.random.Generator) -> Any:
        return rng.integers(0, 256, SHAPES[source]).astype(dtype)

    name = f"1080p {dtype} {source} to {target}"
    case = Case(name, f"{source}_to_{target}", {"a": image}, numpy=SPELLINGS[source, target])
    return Row(name, 1, [case], in_mean=False)


def transfer(direction: str) -> Figure:
    def ratio(run: Processes) -> float | None:
        return run.lua(direction)

    return Figure(
        f"OpenCL {direction} of a 1080p image, over the bare driver call", 1.2, "times", ratio
    )


ROWS = [
    *(conversion(*pair, dtype) for dtype in ("uint8", "float32") for pair in SPELLINGS),
    transfer("upload"),
    transfer("download"),
]
