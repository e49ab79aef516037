"""Inference layers. NumPy has none, so its spellings here only supply the expected results."""

from harness import Case, Maker, Row, integers, normals

NUMPY = """
def windows(x, size, stride, padding, fill=0):
    padded = np.pad(x, [(0, 0), (0, 0), (padding,) * 2, (padding,) * 2], constant_values=fill)
    every = np.lib.stride_tricks.sliding_window_view(padded, size, (2, 3))
    return every[:, :, ::stride, ::stride]

def conv2d(x, w, stride, groups):
    patches = windows(x, w.shape[2:], stride, w.shape[2] // 2)
    patches = patches.reshape(len(x), groups, -1, *patches.shape[2:])
    w = w.reshape(groups, -1, *w.shape[1:])
    y = np.einsum('ngcyxij,gfcij->ngfyx', patches, w, optimize=True)
    return y.reshape(len(x), -1, *y.shape[3:])

def softmax(x, axis=-1):
    e = np.exp(x - x.max(axis, keepdims=True))
    return e / e.sum(axis, keepdims=True)

def standardized(x):
    return (x - x.mean(-1, keepdims=True)) / np.sqrt(x.var(-1, keepdims=True) + 1e-5)

def doubled(x, axis):
    n = x.shape[axis]
    near = np.arange(2 * n) // 2
    far = np.clip(near + np.arange(2 * n) % 2 * 2 - 1, 0, n - 1)
    return 0.75 * x.take(near, axis) + 0.25 * x.take(far, axis)
"""


def layer(
    name: str, function: str, inputs: dict[str, Maker], numpy: str, torch: str, jax: str = ""
) -> Case:
    setup = {"numpy": NUMPY, "torch": "F = torch.nn.functional"}
    return Case(
        name, function, inputs, numpy=numpy, torch=torch, jax=jax or (), setup=setup, tolerance=1e-3
    )


