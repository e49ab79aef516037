"""Saves inputs, and what transformers and Pillow make of them, to the file named."""

import sys

import numpy as np
import torch
from PIL import Image
from transformers import LlamaConfig
from transformers.models.gptj import modeling_gptj as gptj
from transformers.models.llama import modeling_llama as llama

SIZES = [(224, 224), (37, 500), (301, 7), (700, 901)]


def rotations() -> dict[str, torch.Tensor]:
    x, positions = torch.randn(2, 3, 5, 16), torch.randint(0, 200, (2, 5))
    config = LlamaConfig(hidden_size=48, num_attention_heads=3, rope_theta=5e5)
    cos, sin = llama.LlamaRotaryEmbedding(config)(x, positions)
    by_llama = llama.apply_rotary_pos_emb(x, x, cos, sin)[0]
    sin, cos = gptj.create_sinusoidal_positions(200, 16)[positions].chunk(2, -1)
    by_gptj = gptj.apply_rotary_pos_emb(x.transpose(1, 2), sin, cos).transpose(1, 2)
    return {"x": x, "positions": positions, "llama": by_llama, "gptj": by_gptj}


def resizings() -> dict[str, torch.Tensor]:
    """The photo has noise, and hard edges at which a cubic filter overshoots."""
    photo = torch.randint(0, 256, (301, 500, 3), dtype=torch.uint8)
    photo[100:] = (torch.rand(67, 100, 3) > 0.5).repeat_interleave(3, 0).repeat_interleave(
        5, 1
    ) * 255
    made = {"photo": photo}
    for mode in "bilinear", "bicubic":
        for height, width in SIZES:
            image = Image.fromarray(photo.numpy()).resize(
                (width, height), Image.Resampling[mode.upper()]
            )
            made[f"pillow {mode} {height} {width}"] = torch.tensor(np.array(image)).permute(2, 0, 1)
    return made


torch.manual_seed(1)
np.savez(sys.argv[1], **{name: t.numpy() for name, t in (rotations() | resizings()).items()})
