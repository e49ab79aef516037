"""Usage: fetch-models.py FOLDER

Downloads the weights that examples/models needs from huggingface.co, each into FOLDER/OWNER/NAME.
A file that is already there is left alone, so a second run needs no network.
"""

import sys
from pathlib import Path

from huggingface_hub import hf_hub_download

RESNET = "timm/resnet18.a1_in1k"

# The JSON files are for timm and transformers, against which the examples are checked.
FILES = {
    RESNET: ["model.safetensors", "config.json"],
    "sentence-transformers/all-MiniLM-L6-v2": [
        "model.safetensors",
        "vocab.txt",
        "config.json",
        "tokenizer.json",
        "tokenizer_config.json",
    ],
    "Xenova/all-MiniLM-L6-v2": ["onnx/model.onnx", "vocab.txt"],
}


def write_class_names(path: Path) -> None:
    """One line for each of ImageNet's classes. timm keeps them in its package."""
    from timm.data.imagenet_info import ImageNetInfo

    info = ImageNetInfo("imagenet-1k")
    names = [info.index_to_description(index) for index in range(info.num_classes())]
    unfinished = path.with_suffix(".part")
    unfinished.write_text("\n".join(names) + "\n", encoding="utf-8")
    unfinished.replace(path)


def main(folder: Path) -> None:
    for model, names in FILES.items():
        for name in names:
            if not (folder / model / name).exists():
                print(f"Downloading {model}/{name} into {folder}", flush=True)
                hf_hub_download(model, name, local_dir=folder / model)
    classes = folder / RESNET / "classes.txt"
    if not classes.exists():
        write_class_names(classes)


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    main(Path(sys.argv[1]))
