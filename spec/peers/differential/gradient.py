"""Cases that compare a gradient with PyTorch's, which is computed in float64.

tn.grad copies its argument. So each array to differentiate by goes to Lua as a contiguous *leaf*,
and the function makes a view of that with the array's kind of layout.
"""

import math
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from .case import Case, call
from .compare import Rules, compare
from .draw import Draw
from .dtypes import float_info, kind, to_torch
from .encode import Axis, Encoder, Lua, Out

BODY = """local function run(...) %s
end
return require("spec.peers.differential.gradient")(function(p) return run(%s) end, ...)"""


def as_view(array: np.ndarray) -> tuple[np.ndarray, np.ndarray, str]:
    """A leaf, where the array's elements lie in it, and the methods that make that view."""
    if array.size == 0 or array.ndim == 0:
        return array.copy(), np.arange(array.size).reshape(array.shape), ""
    strides, methods = array.strides, ""
    stored = [n if stride else 1 for n, stride in zip(array.shape, strides, strict=True)]
    order = sorted(range(array.ndim), key=lambda axis: -abs(strides[axis]))
    room = [stored[axis] for axis in order]
    step = 2 if abs(strides[order[-1]]) > array.itemsize else 1
    room[-1] *= step
    places = np.arange(math.prod(room)).reshape(room)[..., ::step].transpose(np.argsort(order))
    if step > 1:
        methods += f":slice(-1, 1, -1, {step})"
    if order != sorted(order):
        methods += f":permute_dims({Encoder().source(list(np.argsort(order) + 1))})"
    for axis in range(array.ndim):
        if strides[axis] < 0:
            places, methods = np.flip(places, axis), methods + f":flip({axis + 1})"
    if places.shape != array.shape:
        methods += f":broadcast_to({Encoder().source(array.shape)})"
    places, leaf = np.broadcast_to(places, array.shape), np.ones(room, array.dtype)
    leaf.reshape(-1)[places] = array
    return leaf, places, methods


class Arguments:
    """Gives each argument its two forms, and gathers the leaves."""

    def __init__(self) -> None:
        self.leaves: list[Any] = []
        self.peers: list[Any] = []
        self.dtypes = [np.dtype("float64")]

    def leaf(self, value: Any) -> tuple[str, Any]:
        self.leaves.append(value)
        self.peers.append(to_torch(np.asarray(value, "float64")).requires_grad_())
        return f"p[{len(self.leaves)}]", self.peers[-1]

    def array(self, array: np.ndarray, is_traced: bool, is_written: bool) -> tuple[Any, Any]:
        is_float = kind(array.dtype) == "f"
        self.dtypes += [array.dtype] if is_float else []
        if is_traced and is_float:
            leaf, places, methods = as_view(array)
            name, peer = self.leaf(leaf)
            source = name + (":copy()" if is_written else "") + methods
            return Lua(source), peer.reshape(-1)[to_torch(places.reshape(-1))].reshape(array.shape)
        ours = Copy(array) if is_written else array
        return ours, to_torch(array.astype("float64") if is_float else array)

    def both(self, value: Any, is_traced: bool) -> tuple[Any, Any]:
        match value:
            case Out():
                return self.array(value.array, is_traced, True)
            case np.ndarray():
                return self.array(value, is_traced, False)
            case list() | tuple():
                pairs = [self.both(item, is_traced) for item in value]
                return [ours for ours, _ in pairs], type(value)(peer for _, peer in pairs)
            case float() if is_traced:
                name, peer = self.leaf(float(value))
                return Lua(name), peer
        return value, int(value) if isinstance(value, Axis) else value


class Copy(Out):
    """An untraced array that is written to, afresh each time that the function runs."""


def source(case: Case, value: Any) -> str:
    if isinstance(value, Copy):
        return case.encoder.source(value.array) + ":copy()"
    if isinstance(value, dict):
        return "{" + ", ".join(f'["{k}"] = {source(case, v)}' for k, v in value.items()) + "}"
    return case.encoder.source(value)


def weights(g: Draw, shape: Sequence[int]) -> np.ndarray:
    """Never zero, and exact in every float dtype."""
    return np.asarray(g.rng.integers(4, 33, shape) * g.rng.choice((-1, 1), shape) / 16)


def slopes(results: Sequence[Any], factors: Sequence[np.ndarray], leaves: list[Any]) -> Any:
    import torch

    total = sum((y * to_torch(w)).sum() for y, w in zip(results, factors, strict=True))
    if not total.requires_grad:
        return [torch.zeros_like(leaf) for leaf in leaves]
    return torch.autograd.grad(total, leaves, create_graph=True, materialize_grads=True)


def judge(found: Any, answers: Any, leaves: list[Any], size: int, rules: Rules, what: str) -> None:
    for k, (leaf, answer) in enumerate(zip(leaves, answers, strict=True), 1):
        answer = answer.numpy(force=True)
        largest = np.max(np.abs(answer), initial=0, where=np.isfinite(answer))
        terms = math.sqrt(max(1, size / max(1, answer.size)))
        own = {"scale": max(largest, rules.scale * terms), "tensor": isinstance(leaf, np.ndarray)}
        wanted = answer.astype(np.asarray(leaf).dtype)
        compare(found.get(k), wanted, Rules(**vars(rules) | own), f"{what} by p[{k}]")


def gradient(
    g: Draw,
    peer: Callable[..., Any],
    *arguments: Any,
    by: Sequence[int | str] | None = None,
    code: str = "return f(...)",
    second: bool = False,
    rules: dict[str, Any] | None = None,
    **options: Any,
) -> Case:
    """Checks a vector-Jacobian product, and with `second` a Hessian-vector one. See the README."""
    forms, ours, theirs, our_options, their_options = Arguments(), [], [], {}, {}
    for key, value in [*enumerate(arguments), *options.items()]:
        is_traced = not isinstance(value, float) if by is None else key in by
        mine, other = forms.both(value, is_traced)
        if isinstance(key, int):
            ours.append(mine)
            theirs.append(other)
        elif value is not None:
            our_options[key] = mine
            if isinstance(value, np.ndarray | Out) or key in (by or ()):
                their_options[key] = other
    ours += [our_options] if our_options else []
    while ours and ours[-1] is None:
        ours.pop()

    result = peer(*theirs, **their_options)
    cotangent = weights(g, tuple(result.shape))
    directions = [weights(g, np.shape(leaf)) for leaf in forms.leaves] if second else None
    first = slopes([result], [cotangent], forms.peers)
    curvature = directions and slopes(first, directions, forms.peers)
    precision = max(forms.dtypes, key=lambda dtype: float(float_info(dtype).eps))
    defaults = {"ulps": 16, "scale": 1, "precision": precision, "signed_zeros": False}
    closeness = Rules(**defaults | (rules or {}))

    def check(found: Any, found_second: Any) -> None:
        judge(found, first, forms.leaves, cotangent.size, closeness, "the gradient")
        if curvature:
            judge(found_second, curvature, forms.leaves, cotangent.size, closeness, "the second")

    case = call(cotangent, forms.leaves, directions)
    return case.via(BODY % (code, ", ".join(source(case, x) for x in ours))).satisfies(check)
