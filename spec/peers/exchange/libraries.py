"""The peers' side of the exchange matrix. NumPy, on its own, says what every case must hold."""

import jax
import jax.numpy as jnp
import ml_dtypes
import numpy as np
import pyarrow as pa
import torch

jax.config.update("jax_enable_x64", True)

FORMS = {
    "contiguous": lambda a: a,
    "transposed": lambda a: a.T,
    "sliced": lambda a: a[1:3, 1::2],
    "reversed": lambda a: a[::-1],
    "broadcast": lambda a: np.broadcast_to(a[1], (4, 6)),
    "empty": lambda a: a[:0],
    "0-d": lambda a: a[2, 3, ...],
    "read-only": lambda a: np.lib.stride_tricks.as_strided(a, writeable=False),
}


def base(dtype):
    values = np.arange(1, 25).reshape(4, 6)
    if dtype == "bool":
        return values % 3 == 0
    if dtype.startswith("complex"):
        values = values - 2j * values
    return values.astype(getattr(ml_dtypes, dtype, dtype))


def base_bytes(dtype):
    return base(dtype).tobytes()


def summary(dtype, shape, data):
    return f"{dtype} {tuple(shape)} {data.hex()}"


def summary_of_array(array):
    return summary(array.dtype, array.shape, array.tobytes())


def expected(dtype, form):
    if dtype in ("bfloat16", "float8_e4m3fn", "float8_e5m2") and form == "read-only":
        form = "contiguous"  # as_strided does not know these dtypes
    return summary_of_array(FORMS[form](base(dtype)))


class NumPy:
    take = staticmethod(np.from_dlpack)
    summarise = staticmethod(summary_of_array)

    def make(self, dtype, form):
        return FORMS[form](base(dtype))

    def address(self, array):
        return array.ctypes.data

    def fill_with_ones(self, array):
        array[...] = 1


class PyTorch:
    take = staticmethod(torch.from_dlpack)

    def make(self, dtype, form):
        data = torch.frombuffer(bytearray(base_bytes(dtype)), dtype=torch.uint8)
        tensor = data.view(getattr(torch, dtype)).reshape(4, 6)
        if form == "reversed":  # PyTorch has neither negative strides nor read-only tensors
            return data.reshape(4, -1).flip(0).view(tensor.dtype)
        if form == "broadcast":
            return tensor[1].expand(4, 6)
        return tensor if form == "read-only" else FORMS[form](tensor)

    def summarise(self, tensor):
        packed = torch.empty(tensor.shape, dtype=tensor.dtype).copy_(tensor)
        data = packed.reshape(-1).view(torch.uint8).numpy().tobytes()
        return summary(str(tensor.dtype).removeprefix("torch."), tensor.shape, data)

    def address(self, tensor):
        return tensor.data_ptr()

    def fill_with_ones(self, tensor):
        tensor.copy_(torch.ones(()).to(tensor.dtype))


class JAX:
    take = staticmethod(jnp.from_dlpack)

    def make(self, dtype, form):
        return jax.device_put(
            np.array(FORMS["contiguous" if form == "read-only" else form](base(dtype)))
        )

    def summarise(self, array):
        return summary_of_array(np.asarray(array.copy()))  # asarray alone caches its result

    def address(self, array):
        return array.unsafe_buffer_pointer()


class PyArrow:
    def make(self, dtype, form):
        return pa.Tensor.from_numpy(FORMS[form](base(dtype)))

    def address(self, tensor):
        return tensor.to_numpy().ctypes.data


PEERS = {"NumPy": NumPy(), "PyTorch": PyTorch(), "JAX": JAX(), "PyArrow": PyArrow()}
