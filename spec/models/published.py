"""Usage: published.py WEIGHTS SPEECH.wav FOLDER

Writes what timm and transformers make of the examples' inputs into FOLDER/answers.safetensors.
Texts go in as tensors of bytes, and the pictures and recordings beside it as files.
"""

import shutil
import sys
import unicodedata
from pathlib import Path

import numpy as np
import sklearn.datasets
import soundfile
import timm
import torch
from PIL import Image
from safetensors.numpy import save_file
from transformers import AutoModel, AutoTokenizer, audio_utils

AWKWARD_TEXTS = [
    "Crème brûlée, déjà vu, and a naïve façade in São Paulo",
    "Cre\u0300me bru\u0302le\u0301e with its accents apart",
    "İSTANBUL, STRAẞE, Ångström, ΟΔΥΣΣΕΥΣ, Йошкар-Ола, Tiếng Việt",
    "我住在北京。東京タワーへ行きがてら、서울에서 만나요！",
    "mixed中文and𠀀rare\uf900ones ＦＵＬＬ ﬁne ①",
    "مَرْحَبًا بالعالم שָׁלוֹם नमस्ते สวัสดี",
    "Don't—really!—pay $4.99+tax (50%)… «ok»? a_b^c`d|e~ ¿Qué? 5€ ±2°",
    "emoji 🙂 in🎉side, 👩‍👩‍👧 ❤️ 🇫🇷",
    "nul\0bell\a esc\x1b[0m del\x7f soft\xadhyphen zero\u200bwidth \ufeffmark \ufffd \ue000",
    "tab\tline\nreturn\rvertical\vfeed\fnext\x85hard\xa0wide\u3000end\u2028of\u2029it",
    "pneumonoultramicroscopicsilicovolcanoconiosis",
    f"{'a' * 100} {'a' * 101} {'я' * 100} {'я' * 101} {'é' * 100}",
    "the [MASK] sat[SEP]on [mask] [[CLS]] [NOPE] [PAD] [UNK] ##ing",
    "",
    " \t ",
    *("word " * count for count in (253, 254, 255)),
    "Unbelievably, the tokenizer keeps on going. " * 200,
]


def every_character():
    """Each character of Unicode 3.2 that has kept its category, since the two sides know different
    versions. Of the large blocks that are all alike, one in 64."""
    for code in range(0x110000):
        character = chr(code)
        category = unicodedata.ucd_3_2_0.category(character)
        if category in ("Cn", "Cs") or category != unicodedata.category(character):
            continue
        if code % 64 == 0 or (category != "Co" and (category != "Lo" or code < 0x3400)):
            yield character


def as_bytes(text):
    return np.frombuffer(text.encode(), np.uint8)


def sentences(weights):
    folder = weights / "sentence-transformers/all-MiniLM-L6-v2"
    tokenizer, model = AutoTokenizer.from_pretrained(folder), AutoModel.from_pretrained(folder)
    plain = Path("examples/models/sentences.txt").read_text(encoding="utf-8").splitlines()
    # More than one batch of the example's, and each alone here, so that padding is put to the test.
    texts = AWKWARD_TEXTS + plain + [line.upper() for line in plain]
    for number, text in enumerate(texts, 1):
        inputs = tokenizer(text, truncation=True, max_length=256, return_tensors="pt")
        states = model(**inputs).last_hidden_state[0]
        yield f"text.{number}", as_bytes(text)
        yield f"ids.{number}", inputs.input_ids[0]
        yield f"states.{number}", states
        yield f"vector.{number}", torch.nn.functional.normalize(states.mean(0), dim=0)
    text = " ".join(f"a{character}b {character}" for character in every_character())
    yield "characters.text", as_bytes(text)
    yield "characters.ids", tokenizer(text, verbose=False).input_ids


def photos(weights, folder):
    for name in ("china.jpg", "flower.jpg"):
        shutil.copy(Path(sklearn.datasets.__file__).parent / "images" / name, folder)
    flower = Image.open(folder / "flower.jpg")
    flower.crop((150, 0, 461, 427)).convert("L").save(folder / "upright.jpg")
    flower.resize((97, 64)).save(folder / "small.jpg")

    model = timm.create_model(f"local-dir:{weights}/timm/resnet18.a1_in1k", pretrained=True).eval()
    prepare = timm.data.create_transform(**timm.data.resolve_model_data_config(model))
    classes = timm.data.ImageNetInfo()
    for name in ("china", "flower", "upright", "small"):
        image = prepare(Image.open(folder / f"{name}.jpg").convert("RGB"))
        logits = model(image[None])[0]
        yield f"image.{name}", image
        yield f"logits.{name}", logits
        yield f"name.{name}", as_bytes(classes.index_to_description(int(logits.argmax())))


def decibels(samples, rate):
    size = rate // 80 * 2
    bank = audio_utils.mel_filter_bank(
        size // 2 + 1, 80, 0, min(8000, rate / 2), rate, norm="slaney", mel_scale="slaney"
    )
    window = audio_utils.window_function(size, "hann")
    return audio_utils.spectrogram(
        samples, window, size, rate // 100, power=2, mel_filters=bank, log_mel="dB"
    )


def recordings(speech, folder):
    """The speech as it is, and repeated, under other rates."""
    samples, rate = soundfile.read(speech, dtype="float32")
    yield "decibels.speech", decibels(samples, rate)
    for rate in (8000, 16000):
        soundfile.write(folder / f"{rate}.wav", np.tile(samples, 2), rate, "FLOAT")
        yield f"decibels.{rate}", decibels(np.tile(samples, 2), rate)


def main(weights, speech, folder):
    torch.set_grad_enabled(False)
    torch.set_num_threads(1)
    answers = [*sentences(weights), *photos(weights, folder), *recordings(speech, folder)]
    arrays = {name: np.ascontiguousarray(value) for name, value in answers}
    save_file(arrays, folder / "answers.safetensors")


main(*map(Path, sys.argv[1:]))
