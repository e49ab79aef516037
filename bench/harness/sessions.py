"""ONNX Runtime's sessions, for the spellings of that peer."""

import importlib
import io
import os
import warnings
from collections.abc import Callable
from typing import Any

from harness.data import Array


def exported(module: Any, inputs: tuple[Array, ...]) -> bytes:
    torch: Any = importlib.import_module("torch")
    file = io.BytesIO()
    with warnings.catch_warnings(action="ignore"):
        torch.onnx.export(module, tuple(map(torch.from_numpy, inputs)), file, dynamo=False)
    return file.getvalue()


def session(model: Any, *examples: Array) -> Callable[..., list[Array]]:
    """`model` is a file's path or contents, or a PyTorch module to export for these inputs."""
    runtime: Any = importlib.import_module("onnxruntime")
    options = runtime.SessionOptions()
    options.intra_op_num_threads = int(os.environ["OMP_NUM_THREADS"])
    options.add_session_config_entry("session.intra_op.allow_spinning", "0")
    source = model if isinstance(model, (str, bytes)) else exported(model, examples)
    engine = runtime.InferenceSession(source, options, ["CPUExecutionProvider"])
    names = [each.name for each in engine.get_inputs()]
    return lambda *inputs: list(engine.run(None, dict(zip(names, inputs, strict=True))))
