"""Calls of the losses, for the cases of their values and of their gradients."""

from collections.abc import Callable
from typing import Any

import numpy as np
import torch.nn.functional as F
from cases._gradients import FLOATS, floats, shape_for
from differential import Draw

NAMES = "nn.cross_entropy nn.binary_cross_entropy_with_logits nn.mse_loss"
Drawn = tuple[Callable, list[Any], dict[str, Any]]


def cross_entropy(g: Draw, dtype: Any, shared: dict[str, Any]) -> Drawn:
    classes, base = g.integer(1, 12), g.integer(0, 1)
    places = g.choice([(), (g.integer(1, 9),), (g.integer(1, 9),), (2, 3), (3, 1, 2)])
    x = floats(g, (*places[:1], classes, *places[1:]), -6, 6, dtype)
    weight = g.maybe(floats(g, (classes,), 0.5, 2, dtype))
    shared |= {"label_smoothing": 0.25} if g.chance(0.3) else {}
    if g.chance(0.3):
        target = floats(g, x.shape, 0, 1, dtype)
        return lambda *given: F.cross_entropy(*given, **shared), [x, target, weight], shared
    target = np.asarray(g.rng.integers(0, classes, places)) + base
    ignored = g.choice([-100, -100, base])
    target.flat[g.integer(0, target.size - 1)] = ignored if g.chance(0.4) else base
    if (target == ignored).all():
        shared["reduction"] = "sum"  # The mean of no examples is NaN.

    def peer(x: Any, target: Any, weight: Any) -> Any:
        target = target.long() - base
        return F.cross_entropy(x, target, weight, ignore_index=ignored - base, **shared)

    options = shared | {"base": base, "ignore_index": None if ignored == -100 else ignored}
    return peer, [x, g.strided(target.astype(g.dtype(("int64", "int8")))), weight], options


def draw_loss(g: Draw, name: str) -> Drawn:
    """PyTorch's function of the arguments, the arguments, and our options."""
    dtype, reduction = g.dtype(FLOATS), g.choice([None, "mean", "sum", "none"])
    shared = {"reduction": reduction} if reduction else {}
    if name == "nn.cross_entropy":
        return cross_entropy(g, dtype, shared)
    shape = shape_for(g, 1, empty=False)
    arguments = [floats(g, shape, -6, 6, dtype), floats(g, shape, 0, 1, dtype)]
    options = dict(shared)
    if name != "nn.mse_loss":
        arguments += [g.maybe(floats(g, shape[-1:], 0.5, 2, dtype))]
        options["pos_weight"] = g.maybe(floats(g, shape[-1:], 0.5, 2, dtype))
    return (
        lambda *given, **named: getattr(F, name[3:])(*given, **named, **shared),
        arguments,
        options,
    )
