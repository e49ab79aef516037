"""The peers of media_spec.lua: pypng, Pillow, soundfile, SciPy, and LAME.

media.py write FOLDER   writes sample files, and then reads them
media.py read FOLDER    writes NAME.npy beside each file, with what a peer reads from it
"""

import subprocess
import sys
import warnings
from pathlib import Path

import numpy as np
import png
import soundfile
from numpy.typing import NDArray
from PIL import Image, ImageOps

ORIENTATION = 0x112
RATE = 16000
FRAMES = 40000


def run(program: str, *words: object, given: bytes = b"") -> bytes:
    command = [str(Path(sys.executable).with_name(program)), *map(str, words)]
    return subprocess.run(command, input=given, capture_output=True, check=True).stdout


def photo() -> Image.Image:
    """Wider than a tile, and of no multiple of a block."""
    site = Path(np.__file__).parents[1]
    return Image.open(site / "sklearn/datasets/images/china.jpg").resize((141, 75))


def write_jpegs(folder: Path) -> None:
    image = photo()
    inks = Image.merge("CMYK", [*image.split(), image.convert("L").rotate(180)])
    for name, picture in {"colour": image, "grey": image.convert("L"), "cmyk": inks}.items():
        picture.save(folder / f"{name}.jpg")
        picture.save(folder / f"{name}-progressive.jpg", progressive=True)
    for sampling in (0, 1):
        image.save(folder / f"sampling-{sampling}.jpg", subsampling=sampling)
    image.save(folder / "restarts.jpg", restart_marker_rows=1)
    image.save(folder / "rgb.jpg", keep_rgb=True)
    image.save(folder / "two.jpg", "MPO", save_all=True, append_images=[image.rotate(90)])
    for orientation in range(1, 9):
        exif = Image.Exif()
        exif[ORIENTATION] = orientation
        image.save(folder / f"turned-{orientation}.jpg", exif=exif)
    inks.save(folder / "cmyk-turned.jpg", exif=exif)


def write_pngs(folder: Path) -> None:
    rng = np.random.default_rng(1)
    for depth, planes in [(1, 1), (4, 1), (8, 2), (8, 3), (16, 4)]:
        rows = rng.integers(0, 2**depth, (19, 21 * planes)).tolist()
        writer = png.Writer(
            21, 19, greyscale=planes < 3, alpha=planes % 2 == 0, bitdepth=depth, interlace=True
        )
        with (folder / f"interlaced-{depth}-{planes}.png").open("wb") as file:
            writer.write(file, rows)


def write_sounds(folder: Path) -> None:
    time = np.arange(FRAMES) / RATE
    noise = np.random.default_rng(1).uniform(-0.9, 0.9, FRAMES) * (time < 0.3)
    x = np.stack([np.sign(np.sin(2000 * time**2)), noise], 1)
    for kind in ("PCM_U8", "PCM_16", "PCM_24", "PCM_32", "FLOAT", "DOUBLE"):
        gain = 1 if kind.startswith("PCM") else 3
        soundfile.write(folder / f"{kind}.wav", x * gain, RATE, kind)
    soundfile.write(folder / "big-endian.wav", x, RATE, "PCM_16", "BIG")
    soundfile.write(folder / "six.wav", np.tile(x, 3), RATE, "PCM_24", format="WAVEX")
    soundfile.write(folder / "rf64.wav", x, RATE, "PCM_16", format="RF64")
    for kind in ("PCM_16", "PCM_24"):
        soundfile.write(folder / f"{kind}.flac", x, RATE, kind)
    for kind in ("VORBIS", "OPUS"):
        soundfile.write(folder / f"{kind}.ogg", x, RATE, kind)
    soundfile.write(folder / "stereo.mp3", x, RATE)
    for name, options in {
        "constant": "-b 64 --resample 44.1 --add-id3v2 --tt title",
        "mono": "-m m -V 4 --resample 32",
        "checked": "-p -b 64",
        "slow": "-m m -b 32 --resample 8",
    }.items():
        run("lame", *options.split(), folder / "PCM_16.wav", folder / f"{name}.mp3")


def read_png(path: Path) -> NDArray[np.generic]:
    width, height, rows, header = png.Reader(filename=str(path)).read()
    x = np.array([list(row) for row in rows]).reshape(height, width, -1)
    top = 2 ** header["bitdepth"] - 1
    if header.get("palette") and x.shape[2] == 1:
        return np.array(header["palette"], np.uint8)[x[..., 0]]
    if "transparent" in header:
        x = np.concatenate([x, top * (x != header["transparent"]).any(2, keepdims=True)], 2)
    return x.astype(np.uint16) if top > 255 else (x * (255 // top)).astype(np.uint8)


def read_jpeg(path: Path) -> NDArray[np.generic]:
    image = ImageOps.exif_transpose(Image.open(path))
    image = image.convert("RGB") if image.mode == "CMYK" else image
    np.save(f"{path}.grey.npy", np.atleast_3d(image.convert("L")))
    return np.atleast_3d(image)


def read_sound(path: Path) -> NDArray[np.generic]:
    samples, rate = soundfile.read(path, dtype="float32", always_2d=True)
    np.save(f"{path}.rate.npy", [rate])
    if path.suffix == ".wav":
        from scipy.io import wavfile

        with warnings.catch_warnings(action="ignore"):
            stored = wavfile.read(path)[1].reshape(samples.shape)
        scale = 1 if stored.dtype.kind == "f" else 2.0 ** (8 * stored.itemsize - 1)
        scaled = stored / scale - (stored.dtype.kind == "u")
        np.save(f"{path}.scipy.npy", scaled.astype(np.float32))
    return np.asarray(samples)


def main(action: str, folder: Path) -> None:
    if action == "write":
        write_jpegs(folder)
        write_pngs(folder)
        write_sounds(folder)
    for path in sorted(folder.iterdir()):
        reader = {".png": read_png, ".jpg": read_jpeg}.get(path.suffix, read_sound)
        np.save(f"{path}.npy", reader(path))


if __name__ == "__main__":
    main(sys.argv[1], Path(sys.argv[2]))
