"""NumPy and the safetensors package, as writers and readers of files for files_spec.lua."""

import os
import struct
import sys
import zipfile
from decimal import Decimal, getcontext
from pathlib import Path
from typing import Any

import numpy as np
from numpy.lib import format as npy

NUMPY_DTYPES = "? i1 i2 i4 i8 u1 u2 u4 u8 f2 f4 f8 c8 c16"
rng = np.random.default_rng(5)


def line(name: str, dtype: str, shape: Any, data: bytes) -> str:
    return f"{name} {dtype} ({', '.join(map(str, shape))}) {data.hex()}"


def describe_array(name: str, array: Any) -> str:
    native = array if array.dtype.isnative else array.byteswap()
    return line(name, array.dtype.name, array.shape, native.tobytes())


def describe_safetensors(paths: list[Path]) -> list[str]:
    import torch
    from safetensors import safe_open

    lines = set()
    for path in paths:
        with safe_open(path, "pt") as file:
            lines |= {f"metadata {key}={value}" for key, value in (file.metadata() or {}).items()}
            for name in file.offset_keys():
                tensor = file.get_tensor(name)
                data = tensor.reshape(-1).view(torch.uint8).tolist() if tensor.numel() else []
                lines.add(line(name, str(tensor.dtype)[6:], tensor.shape, bytes(data)))
    return list(lines)


def describe(path: Path) -> list[str]:
    if path.suffix == ".safetensors":
        return describe_safetensors([path])
    if path.suffix == ".json":
        return describe_safetensors(sorted(path.parent.glob("model-*.safetensors")))
    if path.suffix == ".npz":
        with np.load(path) as archive:
            return [describe_array(name, archive[name]) for name in archive.files]
    try:
        return [describe_array("-", np.load(path))]
    except ValueError as error:
        return ["pickled" if "allow_pickle" in str(error) else str(error)]


def read(*paths: str) -> None:
    for path in paths:
        print("\t".join(sorted(describe(Path(path)))))


def random_array(dtype: Any, shape: tuple[int, ...]) -> Any:
    size = int(np.prod(shape)) * dtype.itemsize
    return (
        rng.integers(0, 2 if dtype.kind == "b" else 256, size, np.uint8).view(dtype).reshape(shape)
    )


def write_safetensors(folder: Path) -> None:
    import torch
    from safetensors.torch import save_file

    names = "bool int8 int16 int32 int64 uint8 uint16 uint32 uint64 float16 bfloat16 float32"
    names += " float64 complex64 float8_e4m3fn float8_e5m2"
    tensors = {"scalar é": torch.tensor(2.5), "empty": torch.zeros(0, 3)}
    for name in names.split():
        data = rng.integers(0, 2 if name == "bool" else 256, (2, 24), np.uint8)
        tensors[name] = torch.from_numpy(data).view(getattr(torch, name))
    save_file(tensors, folder / "all.safetensors", {"quote": '"é\\'})


def write(name: str) -> None:
    folder = Path(name)
    arrays = {}
    for code in NUMPY_DTYPES.split():
        for order in "<>":
            dtype = np.dtype(code).newbyteorder(order)
            for array in (
                random_array(dtype, ()),
                random_array(dtype, (2, 0)),
                random_array(dtype, (2, 3, 4)),
                random_array(dtype, (2, 3, 4)).T,
            ):
                arrays[f"é{len(arrays)}"] = array
    for index, array in enumerate(arrays.values()):
        with (folder / f"{index}.npy").open("wb") as file:
            npy.write_array(file, array, (1 + index % 3, 0))
    np.savez(folder / "stored.npz", **arrays)
    np.savez_compressed(folder / "deflated.npz", **arrays)
    setattr(zipfile, "ZIP64_LIMIT", 100)  # noqa: B010 - sizes and offsets above it use ZIP64
    np.savez(folder / "zip64.npz", **arrays)
    write_safetensors(folder)


