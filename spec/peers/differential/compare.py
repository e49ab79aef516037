"""Judging Lua's results against the peer's."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from .dtypes import float_info, from_torch, kind


class Mismatch(AssertionError):
    pass


@dataclass
class Rules:
    """How closely a result must match. These are the keywords of Case.gives."""

    ulps: float = 4  # error allowed, in epsilons of the result's dtype, relative to the answer
    scale: Any = 0  # or relative to this, if larger: a number or an array, for sums that cancel
    precision: Any = None  # a dtype whose epsilon replaces the result's
    signed_zeros: bool = True  # whether -0 differs from 0; for complex parts, only when exact
    any_nonfinite: bool = False  # whether infinities and NaN all match each other
    tensor: bool = False  # whether a result with no axes stays a tensor


def same_floats(got: np.ndarray, wanted: np.ndarray, signed_zeros: bool) -> np.ndarray:
    same = got == wanted
    if signed_zeros:
        same = same & (np.signbit(got) == np.signbit(wanted))
    return same | (np.isnan(got) & np.isnan(wanted))


def inexact_matches(got: Any, answer: np.ndarray, rules: Rules) -> np.ndarray:
    info = float_info(answer.dtype if rules.precision is None else rules.precision)
    is_complex = kind(answer.dtype) == "c"
    wide = "complex128" if is_complex else "float64"
    got, wanted = np.asarray(got).astype(wide), answer.astype(wide)
    signed = rules.signed_zeros and (rules.ulps == 0 or not is_complex)
    matches = same_floats(got.real, wanted.real, signed) & same_floats(
        got.imag, wanted.imag, signed
    )

    scale = np.asarray(rules.scale, "float64")
    magnitude = np.maximum(np.abs(wanted), np.where(np.isfinite(scale), scale, 0))
    allowed = rules.ulps * (float(info.eps) * magnitude + float(info.smallest_subnormal))
    error = np.abs(got - wanted)
    finite = np.isfinite(got) & np.isfinite(wanted)
    matches = matches | (finite & (error > 0) & (error <= allowed))
    if rules.any_nonfinite:
        matches = matches | (~np.isfinite(got) & ~np.isfinite(wanted))
    return matches


def compare_elements(got: Any, wanted: np.ndarray, rules: Rules, what: str) -> None:
    if kind(wanted.dtype) in "fc":
        matches = inexact_matches(got, wanted, rules)
    elif kind(wanted.dtype) == "b":
        matches = (np.asarray(got).view("uint8") != 0) == wanted
    else:
        matches = np.asarray(got == (wanted if isinstance(got, np.ndarray) else wanted.item()))
    if not np.all(matches):
        wrong = np.argwhere(~np.asarray(matches))
        at = tuple(wrong[0])
        raise Mismatch(
            f"{what}{[int(i) + 1 for i in at] or ''} is {np.asarray(got)[at].item()!r}, "
            f"expected {wanted[at].item()!r} ({len(wrong)} of {wanted.size} elements differ)"
        )


def describe(value: Any) -> str:
    if isinstance(value, np.ndarray):
        return f"a {value.dtype} tensor of shape {value.shape}"
    return repr(value)


def compare_array(got: Any, wanted: np.ndarray, rules: Rules, what: str) -> None:
    letter = kind(wanted.dtype)
    if wanted.ndim > 0 or rules.tensor or letter == "c":
        if describe(got) != describe(wanted):
            raise Mismatch(f"{what} is {describe(got)}, expected {describe(wanted)}")
    elif type(got) not in ((bool,) if letter == "b" else (int, float)):
        raise Mismatch(f"{what} is {describe(got)}, expected the Lua value {wanted.item()!r}")
    compare_elements(got, wanted, rules, what)


def compare(got: Any, wanted: Any, rules: Rules, what: str) -> None:
    """Raises Mismatch. A Lua table arrives as a dict; a dict asks only for the keys that it has."""
    if type(wanted).__module__.startswith("torch") and hasattr(wanted, "detach"):
        wanted = from_torch(wanted)
    if isinstance(wanted, np.dtype):
        wanted = wanted.name
    if isinstance(wanted, list | tuple):
        if not isinstance(got, dict) or len(got) != len(wanted):
            raise Mismatch(f"{what} is {describe(got)}, expected a list of {len(wanted)}")
        wanted = dict(enumerate(wanted, 1))
    if isinstance(wanted, dict) and isinstance(got, dict):
        for key, item in wanted.items():
            compare(got.get(key), item, rules, f"{what}[{key!r}]")
    elif wanted is None or isinstance(wanted, str | bytes | dict):
        if not isinstance(got, bytes | None) or got != as_lua_string(wanted):
            raise Mismatch(f"{what} is {describe(got)}, expected {wanted!r}")
    else:
        compare_array(got, np.asarray(wanted), rules, what)


def as_lua_string(value: Any) -> Any:
    return value.encode() if isinstance(value, str) else value


def is_unreadable(wanted: Any, has_integers: bool) -> bool:
    """Whether this answer is a lone 64-bit integer that Lua must refuse to round."""
    if not isinstance(wanted, int | np.integer | np.ndarray) or np.ndim(wanted) > 0:
        return False
    if kind(np.asarray(wanted).dtype) not in "iu":
        return False
    value = int(wanted)
    return value >= 2**63 or (not has_integers and int(float(value)) != value)
