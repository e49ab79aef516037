"""Usage: training.py FOLDER

Trains small models with PyTorch, and minimises functions with SciPy, for training_spec.lua.
"""

import sys
from collections.abc import Callable

import numpy as np
import torch
import torch.nn.functional as F
from scipy import optimize
from torch import Tensor, nn

STEPS, BATCH = 20, 8

# Where a gradient is only rounding error, Adam divides that by eps. So float32 needs a larger one.
OPTIMIZERS: dict[str, Callable[..., torch.optim.Optimizer]] = {
    "sgd": lambda p, eps: torch.optim.SGD(p),
    "damped": lambda p, eps: torch.optim.SGD(p, 0.02, 0.9, dampening=0.3, maximize=True),
    "nesterov": lambda p, eps: torch.optim.SGD(p, 0.02, 0.8, weight_decay=0.1, nesterov=True),
    "adam": lambda p, eps: torch.optim.Adam(p, **eps),
    "amsgrad": lambda p, eps: torch.optim.Adam(
        p, 3e-3, (0.7, 0.8), 1e-3, weight_decay=0.1, amsgrad=True, maximize=True
    ),
    "adamw": lambda p, eps: torch.optim.AdamW(p, **eps),
    "scheduled": lambda p, eps: torch.optim.AdamW(p, 0.01, eps=1e-3, weight_decay=0.3),
}


def mlp() -> tuple[nn.Module, Tensor]:
    layers = nn.Linear(40, 110), nn.ReLU(), nn.Linear(110, 9), nn.Tanh(), nn.Linear(9, 5)
    return nn.Sequential(*layers), torch.randn(STEPS, BATCH, 40)


def convolutional() -> tuple[nn.Module, Tensor]:
    model = nn.Sequential(
        nn.Conv2d(2, 6, 3, padding=1),
        nn.ReLU(),
        nn.MaxPool2d(2),
        nn.Conv2d(6, 8, 3, stride=2, bias=False),
        nn.BatchNorm2d(8, track_running_stats=False),
        nn.SiLU(),
        nn.Flatten(),
        nn.Linear(8 * 2 * 2, 5),
    )
    return model, torch.randn(STEPS, BATCH, 2, 10, 10)


class Transformer(nn.Module):
    """One block, whose embedding is also its last layer."""

    def __init__(self) -> None:
        super().__init__()
        self.tokens = nn.Parameter(torch.randn(5, 16) / 4)
        self.block = nn.TransformerEncoderLayer(
            16, 2, 24, dropout=0, activation="gelu", batch_first=True, norm_first=True
        )

    def forward(self, ids: Tensor) -> Tensor:
        mask = nn.Transformer.generate_square_subsequent_mask(6, dtype=self.tokens.dtype)
        x = self.block(F.embedding(ids, self.tokens), mask, is_causal=True)
        return F.linear(x.mean(1), self.tokens)


def transformer() -> tuple[nn.Module, Tensor]:
    return Transformer(), torch.randint(5, (STEPS, BATCH, 6))


def weights(model: nn.Module) -> dict[str, np.ndarray]:
    return {name: p.detach().numpy().copy() for name, p in model.named_parameters()}


def train(folder: str, make: Callable[[], tuple[nn.Module, Tensor]], dtype: str) -> None:
    prefix = f"{folder}/{make.__name__}-{dtype}"
    torch.set_default_dtype(getattr(torch, dtype))
    for name, new_optimizer in OPTIMIZERS.items():
        torch.manual_seed(1)
        model, inputs = make()
        targets = torch.randint(5, (STEPS, BATCH))
        np.savez(f"{prefix}-data.npz", inputs=inputs.numpy(), targets=targets.numpy())
        np.savez(f"{prefix}-start.npz", **weights(model))
        optimizer = new_optimizer(model.parameters(), {"eps": 1e-5} if dtype == "float32" else {})
        for x, y in zip(inputs, targets, strict=True):
            optimizer.zero_grad()
            F.cross_entropy(model(x), y).backward()
            if name == "scheduled":
                nn.utils.clip_grad_norm_(model.parameters(), 0.8)
                optimizer.param_groups[0]["lr"] *= 0.9
            optimizer.step()
        np.savez(f"{prefix}-{name}.npz", **weights(model))


def rosenbrock(folder: str) -> None:
    for size in 2, 30:
        start = np.resize([-1.2, 1], size)
        found = optimize.minimize(
            optimize.rosen, start, jac=optimize.rosen_der, method="L-BFGS-B", tol=1e-14
        )
        np.savez(f"{folder}/rosenbrock{size}.npz", start=start, best=found.x, calls=found.nfev)


def fit(folder: str, name: str, curve: Callable[..., np.ndarray], span: float, *guesses) -> None:
    true, start = np.array(guesses, float)
    t = np.linspace(0, span, 120)
    y = curve(t, *true) + np.random.default_rng(1).normal(0, 0.02 * true[0], t.shape)
    best, _ = optimize.curve_fit(curve, t, y, start, xtol=1e-14, ftol=1e-14)
    np.savez(f"{folder}/{name}.npz", t=t, y=y, start=start, best=best)


def decay(t: np.ndarray, a: float, b: float, c: float) -> np.ndarray:
    return a * np.exp(-b * t) + c


def peak(t: np.ndarray, a: float, b: float, c: float) -> np.ndarray:
    return a * np.exp(-(((t - b) / c) ** 2))


def growth(t: np.ndarray, a: float, b: float, c: float) -> np.ndarray:
    return a / (1 + np.exp(-b * (t - c)))


def main(folder: str) -> None:
    torch.set_num_threads(1)
    for make in mlp, convolutional, transformer:
        for dtype in "float32", "float64":
            train(folder, make, dtype)
    rosenbrock(folder)
    fit(folder, "decay", decay, 5000, (3e4, 1e-3, 2e3), (1e4, 3e-3, 1e3))
    fit(folder, "peak", peak, 10, (2e-6, 4, 0.8), (1e-6, 5, 2))
    fit(folder, "growth", growth, 100, (700, 0.15, 45), (500, 0.05, 30))


main(sys.argv[1])
