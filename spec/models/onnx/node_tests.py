"""Usage: node_tests.py FOLDER

Finds the node tests of the onnx package that ONNX Runtime's Python module passes, and whose inputs
and outputs moontensor can hold. Writes FOLDER/cases.lua, and all their elements to FOLDER/elements.
"""

import ctypes
import json
import re
import sys
from pathlib import Path

import numpy as np
import onnx
import onnxruntime
from onnx import numpy_helper

DTYPES = re.compile(r"bool|u?int(8|16|32|64)|b?float(16|32|64)|complex\d+|float8_(e4m3fn|e5m2)")
# These could pass by luck.
UNSEEDED = {"Bernoulli", "Multinomial", "RandomUniform", "RandomUniformLike", "RandomNormalLike"}


def read(path, declared):
    """An array, or None for what is no tensor of ours."""
    if declared.HasField("tensor_type"):
        array = numpy_helper.to_array(onnx.load_tensor(path))
    elif declared.optional_type.elem_type.HasField("tensor_type"):
        array = numpy_helper.to_optional(onnx.OptionalProto.FromString(path.read_bytes()))
    else:
        return None
    return array if array is not None and DTYPES.fullmatch(array.dtype.name) else None


def read_all(folder, side, ports):
    return {
        port.name: read(folder / f"test_data_set_0/{side}_{k}.pb", port.type)
        for k, port in enumerate(ports)
    }


def as_value(array):
    """By way of raw bits, since the module converts no bfloat16 or float8 array."""
    if array.dtype.isbuiltin == 1:
        return onnxruntime.OrtValue.ortvalue_from_numpy(array)
    return onnxruntime.OrtValue.ortvalue_from_numpy_with_onnx_type(
        array.view(f"u{array.itemsize}"), onnx.helper.np_dtype_to_tensor_dtype(array.dtype)
    )


def matches(value, expected, rtol, atol):
    dtype = onnx.helper.tensor_dtype_to_np_dtype(value.element_type())
    if dtype != expected.dtype or tuple(value.shape()) != expected.shape:
        return False
    actual = np.frombuffer(ctypes.string_at(value.data_ptr(), expected.nbytes), dtype)
    if "float" not in dtype.name:
        return np.array_equal(actual, expected.ravel())
    return np.allclose(actual.astype(float), expected.ravel().astype(float), rtol, atol, True)


def python_passes(path, inputs, outputs, rtol, atol):
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    feed = {name: as_value(array) for name, array in inputs.items()}
    try:
        session = onnxruntime.InferenceSession(path, options, ["CPUExecutionProvider"])
        values = session.run_with_ort_values(list(outputs), feed)
    except Exception:  # The engine's errors have no other base.
        return False
    return all(matches(v, e, rtol, atol) for v, e in zip(values, outputs.values(), strict=True))


def stored(arrays, elements):
    fields = []
    for name, array in arrays.items():
        first = elements.tell() + 1
        elements.write(array.tobytes())
        shape = ", ".join(map(str, array.shape))
        fields.append(f'["{name}"] = {{"{array.dtype}", {{{shape}}}, {first}, {elements.tell()}}}')
    return "{" + ", ".join(fields) + "}"


def case(folder, elements):
    path = folder / "model.onnx"
    graph = onnx.load(path).graph
    inputs = read_all(folder, "input", graph.input)
    outputs = read_all(folder, "output", graph.output)
    if any(array is None for array in [*inputs.values(), *outputs.values()]):
        return ""
    settings = folder / "data.json"
    limits = json.loads(settings.read_text()) if settings.exists() else {}
    rtol, atol = limits.get("rtol", 1e-3), limits.get("atol", 1e-7)
    if any(node.op_type in UNSEEDED for node in graph.node):
        return ""
    if not python_passes(path, inputs, outputs, rtol, atol):
        return ""
    return (
        f'{{name = "{folder.name}", path = [[{path}]], rtol = {rtol}, atol = {atol},\n'
        f" inputs = {stored(inputs, elements)},\n outputs = {stored(outputs, elements)}}},\n"
    )


def main(target):
    onnxruntime.set_default_logger_severity(4)
    folders = sorted(Path(onnx.__file__).parent.glob("backend/test/data/node/test_*"))
    with open(target / "elements", "wb") as elements:
        cases = [case(folder, elements) for folder in folders]
    (target / "cases.lua").write_text("return {\n" + "".join(cases) + "}\n")


main(Path(sys.argv[1]))
