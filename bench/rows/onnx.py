"""moontensor.onnx beside ONNX Runtime's Python module, on the same model."""

from harness import Case, File, Maker, Row, normals


def case(
    name: str, x: Maker, nodes: str, function: str = "run", **weights: tuple[int, ...]
) -> Case:
    """`nodes` computes y from x and random `weights`, in ONNX's text format."""
    code = f"""
import onnx, onnx.parser
model = onnx.parser.parse_model(
    '<ir_version: 10, opset_import: ["" : 21]> work (float[] x) => (float[] y) {{ {nodes} }}'
)
for name, shape in {weights}.items():
    weight = np.random.default_rng(1).standard_normal(shape, np.float32) / 20
    model.graph.initializer.append(onnx.numpy_helper.from_array(weight, name))
onnx.save(model, path)
"""
    return Case(
        name,
        function,
        {"model": File(".onnx", code), "x": x},
        onnxruntime="run(x)",
        setup={"onnxruntime": "run = session(model)"},
    )


CASES = [
    case("one operator on 16 elements", normals(16), "y = Relu(x)"),
    case("one operator on 1e6 elements", normals(10**6), "y = Relu(x)"),
    case("the same, freeing each result", normals(10**6), "y = Relu(x)", "run_and_free"),
    case(
        "feed-forward block, 128x384",
        normals(128, 384),
        "h = MatMul(x, up) g = Gelu(h) y = MatMul(g, down)",
        up=(384, 1536),
        down=(1536, 384),
    ),
    case(
        "two convolutions, 64x56x56",
        normals(1, 64, 56, 56),
        "h = Conv(x, first) r = Relu(h) y = Conv(r, second)",
        first=(64, 64, 3, 3),
        second=(64, 64, 3, 3),
    ),
]

ROWS = [Row(f"onnx: {each.name}", 0.95, [each]) for each in CASES]