def write_mixed(name: str) -> None:
    """Files with members that are no tensors, beside `data`, which is 1.5, 2.5 and 3.5."""
    import torch
    from safetensors.torch import save_file
    from scipy import sparse

    folder, data = Path(name), np.array([1.5, 2.5, 3.5])
    for layout in ("csr", "csc", "coo", "bsr"):
        matrix = sparse.coo_array(np.diag(data)).asformat(layout)
        sparse.save_npz(folder / f"{layout}.npz", matrix, compressed=layout != "coo")
    others = {
        "text": np.array(["fir", "elm"]),
        "bytes": np.array([b"fir"]),
        "dates": np.array(["2020-01-01"], "M8[D]"),
        "spans": np.array([5], "m8[ms]"),
        "long": np.ones(2, np.longdouble),
        "records": np.zeros(2, [("shape", "f4"), ("b", "i2", (2,))]),
        "objects": np.array({"rate": 0.1}),
    }
    arrays: dict[str, Any] = {"data": data, **others}
    np.savez(folder / "stored.npz", **arrays)
    np.savez_compressed(folder / "deflated.npz", **arrays)
    for archive_name in ("stored.npz", "deflated.npz"):
        with zipfile.ZipFile(folder / archive_name, "a", zipfile.ZIP_DEFLATED) as archive:
            archive.writestr("meta.json", "{}")
    with (folder / "row.npy").open("wb") as file:
        for array in [*list(others.values())[:5], data, others["objects"]]:
            np.save(file, array)
    raw = torch.arange(4, dtype=torch.uint8)
    tensors = {
        "data": torch.from_numpy(data),
        "scale": raw.clone().view(torch.float8_e8m0fnu),
        "packed": raw.clone().view(torch.float4_e2m1fn_x2),
    }
    save_file(tensors, folder / "scaled.safetensors")


def write_spellings(name: str) -> None:
    """A file for each descr that NumPy takes for one of our dtypes."""
    sized = [kind + size for kind in "biufc" for size in ("1", "2", "4", "04", "8", "16")]
    codes = [order + code for order in ("", *"<>|=") for code in (*np.typecodes["All"], *sized)]
    known = [np.dtype(code) for code in NUMPY_DTYPES.split()]
    for index, descr in enumerate([*codes, *np.sctypeDict]):
        try:
            dtype = np.dtype(descr)
        except TypeError:
            continue
        if dtype.newbyteorder("=") in known:
            with (Path(name) / f"{index}.npy").open("wb") as file:
                header = {"descr": descr, "fortran_order": False, "shape": (3,)}
                npy.write_array_header_1_0(file, header)
                file.write(random_array(dtype, (3,)).tobytes())


def grant_access(path: str, listed: str) -> None:
    """Gives a file or its folder an access list, in the form of Linux's posix_acl_xattr.h."""
    entries = [(0x01, 6, -1), (0x02, 6, 1234), (0x04, 0, -1), (0x10, 6, -1), (0x20, 0, -1)]
    value = struct.pack("<I", 2) + b"".join(struct.pack("<HHi", *entry) for entry in entries)
    os.setxattr(path, "user.origin", b"probe")
    if listed == "file":
        os.setxattr(path, "system.posix_acl_access", value)
    else:
        os.setxattr(Path(path).parent, "system.posix_acl_default", value)


def show_access(path: str) -> None:
    print(oct(os.stat(path).st_mode), {k: os.getxattr(path, k) for k in sorted(os.listxattr(path))})


def count_members(path: str) -> None:
    with zipfile.ZipFile(path) as archive:
        print(len(archive.namelist()), archive.testzip())


def near_ties(values: Any) -> list[str]:
    """Decimals on, just under and just over the point between each float and the next."""
    getcontext().prec = 1200
    texts = []
    for value in values:
        tie = (Decimal(float(value)) + Decimal(float(np.nextafter(value, np.inf)))) / 2
        texts += [f"{number:e}" for number in (tie, tie.next_minus(), tie.next_plus())]
        texts += [f"{tie:.{digits}e}" for digits in (16, 18, 19, 24)]
    return texts


def finite_floats(dtype: str, count: int) -> Any:
    """Random bit patterns, and each power of two with its neighbours."""
    limits = np.finfo(dtype)
    twos = np.ldexp(1.0, np.arange(limits.minexp - limits.nmant, limits.maxexp)).astype(dtype)
    edges = [twos, np.nextafter(twos, 0), np.nextafter(twos, np.inf), np.arange(2000, dtype=dtype)]
    values = np.concatenate([random_array(np.dtype(dtype), (count,)), *edges])
    return values[np.isfinite(values) & (np.abs(values) < limits.max)]


def write_numbers(name: str) -> None:
    """Python's float and repr are correctly rounded and shortest, and so is NumPy's str."""
    folder = Path(name)
    texts = near_ties(finite_floats("float64", 2000))
    texts += [
        f"{rng.integers(10 ** rng.integers(1, 19))}e{e}" for e in rng.integers(-345, 290, 50000)
    ]
    (folder / "hard.csv").write_text("\n".join(texts))
    (folder / "hard.bin").write_bytes(b"".join(struct.pack("d", float(text)) for text in texts))
    for dtype in ("float16", "float32", "float64"):
        values = finite_floats(dtype, 100000)
        np.save(folder / f"{dtype}.npy", values)
        (folder / f"{dtype}.csv").write_text("".join(f"{float(str(x))!r}\n" for x in values))


if __name__ == "__main__":
    globals()[sys.argv[1]](*sys.argv[2:])
