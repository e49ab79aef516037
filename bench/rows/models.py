"""Networks and their layers, with random weights."""

from harness import Case, Maker, Row, normals


def layer(name: str, function: str, inputs: dict[str, Maker], call: str) -> Case:
    """`call` computes with `x`; ONNX Runtime holds the other inputs as constants."""
    constants = "\n".join(f"{key} = torch.from_numpy({key})" for key in inputs if key != "x")
    export = f"""
import torch, torch.nn.functional as F
{constants}
class Layer(torch.nn.Module):
    def forward(self, x):
        return {call}
run = session(Layer(), x)
"""
    setup = {"onnxruntime": export}
    return Case(name, function, inputs, mkl=call, onnxruntime="run(x)", setup=setup, tolerance=1e-3)


def linear(rows: int) -> Case:
    inputs = {"x": normals(rows, 384), "w": normals(1536, 384), "b": normals(1536)}
    return layer(f"linear {rows}x384 to 1536", "linear", inputs, "F.linear(x, w, b)")


def conv(channels: int, filters: int, side: int, size: int, stride: int = 1) -> Case:
    """MobileNet's wider kernels are all depthwise."""
    groups = channels if size > 1 else 1
    return layer(
        f"{channels}x{side}x{side} to {filters}, {size}x{size}/{stride}",
        f"conv2d_stride_{stride}",
        {
            "x": normals(1, channels, side, side),
            "w": normals(filters, channels // groups, size, size),
            "b": normals(filters),
        },
        f"F.conv2d(x, w, b, {stride}, {size // 2}, 1, {groups})",
    )


POINTWISE = [
    conv(16, 96, 112, 1),
    conv(144, 24, 56, 1),
    conv(32, 192, 28, 1),
    conv(384, 64, 14, 1),
    conv(160, 960, 7, 1),
]
DEPTHWISE = [
    conv(32, 32, 112, 3),
    conv(144, 144, 56, 3, 2),
    conv(192, 192, 28, 3),
    conv(384, 384, 14, 3),
    conv(960, 960, 7, 3),
]

ROWS = [
    Row("MobileNet's 1x1 convolutions", 1, POINTWISE),
    Row("MobileNet's depthwise convolutions", 1, DEPTHWISE),
    Row("linear with few rows", 1, [linear(rows) for rows in (1, 2, 4, 5, 8, 16, 32, 64)]),
]
