"""Random numbers. The contenders' generators differ, so each result is judged by its moments."""

from typing import Any

from harness import Case, Row, integers

COUNT = 10**7
SETUP = {"numpy": "rng = np.random.default_rng(1)"}


def draws(function: str, mean: float, deviation: float, count: int, **spellings: Any) -> Case:
    def has_moments(result: Any) -> bool:
        values = result.astype("float64")
        errors = abs(values.mean() - mean), abs(values.std() - deviation)
        return bool(result.size == count and max(errors) < deviation / 100)

    name = f"{function} 1e{len(str(count)) - 1}"
    # JAX would compute a constant key's numbers while compiling, so its seed is an input.
    inputs = {"seed": integers(1, below=100, dtype="int32")}
    return Case(name, function, inputs, setup=SETUP, check=has_moments, **spellings)


NORMAL = draws(
    "normal",
    0,
    1,
    COUNT,
    numpy=f"rng.standard_normal({COUNT}, np.float32)",
    torch=f"torch.randn({COUNT})",
    jax=f"jax.random.normal(jax.random.key(seed[0]), ({COUNT},), jnp.float32)",
)
OTHERS = [
    draws(
        "uniform",
        0.5,
        12**-0.5,
        COUNT,
        numpy=f"rng.random({COUNT}, np.float32)",
        torch=f"torch.rand({COUNT})",
    ),
    draws(
        "integers",
        499.5,
        1000 * 12**-0.5,
        10**6,
        numpy="rng.integers(0, 1000, 10**6)",
        torch="torch.randint(1000, (10**6,))",
    ),
    draws(
        "permutation",
        5e5,
        1e6 * 12**-0.5,
        10**6,
        numpy="rng.permutation(10**6)",
        torch="torch.randperm(10**6)",
    ),
]
WAITS = [
    draws(
        f"exponential {dtype}",
        1,
        1,
        10**6,
        numpy=f"rng.standard_exponential(10**6, np.{dtype})",
    )
    for dtype in ("float32", "float64")
]
COUNTS = [
    draws(f"poisson({lam})", lam, lam**0.5, 10**6, numpy=f"rng.poisson({lam}, 10**6)")
    for lam in (0.1, 4, 50, 100, 10**6)
]

ROWS = [
    Row("1e7 normal random numbers", 2.5, [NORMAL]),
    Row("uniform, integers, permutation", 1, OTHERS),
    Row("exponential, poisson", 0.95, WAITS + COUNTS),
]
