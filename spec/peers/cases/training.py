"""The losses, and batch_norm in training, against PyTorch."""

import numpy as np
import torch.nn.functional as F
from cases._gradients import FLOATS, floats
from cases._losses import NAMES, draw_loss
from differential import Case, Draw, call, cases, from_torch, to_torch


def widened(value: object) -> object:
    if not isinstance(value, np.ndarray):
        return value
    return to_torch(value if value.dtype.kind in "iu" else value.astype("float64"))


@cases(NAMES, count=80)
def loss(g: Draw, name: str) -> Case:
    peer, arguments, options = draw_loss(g, name)
    named = {key: widened(value) for key, value in options.items() if isinstance(value, np.ndarray)}
    answer, dtype = from_torch(peer(*map(widened, arguments), **named)), arguments[0].dtype
    answer = answer.astype(dtype) if answer.ndim else answer
    precision = dtype if answer.ndim or dtype.itemsize > 2 else np.dtype("float32")
    rules = {"ulps": 16, "scale": 8, "precision": precision, "signed_zeros": False}
    return call(*arguments, **options).gives(answer, **rules)


@cases("nn.batch_norm", count=80)
def batch_norm_in_training(g: Draw, name: str) -> Case:
    dtype = g.dtype(FLOATS)
    shape = (g.integer(2, 5), g.integer(1, 4), *g.shape(0, 3, max_size=60, empty=False))
    running = [floats(g, shape[1:2], 0.5, 2, dtype) for _ in range(2)]
    x, affine = (
        floats(g, shape, dtypes=dtype),
        [g.maybe(floats(g, shape[1:2], dtypes=dtype)) for _ in "wb"],
    )
    options = {"training": True, "eps": 0.1} | ({"momentum": 0.75} if g.chance() else {})
    theirs = [widened(value) for value in (x, *running, *affine)]
    answers = [F.batch_norm(*theirs, **options), theirs[1], theirs[2]]
    case = call(x, *running, *affine, **options)
    case = case.via("""local x, mean, variance, weight, bias, options = ...
        mean, variance = mean:copy(), variance:copy()
        return f(x, mean, variance, weight, bias, options), mean, variance""")
    return case.gives(*(from_torch(y).astype(dtype) for y in answers), scale=16, signed_zeros=False)
