"""Writes src/kernel/math/coefficients.h to standard output. Needs mpmath, which PyTorch brings.

Each polynomial is a weighted least-squares fit, reweighted until its error is nearly level
(Lawson's method). The weight turns an error in the polynomial into the function's relative error.
"""

from collections.abc import Callable
from typing import Any, NamedTuple

import mpmath as mp

mp.mp.dps = 80
NODES = 120
PASSES = 8
Function = Callable[[Any], Any]


class Fit(NamedTuple):
    name: str
    meaning: str
    target: Function
    weight: Function
    low: float
    high: float
    terms: dict[int, int]  # by the width of the float


def of_root(function: Function) -> Function:
    return lambda z: function(mp.sqrt(z))


def exp_tail(r: Any) -> Any:
    return (mp.expm1(r) - r) / r**2


FITS = [
    Fit("exp", "exp(r) = 1 + r + r^2 P(r)", exp_tail,
        lambda r: r**2 / mp.exp(r), -0.347, 0.347, {32: 5, 64: 10}),
    Fit("expm1", "expm1(r) = r + r^2 P(r)", exp_tail,
        lambda r: r**2 / mp.expm1(r), -0.347, 0.347, {32: 5, 64: 11}),
    Fit("log", "log1p(f) = f + f^2 P(f)", lambda f: (mp.log1p(f) - f) / f**2,
        lambda f: f**2 / mp.log1p(f), -0.293, 0.4143, {32: 8}),
    Fit("log", "2 atanh(s) = 2 s + s^3 P(s^2)", of_root(lambda s: 2 * (mp.atanh(s) - s) / s**3),
        lambda z: z / 2, 0, 0.02944, {64: 7}),
    Fit("sin", "sin(r) = r + r^3 P(r^2)", of_root(lambda r: (mp.sin(r) - r) / r**3),
        lambda z: z, 0, 0.63, {32: 3, 64: 6}),
    Fit("cos", "cos(r) = 1 - r^2/2 + r^4 P(r^2)",
        of_root(lambda r: (mp.cos(r) - 1 + r**2 / 2) / r**4),
        lambda z: z**2, 0, 0.63, {32: 3, 64: 6}),
    Fit("erf_near", "erf(x) = x + x P(x^2) up to 1", of_root(lambda x: mp.erf(x) / x - 1),
        lambda _: 1, 0, 1, {32: 7, 64: 13}),
    Fit("erf_far", "erfc(1 + t) = exp(P(t))", lambda t: mp.log(mp.erfc(1 + t)),
        lambda t: mp.erfc(1 + t), 0, 3, {32: 7}),
    Fit("erf_far", "erfc(1 + t) = exp(P(t))", lambda t: mp.log(mp.erfc(1 + t)),
        lambda t: mp.erfc(1 + t), 0, 5, {64: 18}),
]  # fmt: skip


def solve(fit: Fit, terms: int) -> tuple[list[Any], Any]:
    """The coefficients from the constant up, and the largest weighted error."""
    middle, radius = mp.mpf(fit.low + fit.high) / 2, mp.mpf(fit.high - fit.low) / 2
    nodes = [middle + radius * mp.cospi(mp.mpf(2 * k + 1) / (2 * NODES)) for k in range(NODES)]
    rows = [[fit.weight(x) * x**power for power in range(terms)] for x in nodes]
    wanted = [fit.weight(x) * fit.target(x) for x in nodes]
    emphasis = [mp.mpf(1)] * NODES
    for _ in range(PASSES):
        a = mp.matrix([[e * value for value in row] for e, row in zip(emphasis, rows, strict=True)])
        b = mp.matrix([e * value for e, value in zip(emphasis, wanted, strict=True)])
        found = list(mp.lu_solve(a.T * a, a.T * b))
        errors = [abs(mp.fdot(row, found) - w) for row, w in zip(rows, wanted, strict=True)]
        worst = max(errors)
        emphasis = [e * mp.sqrt(error / worst) for e, error in zip(emphasis, errors, strict=True)]
    return found, worst


def literal(value: Any, bits: int) -> str:
    return f"{float(value):.8e}f" if bits == 32 else f"{float(value):.16e}"


def main() -> None:
    print(
        "/* Written by tools/generate/fit-polynomials.py. "
        "Coefficients run from the constant term up. */"
    )
    print("#ifndef MT_KERNEL_MATH_COEFFICIENTS_H\n#define MT_KERNEL_MATH_COEFFICIENTS_H")
    for fit in FITS:
        for bits, terms in fit.terms.items():
            found, worst = solve(fit, terms)
            values = ", ".join(literal(value, bits) for value in found)
            scalar = "float" if bits == 32 else "double"
            print(f"\n/* {fit.meaning}, to a relative error of {float(worst):.1e}. */")
            print(f"static const {scalar} mt_f{bits}_{fit.name}_terms[] = {{{values}}};")
    print("\n#endif")


if __name__ == "__main__":
    main()
