"""Sets of dtypes, as tuples of names to join with +, and the way to PyTorch and back."""

from typing import Any

import ml_dtypes  # Teaches NumPy the names of bfloat16 and the float8 types.
import numpy as np

BOOL = ("bool",)
SIGNED = ("int8", "int16", "int32", "int64")
UNSIGNED = ("uint8", "uint16", "uint32", "uint64")
FLOAT = ("float16", "float32", "float64")
COMPLEX = ("complex64", "complex128")
BFLOAT16 = ("bfloat16",)
FLOAT8 = ("float8_e4m3fn", "float8_e5m2")
INTEGER = SIGNED + UNSIGNED
REAL = INTEGER + FLOAT
INEXACT = FLOAT + COMPLEX
NUMERIC = REAL + COMPLEX
STANDARD = BOOL + NUMERIC  # those that NumPy computes with
ALL = STANDARD + BFLOAT16 + FLOAT8


def kind(dtype: Any) -> str:
    """NumPy's letter (b, i, u, f or c), with f for bfloat16 and float8 too."""
    letter = np.dtype(dtype).kind
    return letter if letter in "biuc" else "f"


def float_info(dtype: Any) -> Any:
    return ml_dtypes.finfo(dtype)


def to_torch(array: Any) -> Any:
    import torch

    array = np.array(array, order="C")
    if array.dtype.name == "bfloat16":
        return torch.from_numpy(array.view("int16")).view(torch.bfloat16)
    return torch.from_numpy(array)


def from_torch(tensor: Any) -> np.ndarray:
    import torch

    tensor = tensor.detach().resolve_conj().resolve_neg()
    if tensor.dtype == torch.bfloat16:
        return tensor.view(torch.int16).numpy().view("bfloat16")
    return tensor.numpy()