def conv(
    channels: int, filters: int, side: int, size: int, stride: int = 1, groups: int = 1
) -> Case:
    kind = "depthwise" if groups > 1 else f"to {filters}"
    return layer(
        f"conv2d {channels}x{side}x{side} {kind}, {size}x{size}/{stride}",
        f"conv2d_stride_{stride}",
        {
            "x": normals(1, channels, side, side),
            "w": normals(filters, channels // groups, size, size),
        },
        f"conv2d(x, w, {stride}, {groups})",
        f"F.conv2d(x, w, None, {stride}, {size // 2}, 1, {groups})",
    )


SQUARE = {"x": normals(1024, 1024)}
IMAGE = {"x": normals(1, 64, 112, 112)}
HEADS = {name: normals(8, 512, 64) for name in "qkv"}
SOFTMAX = layer(
    "1024x1024 softmax", "softmax", SQUARE, "softmax(x)", "x.softmax(-1)", "jax.nn.softmax(x)"
)
DENSE = [
    conv(3, 64, 224, 7, 2),
    conv(64, 64, 56, 3),
    conv(128, 256, 28, 3, 2),
    conv(512, 512, 7, 3),
    conv(256, 64, 56, 1),
    conv(1024, 256, 14, 1),
    conv(1, 1, 1024, 5),
]
DEPTHWISE = [
    conv(32, 32, 112, 3, groups=32),
    conv(144, 144, 56, 3, 2, groups=144),
    conv(384, 384, 14, 3, groups=384),
    conv(960, 960, 7, 3, groups=960),
]
OTHERS = [
    layer(
        "softmax of short rows", "softmax", {"x": normals(10**5, 10)}, "softmax(x)", "x.softmax(-1)"
    ),
    layer("softmax over channels", "softmax_channels", IMAGE, "softmax(x, 1)", "x.softmax(1)"),
    layer("layer_norm", "layer_norm", SQUARE, "standardized(x)", "F.layer_norm(x, (1024,))"),
    layer(
        "batch_norm",
        "batch_norm",
        {**IMAGE, "m": normals(64)},
        "(x - m[:, None, None]) / np.sqrt(m * m + 1e-5)[:, None, None]",
        "F.batch_norm(x, m, m * m)",
    ),
    layer("silu", "silu", SQUARE, "x / (1 + np.exp(-x))", "F.silu(x)"),
    # The tanh form is the nearest that NumPy has, and is within the tolerance.
    layer(
        "gelu",
        "gelu",
        SQUARE,
        "x / 2 * (1 + np.tanh(0.7978846 * (x + 0.044715 * x * x * x)))",
        "F.gelu(x)",
    ),
    layer(
        "max_pool2d",
        "max_pool",
        IMAGE,
        "windows(x, (3, 3), 2, 1, -np.inf).max((4, 5))",
        "F.max_pool2d(x, 3, 2, 1)",
    ),
    layer(
        "avg_pool2d",
        "avg_pool",
        IMAGE,
        "windows(x, (2, 2), 2, 0).mean((4, 5))",
        "F.avg_pool2d(x, 2)",
    ),
    layer(
        "bilinear x2",
        "bilinear",
        {"x": normals(1, 3, 360, 640)},
        "doubled(doubled(x, 3), 2)",
        "F.interpolate(x, scale_factor=2, mode='bilinear')",
    ),
    layer(
        "attention",
        "attention",
        HEADS,
        "softmax(q @ k.mT / 8) @ v",
        "F.scaled_dot_product_attention(q[None], k[None], v[None])[0]",
    ),
]

RECURRENT = """
import torch
module = torch.nn.{kind}(wi.shape[1], wh.shape[1], batch_first=True)
module.load_state_dict(dict(zip(module.state_dict(), map(torch.as_tensor, (wi, wh, bi, bh)))))
"""


def recurrent(kind: str, batch: int, features: int, hidden: int) -> Case:
    sums = (4 if kind == "LSTM" else 3) * hidden

    def weights(*shape: int) -> Maker:
        return lambda rng: (rng.uniform(-1, 1, shape) / hidden**0.5).astype("float32")

    inputs = {"x": normals(batch, 100, features), "wi": weights(sums, features)}
    inputs |= {"wh": weights(sums, hidden), "bi": weights(sums), "bh": weights(sums)}
    setup = RECURRENT.format(kind=kind)
    return Case(
        f"{kind} {batch}x100x{features} to {hidden}",
        kind.lower(),
        inputs,
        mkl="module(x)[0]",
        onnxruntime="run(x)[0]",
        setup={"mkl": setup, "onnxruntime": setup + "run = session(module, x)"},
        tolerance=1e-3,
    )


# Every contender reads the pixels as they lie, so ONNX Runtime resizes the middle two axes.
ONNX_RESIZE = """
import onnx.parser
run = session(onnx.parser.parse_model('''
    <ir_version: 9, opset_import: ["" : 19]>
    resize (uint8[1, 3000, 4000, 3] x) => (uint8[1, {0}, {1}, 3] y)
    <int64[4] sizes = {{1, {0}, {1}, 3}}>
    {{ y = Resize<mode = "linear", antialias = {2}, exclude_outside = {2}>(x, "", "", sizes) }}
''').SerializeToString())
"""


def resize(mode: str, height: int, width: int, antialias: bool) -> Case:
    size, filtered = (height, width), f"Image.{mode.upper()}"
    options = f"{size}, None, '{mode}', antialias={antialias}"
    by_pillow = f"np.asarray(image.resize({size[::-1]}, {filtered})).transpose(2, 0, 1)[None]"
    return Case(
        f"photo to {height}x{width}, {mode}{', antialiased' * antialias}",
        f"{mode}_{height}{'_antialiased' * antialias}",
        {"x": integers(3000, 4000, 3, below=256, dtype="uint8")},
        mkl=f"F.interpolate(x[None].permute(0, 3, 1, 2), {options})",
        onnxruntime="run(x[None])[0].transpose(0, 3, 1, 2)" if mode == "bilinear" else (),
        pillow=by_pillow if antialias else (),
        setup={
            "onnxruntime": ONNX_RESIZE.format(height, width, int(antialias)),
            "pillow": "image = Image.fromarray(x)",
        },
        levels=2,
    )


LSTMS = [recurrent("LSTM", batch, 128, hidden) for batch in (1, 32) for hidden in (128, 256)]
PHOTOS = [
    resize("bilinear", 224, 224, True),
    resize("bicubic", 224, 224, True),
    resize("bilinear", 224, 224, False),
    resize("bilinear", 1080, 1440, True),
]

ROWS = [
    Row(SOFTMAX.name, 1.1, [SOFTMAX]),
    Row("conv2d", 0.5, DENSE),
    Row("depthwise conv2d", 0.5, DEPTHWISE),
    Row("other layers", 0.8, OTHERS),
    Row("an LSTM layer", 1, LSTMS),
    Row("a GRU layer", 1, [recurrent("GRU", batch, 128, 256) for batch in (1, 32)]),
    Row("resizing a 12-megapixel uint8 photo", 1, PHOTOS),
]
