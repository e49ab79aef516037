"""Usage: small_models.py FOLDER

Writes the models that the specs beside this file run.
"""

import sys
from pathlib import Path

import numpy as np
import onnx
import onnx.parser

HEADER = '<ir_version: 10, opset_import: ["" : 21, "ai.onnx.ml" : 3]>'
GRAPHS = """
add (float[batch, 2] a, float[batch, 2] b) => (float[batch, 2] sum, float[batch, 2] product) {
    sum = Add(a, b)
    product = Mul(a, b)
}

scores (float[batch, 3] pixels) => (float[batch] scores) <float[3] weights = {1, 2, 3}> {
    scores = MatMul(pixels, weights)
}

negate (float[n] x) => (float[n] y) { y = Neg(x) }

count (bool[n] mask) => (float[n] y) { y = Cast <to = 1> (mask) }

shapeless (float[] x) => (float[] y) { y = Neg(x) }

scalars (int64 count, bool flag) => (int64 twice, bool opposite) {
    twice = Add(count, count)
    opposite = Not(flag)
}

aliases (float[2] x) => (float[2] x, float[2] same, float[1, 2] row, float[2] w, float[2] folded)
    <float[2] w = {5, 6}, int64[2] shape = {1, 2}> {
    same = Identity(x)
    row = Reshape(x, shape)
    folded = Neg(w)
}

optional (float[2] x, optional(float[2]) extra, float[2] w)
    => (bool given, float[2] y, optional(float[2]) echo) <float[2] w = {1, 1}> {
    given = OptionalHasElement(extra)
    y = Add(x, w)
    echo = Identity(extra)
}

words (string[n] text) => (string[n] same) { same = Identity(text) }

containers (float[1, 2] x) => (float[1, 2] y, seq(float[1, 2]) list, seq(map(int64, float)) odds) {
    y = Neg(x)
    list = SequenceConstruct(x)
    odds = ai.onnx.ml.ZipMap <classlabels_int64s = [0, 1]> (x)
}

gather (float[3] x, int64[n] at) => (float[n] y) <float[1] unused = {0}> { y = Gather(x, at) }

reshape (float[n] x, int64[1] shape) => (float[m] y) { y = Reshape(x, shape) }

square (float[n, n] x) => (float[n, n] y) { y = MatMul(x, x) }

repeat (int64 count, float[1] x) => (float[1] y) {
    y = Loop(count, , x) <body = step (int64 i, bool more, float[1] a) => (bool on, float[1] b) {
        on = Identity(more)
        b = Neg(a)
    }>
}
"""


def parse(graph):
    return onnx.parser.parse_model(f"{HEADER}\n{graph}")


def main(folder):
    for graph in GRAPHS.strip().split("\n\n"):
        onnx.save(parse(graph), folder / f"{graph.split()[0]}.onnx")

    model = parse("external (float[1024] x) => (float[1024] y, float[1024] w) { y = Add(x, w) }")
    weights = np.arange(1, 1025, dtype=np.float32)
    model.graph.initializer.append(onnx.numpy_helper.from_array(weights, "w"))
    onnx.save(model, folder / "external.onnx", save_as_external_data=True, location="external.data")


main(Path(sys.argv[1]))
