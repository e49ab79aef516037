"""Decoding a 12-megapixel photo into an array, from a file that the system has cached."""

from harness import Case, File, Row

# A real photo, enlarged, with a sensor's noise so that it compresses as a large one does.
PHOTO = """
from pathlib import Path
import numpy as np
from PIL import Image
small = Image.open(Path(np.__file__).parents[1] / "sklearn/datasets/images/china.jpg")
noise = np.random.default_rng(1).integers(-3, 4, (3000, 4000, 1), np.int16)
photo = Image.fromarray((np.asarray(small.resize((4000, 3000))) + noise).clip(0, 255).astype("u1"))
on_its_side = Image.Exif()
on_its_side[0x112] = 6
"""


def row(name: str, suffix: str, options: str, image: str = "Image.open(photo)") -> Row:
    photo = File(suffix, f"{PHOTO}photo.save(path, {options})")
    setup = {"pillow": "from PIL import ImageOps"}
    case = Case(name, "load", {"photo": photo}, pillow=f"np.asarray({image})", setup=setup)
    return Row(name, 1, [case])


ROWS = [
    row("load a 12 MP JPEG", ".jpg", "quality=90"),
    row(
        "load a 12 MP JPEG, turned",
        ".jpg",
        "quality=90, exif=on_its_side",
        "ImageOps.exif_transpose(Image.open(photo))",
    ),
    row("load a 12 MP PNG", ".png", ""),
]
