"""Networks and their layers, with random weights."""

from harness import Case, File, Maker, Row, integers, normals

# Each defines `model`, with the same weights every time. transformers takes seconds to import, so
# the encoder is written out; it does the same work as BertModel.
MINILM = """
import torch, torch.nn as nn, torch.nn.functional as F

class Layer(nn.Module):
    def __init__(self):
        super().__init__()
        self.query, self.key, self.value, self.mix = (nn.Linear(384, 384) for _ in range(4))
        self.widen, self.narrow = nn.Linear(384, 1536), nn.Linear(1536, 384)
        self.first, self.second = nn.LayerNorm(384), nn.LayerNorm(384)

    def forward(self, x):
        parts = self.query, self.key, self.value
        q, k, v = (part(x).view(len(x), -1, 12, 32).transpose(1, 2) for part in parts)
        heads = F.scaled_dot_product_attention(q, k, v).transpose(1, 2).reshape(x.shape)
        x = self.first(x + self.mix(heads))
        return self.second(x + self.narrow(F.gelu(self.widen(x))))

class Encoder(nn.Module):
    def __init__(self):
        super().__init__()
        self.words, self.places = nn.Embedding(30522, 384), nn.Embedding(512, 384)
        self.norm, self.layers = nn.LayerNorm(384), nn.Sequential(*(Layer() for _ in range(6)))

    def forward(self, ids):
        return self.layers(self.norm(self.words(ids) + self.places.weight[: ids.shape[1]]))

torch.manual_seed(1)
model = Encoder().eval()
"""
RESNET = """
import torch, torchvision
torch.manual_seed(1)
model = torchvision.models.resnet18().eval()
for norm in model.modules():
    if isinstance(norm, torch.nn.BatchNorm2d):
        norm.running_mean.uniform_(-0.1, 0.1)
        norm.running_var.uniform_(1, 2)
"""
SAVE = "import safetensors.torch; safetensors.torch.save_file(model.state_dict(), path)"


def network(name: str, function: str, source: str, x: Maker) -> Row:
    case = Case(
        name,
        function,
        {"weights": File(".safetensors", source + SAVE), "x": x},
        mkl="model(x)",
        onnxruntime="run(x)",
        setup={"mkl": source, "onnxruntime": source + "run = session(model, x)"},
        tolerance=1e-4,
    )
    return Row(name, 1, [case])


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
    network("MiniLM, 1x16 tokens", "minilm", MINILM, integers(1, 16, below=30522)),
    network("MiniLM, 8x128 tokens", "minilm", MINILM, integers(8, 128, below=30522)),
    network("ResNet-18, 224x224", "resnet", RESNET, normals(1, 3, 224, 224)),
    Row("MobileNet's 1x1 convolutions", 1, POINTWISE),
    Row("MobileNet's depthwise convolutions", 1, DEPTHWISE),
    Row("linear with few rows", 1, [linear(rows) for rows in (1, 2, 4, 5, 8, 16, 32, 64)]),
]
