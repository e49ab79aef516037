"""Whole expressions, which tn.fuse, jax.jit and numexpr each run in one pass."""

from harness import Case, Row, floats, integers

EXPRESSION = "a * b + c * d - e"

PRODUCTS = Case(
    "1e7: fused a*b + c*d - e",
    "products",
    {name: floats(10**7) for name in "abcde"},
    numpy=EXPRESSION,
    torch=EXPRESSION,
    jax=EXPRESSION,
    numexpr=f"ne.evaluate('{EXPRESSION}')",
)
# Every contender gets the mean and the deviation as a scale and a shift, and gives a dense result.
NORMALISE = Case(
    "1080p uint8 HWC to normalised CHW, fused",
    "normalise",
    {
        "frame": integers(1080, 1920, 3, below=256, dtype="uint8"),
        "scale": floats(3, 1, 1, low=0.017, high=0.018),
        "shift": floats(3, 1, 1, low=-2.2, high=-1.8),
    },
    numpy="x = frame.transpose(2, 0, 1).astype(np.float32, order='C')\nx *= scale\nx += shift\nx",
    torch="frame.permute(2, 0, 1).contiguous().float().mul_(scale).add_(shift)",
    jax="frame.transpose(2, 0, 1).astype(jnp.float32) * scale + shift",
    numexpr="x = frame.transpose(2, 0, 1)\nne.evaluate('x * scale + shift', order='C')",
)
DISTANCES = Case(
    "10000x384: fused squared distances to a row",
    "distances",
    {"a": floats(10000, 384), "b": floats(384)},
    numpy="np.square(a - b).sum(-1)",
    torch="(a - b).square().sum(-1)",
    jax="jnp.square(a - b).sum(-1)",
)

ROWS = [
    Row(PRODUCTS.name, 1.6, [PRODUCTS]),
    Row(NORMALISE.name, 1, [NORMALISE]),
    Row(DISTANCES.name, 0.8, [DISTANCES]),
]
