"""Prints the weights, input and output of a small PyTorch model, a tensor to a line."""

import sys

import torch
from torch import nn


def convolutional():
    model = nn.Sequential(
        nn.Conv2d(3, 16, 5, stride=2, padding=2),
        nn.BatchNorm2d(16),
        nn.ReLU(),
        nn.MaxPool2d(3, 2, 1),
        nn.Conv2d(16, 16, 3, padding=2, dilation=2, groups=16, bias=False),
        nn.SiLU(),
        nn.Upsample(scale_factor=2, mode="bilinear"),
        nn.Conv2d(16, 24, 3, groups=2),
        nn.Sigmoid(),
        nn.AvgPool2d(4),
        nn.Flatten(),
        nn.Linear(24 * 3 * 4, 10),
        nn.LogSoftmax(1),
    )
    return model, torch.randn(2, 3, 32, 40)


class Transformer(nn.Module):
    def __init__(self):
        super().__init__()
        self.tokens = nn.Embedding(50, 32)
        self.block = nn.TransformerEncoderLayer(
            32, 4, 64, activation="gelu", batch_first=True, norm_first=True
        )
        self.norm = nn.RMSNorm(32)

    def forward(self, ids):
        mask = nn.Transformer.generate_square_subsequent_mask(ids.shape[1])
        return self.norm(self.block(self.tokens(ids), mask, is_causal=True))


def transformer():
    return Transformer(), torch.randint(50, (2, 21))


def main():
    torch.manual_seed(1)
    model, x = {"convolutional": convolutional, "transformer": transformer}[sys.argv[1]]()
    state = {name: t for name, t in model.eval().state_dict().items() if t.is_floating_point()}
    with torch.no_grad():
        # Norms and some biases start as ones and zeros, which would hide one that is left out.
        for tensor in state.values():
            tensor += torch.empty_like(tensor).uniform_(-0.2, 0.2)
        for name, tensor in {**state, "input": x, "output": model(x)}.items():
            print(name, ",".join(map(str, tensor.shape)), *tensor.flatten().tolist())


main()
