"""The generator beside JAX's Philox, with the transforms done again by NumPy and SciPy."""

import math

import numpy as np
from differential import call, cases
from jax._src.random.philox4x32 import philox4x32_p
from scipy import stats


def bits(seed, size, count):
    """The first `count` words of `size` bytes."""
    blocks = np.arange(-(-count * size // 16), dtype="uint32")
    key = [np.full_like(blocks, part) for part in (seed & 0xFFFFFFFF, seed >> 32)]
    words = philox4x32_p.bind(*key, blocks, *[np.zeros_like(blocks)] * 3)
    return np.stack(words, axis=1).ravel().view(f"uint{8 * size}")[:count]


def fractions(words):
    kept = 23 if words.itemsize == 4 else 52
    return (words >> (8 * words.itemsize - kept)) / 2.0**kept


def above_zero(words):
    if words.itemsize == 4:
        return ((words >> 1).astype("float32") + np.float32(0.5)).astype(float) / 2.0**31
    return 1 - fractions(words)


def uniform(seed, dtype, count):
    return fractions(bits(seed, dtype.itemsize, count))


def exponential(seed, dtype, count):
    return stats.expon.isf(above_zero(bits(seed, dtype.itemsize, count)))


def normal(seed, dtype, count):
    half = 64 // dtype.itemsize
    groups = bits(seed, dtype.itemsize, count).reshape(-1, 2, half)
    first, second = groups[:, 0], groups[:, 1]
    angle = (fractions(second) - 0.5) * math.pi / 2
    point = np.stack([np.where(second & 1, -1, 1) * np.cos(angle), np.sin(angle)], axis=1)
    point = np.where(second[:, None] & 2, point[:, ::-1], point)
    return (np.sqrt(-2 * np.log(above_zero(first)))[:, None] * point).ravel()


@cases("random.new", count=45)
def floats(g, name):
    seed, dtype, count = g.integer(0, 2**53), g.dtype(("float32", "float64")), g.integer(1, 4096)
    method = g.choice((uniform, exponential, normal))
    code = f"local seed, n, dtype = ... return f(seed):{method.__name__}({{n}}, dtype)"
    answer = method(seed, dtype, 4096)[:count].astype(dtype)
    return call(seed, count, dtype).via(code).gives(answer, ulps=0 if method is uniform else 4)


POISSON = "local seed, n, lam = ... return f(seed):poisson({n}, {lam = lam})"


@cases("random.new", count=30)
def small_counts(g, name):
    seed, count, lam = g.integer(0, 2**53), g.integer(0, 4096), 2 ** g.uniform(-8, 6)
    answer = stats.poisson.ppf(fractions(bits(seed, 8, 4096)[:count]), lam)
    return call(seed, count, lam).via(POISSON).exactly(answer.astype("int64"))


@cases("random.new", count=12)
def large_counts(g, name):
    """Pearson's test. Past 2^40 the normal distribution is as good as Poisson's."""
    lam = 2 ** g.uniform(6, g.choice((8, 30, 62.9)))
    edges = np.unique(np.round(np.linspace(-4, 4, 65) * lam**0.5).astype("int64"))
    if lam < 2**40:
        shares = stats.poisson.cdf(int(lam) + edges, lam)
    else:
        shares = stats.norm.cdf(edges / lam**0.5)

    def fits(got):
        found = np.bincount(np.searchsorted(edges, got - int(lam)), minlength=len(edges) + 1)
        return stats.chisquare(found, np.diff(shares, prepend=0, append=1) * got.size).pvalue > 1e-7

    return call(g.integer(0, 2**53), 500000, lam).via(POISSON).satisfies(fits)
