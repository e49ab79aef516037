"""Whole jobs, each written as a user of that library would write it."""

import numpy as np
from harness import Case, Maker, Row, integers, normals

STATISTICS = "mean, deviation = (0.485, 0.456, 0.406), (0.229, 0.224, 0.225)\n"
CROP = "frame[428:652, 848:1072]"

# The work of examples/frames/demo.lua.
FRAME = Case(
    "Crop, normalise and transpose a frame",
    "prepare_frame",
    {"frame": integers(1080, 1920, 3, below=256, dtype="uint8")},
    setup={
        "numpy": STATISTICS + "mean, deviation = np.float32(mean), np.float32(deviation)",
        "torch": STATISTICS + "mean, deviation = torch.tensor(mean), torch.tensor(deviation)",
        "jax": STATISTICS + "mean, deviation = jnp.float32(mean), jnp.float32(deviation)",
    },
    numpy=(
        f"x = ({CROP}.astype(np.float32) / 255 - mean) / deviation\n"
        "x.transpose(2, 0, 1).copy()[None]",
        f"x = {CROP}.transpose(2, 0, 1).astype(np.float32, order='C')\n"
        "((x / 255 - mean[:, None, None]) / deviation[:, None, None])[None]",
    ),
    torch=(
        f"(({CROP}.float() / 255 - mean) / deviation).permute(2, 0, 1).contiguous()[None]",
        f"x = {CROP}.permute(2, 0, 1).contiguous().float()\n"
        "x.div_(255).sub_(mean[:, None, None]).div_(deviation[:, None, None])[None]",
    ),
    jax=f"(({CROP}.astype(jnp.float32) / 255 - mean) / deviation).transpose(2, 0, 1)[None]",
)


def unit_vectors(*shape: int) -> Maker:
    def make(rng: np.random.Generator) -> np.ndarray:
        vectors = rng.standard_normal(shape, np.float32)
        return (vectors / np.linalg.norm(vectors, axis=-1, keepdims=True)).astype(np.float16)

    return make


BEST_TEN = "\ni = np.argpartition(s, -10)[-10:]\ns[i[np.argsort(-s[i])]]"
# The scores are compared and not the rows, which may swap places when rounded to float16.
SEARCH = Case(
    "Ten nearest of 100000x384 float16 embeddings",
    "search",
    {"table": unit_vectors(100_000, 384), "query": unit_vectors(384)},
    numpy=f"s = table.astype(np.float32) @ query.astype(np.float32){BEST_TEN}",
    torch="torch.topk(table @ query, 10).values",
    jax="jax.lax.top_k(jnp.matmul(table, query, preferred_element_type=jnp.float32), 10)[0]",
    tolerance=1e-3,
)

WIDTHS = (784, 256, 128, 10)


def weights(outputs: int, inputs: int) -> Maker:
    return lambda rng: rng.standard_normal((outputs, inputs), np.float32) / inputs**0.5


def perceptron(batch: int) -> Case:
    inputs = {"x": normals(batch, WIDTHS[0])}
    for layer in (1, 2, 3):
        inputs[f"w{layer}"] = weights(WIDTHS[layer], WIDTHS[layer - 1])
        inputs[f"b{layer}"] = normals(WIDTHS[layer])
    return Case(
        f"MLP 784-256-128-10, batch of {batch}",
        "perceptron",
        inputs,
        setup={"torch": "linear = torch.nn.functional.linear"},
        numpy="""
            h = np.maximum(np.maximum(x @ w1.T + b1, 0) @ w2.T + b2, 0) @ w3.T + b3
            e = np.exp(h - h.max(-1, keepdims=True))
            e / e.sum(-1, keepdims=True)""",
        torch="linear(linear(linear(x, w1, b1).relu_(), w2, b2).relu_(), w3, b3).softmax(-1)",
        jax="""
            h = jax.nn.relu(jax.nn.relu(x @ w1.T + b1) @ w2.T + b2)
            jax.nn.softmax(h @ w3.T + b3)""",
        tolerance=1e-4,
    )


ROWS = [Row(case.name, 1, [case]) for case in (FRAME, SEARCH, perceptron(1), perceptron(64))]
