"""Has torch.save write files into a folder, for checkpoint_spec.lua.

Beside them goes expected.lua, which says what each should load as, going by the saved objects.
"""

import argparse
import collections
import json
import math
import os
import pickle
import random
import struct
import sys
import zipfile
from pathlib import Path
from typing import Any
from unittest import mock

import numpy as np
import torch
from torch import nn

DTYPES = """bool int8 int16 int32 int64 uint8 uint16 uint32 uint64 float16 bfloat16 float32 float64
    complex64 complex128 float8_e4m3fn float8_e5m2"""

folder = Path(sys.argv[1])
expected: dict[str, str] = {}


def quoted(data: bytes) -> str:
    return '"' + "".join(f"\\{byte:03}" for byte in data) + '"'


def tensor_in_lua(tensor: torch.Tensor) -> str:
    dense = torch.empty(tensor.numel(), dtype=tensor.dtype)
    dense.view(tensor.shape).copy_(tensor.detach())
    data = bytes(dense.view(torch.uint8).tolist())
    return f"tensor({in_lua(tensor.dtype)}, {in_lua(tensor.shape)}, {quoted(data)})"


def in_lua(value: Any) -> str:
    if isinstance(value, complex):
        value = torch.tensor(value, dtype=torch.complex128)
    if isinstance(value, torch.Tensor):
        return tensor_in_lua(value)
    if isinstance(value, (torch.dtype, torch.device)):
        value = str(value).removeprefix("torch.")
    if isinstance(value, (str, bytes, bytearray)):
        return quoted(value.encode() if isinstance(value, str) else bytes(value))
    if isinstance(value, dict):
        return "{" + ",".join(f"[{in_lua(k)}]={in_lua(v)}" for k, v in value.items()) + "}"
    if isinstance(value, (list, tuple, set, frozenset)):
        count = [f"n={len(value)}"] if any(item is None for item in value) else []
        return "{" + ",".join([*map(in_lua, value), *count]) + "}"
    if isinstance(value, float):
        return f"double({quoted(struct.pack('=d', value))})"
    if value is None or isinstance(value, bool):
        return {None: "nil", True: "true", False: "false"}[value]
    return f'integer("{value}", {in_lua(abs(value) <= 2**53)}, {in_lua(-(2**63) <= value < 2**63)})'


def save(name: str, value: Any, **options: Any) -> None:
    torch.save(value, folder / name, **options)
    expected[name] = in_lua(value)


def save_both(name: str, value: Any, **options: Any) -> None:
    save(f"{name}.pt", value, **options)
    save(f"{name}-old.pth", value, _use_new_zipfile_serialization=False, **options)


def network() -> nn.Module:
    return nn.Sequential(nn.Conv2d(1, 2, 3), nn.BatchNorm2d(2), nn.Flatten(), nn.Linear(8, 3))


def training() -> dict[str, Any]:
    model = network().to(memory_format=torch.channels_last)  # type: ignore[call-overload]
    adam = torch.optim.Adam(model.parameters())
    scheduler = torch.optim.lr_scheduler.MultiStepLR(adam, [2, 5])
    for _ in range(3):
        model(torch.randn(4, 1, 4, 4)).square().sum().backward()
        adam.step()
        scheduler.step()
    return {
        "model": model.state_dict(),
        "optimizer": adam.state_dict(),
        "scheduler": scheduler.state_dict(),
        "plateau": torch.optim.lr_scheduler.ReduceLROnPlateau(adam).state_dict(),
        "epoch": 3,
        "rng": [torch.get_rng_state(), random.getstate(), np.random.PCG64(1).state],
        "version": torch.__version__,
    }


def of_each_dtype() -> dict[str, torch.Tensor]:
    def draw(dtype: torch.dtype) -> torch.Tensor:
        top = 2 if dtype == torch.bool else 64
        return torch.randint(top, (2, 3 * dtype.itemsize), dtype=torch.uint8).view(dtype).T

    return {name: draw(getattr(torch, name)) for name in DTYPES.split()}


def views() -> dict[str, Any]:
    base, waves = torch.arange(24.0).view(2, 3, 4), torch.randn(2, 3, dtype=torch.complex64)
    noted, tagged = torch.ones(2), nn.Parameter(torch.ones(2))
    noted.note = tagged.note = "dropped"  # type: ignore[attr-defined]
    return {
        "base": base,
        "again": base,
        "turned": base.permute(2, 0, 1),
        "gapped": base[1, ::2, 1::2],
        "expanded": base[0, 0].expand(5, 4),
        "windows": base.flatten().unfold(0, 5, 3),
        "scalar": base[1, 2, 3],
        "empty": [base[2:], torch.zeros(0, 3)],
        "parameters": [nn.Parameter(base[1]), tagged, noted],
        "lazy": [waves, waves.conj(), waves.T.conj()[1], waves.clone().conj().imag],
    }


def plain() -> dict[Any, Any]:
    edges = [2**bits for bits in (7, 8, 15, 16, 31, 32, 53, 63, 64, 72, 127, 2000)] + [10**21]
    return {
        "integers": [
            sign * edge + step for edge in edges for sign in (1, -1) for step in (-1, 0, 1)
        ],
        "floats": [0.0, -0.0, 0.1, -1e300, 5e-324, 2.2e-308, sys.float_info.max, -math.inf, 2 - 3j],
        "nan": math.nan,
        "text": ["", "é€😀\0\n", "long" * 20000, b"", bytes(range(256)), bytearray(b"\xff")],
        "none": [None, False, None],
        "absent": None,
        "tuples": [(), (1,), (1, 2), (1, 2, 3), (1, 2, 3, 4), torch.Size([2, 3])],
        "sets": [set(), {"a"}, frozenset([7])],
        "dicts": [{}, collections.Counter("aab"), collections.defaultdict(list, a=[1])],
        "names": [torch.bfloat16, torch.device("cpu"), torch.device("cuda:1")],
        "many": [[str(k)] for k in range(1100)] * 2,
        0: {1.5: True, False: -1},
    }


def rezip(name: str, original: str, method: int = zipfile.ZIP_STORED) -> None:
    with zipfile.ZipFile(folder / original) as old, zipfile.ZipFile(folder / name, "w") as new:
        for member in old.namelist():
            new.writestr(member, old.read(member), method)
    expected[name] = expected[original]


def from_other_machines() -> None:
    with mock.patch("torch.serialization.location_tag", return_value="cuda:0"):
        save_both("gpu", network().state_dict())
    originals = of_each_dtype()
    swapped = {name: tensor.clone() for name, tensor in originals.items()}
    for tensor in swapped.values():
        tensor.untyped_storage().byteswap(tensor.dtype)
    with mock.patch("sys.byteorder", "big"):
        torch.save(swapped, folder / "big.pt")
    expected["big.pt"] = in_lua(originals)
    rezip("deflated.pt", "views.pt", zipfile.ZIP_DEFLATED)
    with mock.patch("zipfile.ZIP64_LIMIT", 0), mock.patch("zipfile.ZIP_FILECOUNT_LIMIT", 0):
        rezip("zip64.pt", "views.pt")


def sharded() -> None:
    state, where = network().state_dict(), {}
    for k, keys in enumerate((list(state)[:4], list(state)[4:])):
        name = f"pytorch_model-0000{k + 1}-of-00002.bin"
        save(name, {key: state[key] for key in keys}, _use_new_zipfile_serialization=k == 0)
        where |= dict.fromkeys(keys, name)
    (folder / "pytorch_model.bin.index.json").write_text(json.dumps({"weight_map": where}))
    expected["pytorch_model.bin.index.json"] = in_lua(state)


class Call:
    """Makes a folder when it is unpickled."""

    def __reduce__(self) -> tuple[Any, ...]:
        return os.mkdir, (str(folder / "ran"),)


def refused() -> None:
    circle: list[Any] = []
    circle.append((circle,))
    things = {
        "call": {"x": torch.ones(1), "y": Call()},
        "function": {"activation": math.tanh},
        "model": network(),
        "scalar": {"loss": np.float64(1)},
        "array": np.ones(2),
        "sparse": torch.eye(2).to_sparse(),
        "quantized": torch.quantize_per_tensor(torch.ones(2), 0.1, 0, torch.qint8),
        "meta": torch.ones(2, device="meta"),
        "arguments": argparse.Namespace(lr=1),
        "circle": circle,
    }
    for name, thing in things.items():
        torch.save(thing, folder / f"{name}.pt")
        torch.save(thing, folder / f"{name}-4.pt", pickle_protocol=4)
        torch.save(thing, folder / f"{name}-old.pth", _use_new_zipfile_serialization=False)
    torch.jit.save(torch.jit.trace(nn.ReLU(), torch.ones(1)), folder / "script.pt")
    (folder / "pickle.bin").write_bytes(pickle.dumps({"a": 1}))


torch.manual_seed(1)
save_both("state", network().state_dict())
save_both("training", training())
save_both("dtypes", of_each_dtype())
save_both("views", views())
save_both("lone", torch.arange(3))
for protocol in range(2, 6):
    save_both(f"protocol{protocol}", [plain(), views()], pickle_protocol=protocol)
from_other_machines()
sharded()
refused()
torch.save({"x": torch.ones(1), "odd": torch.empty(2, dtype=torch.complex32)}, folder / "odd.pt")
torch.serialization.set_crc32_options(False)
save("unchecked.pt", views())
rows = (f"[{in_lua(name)}] = function() return {text} end," for name, text in expected.items())
lines = ["local tensor, double, integer = ...", "return {", *rows, "}"]
(folder / "expected.lua").write_text("\n".join(lines))
