"""Singular values and Hermitian eigenvalues of hard matrices. CI also runs these without LAPACK."""

import numpy as np
from differential import call, cases

SIDES = (1, 2, 2, 3, 4, 5, 8, 9, 10, 17, 21, 33, 70, 130)
EPSILON = np.finfo("float64").eps


def adjoint(x):
    return x.mT.conj()


def noise(g, shape, is_complex):
    x = g.rng.standard_normal(shape)
    return x + 1j * g.rng.standard_normal(shape) if is_complex else x


def grades(g, count, decades=None):
    """Falling, rising, shuffled, or falling and then rising."""
    falling = np.logspace(0, -(decades or g.choice((3, 8, 17, 40, 170, 320))), count)
    valley = np.concat([falling[::2], falling[1::2][::-1]])
    return g.choice((falling, falling[::-1], g.rng.permutation(falling), valley))


def with_values(g, x, values):
    u, _, vh = np.linalg.svd(x, full_matrices=False)
    return u * values @ (adjoint(u) if x.shape[0] == x.shape[1] and g.chance() else vh)


def hard_matrix(g, rows, columns):
    x, count = noise(g, (rows, columns), g.chance(0.4)), min(rows, columns)
    i, j = np.indices(x.shape)
    rank, band = g.integer(0, count), abs(i - j) <= 1
    kinds = (
        lambda: x,
        lambda: np.full_like(x, x[0, 0]),
        lambda: x[:, :rank] @ x[:rank],
        lambda: x * (g.rng.random(x.shape) < 0.1),
        lambda: x * grades(g, columns),
        lambda: x * grades(g, rows)[:, None],
        lambda: x * grades(g, rows)[:, None] * grades(g, columns),
        lambda: x * band * grades(g, columns),
        lambda: x * (abs(i - j) == 1) * grades(g, columns),
        lambda: x * band * 10.0 ** g.rng.integers(-320, 1, x.shape),
        lambda: x * g.choice((1e-8, 1e-15, 1e-16)) + (i == j),
        lambda: with_values(g, x, grades(g, count)),
        lambda: with_values(g, x, g.rng.integers(0, 3, count)),
        lambda: 1 / (i + j + 1),  # Hilbert's
        lambda: np.where(i == j, abs(i - count // 2), band * 1.0),  # Wilkinson's
        lambda: (i == j) - 1.0 * (i < j),  # nearly singular, with no small pivot
        lambda: 1.0 * ((i + 1) % rows == j),
    )
    return g.choice(kinds)()


def in_any_units(g, x):
    """Returns `x` times a power of two up to 1e±300, and a function that divides by that power."""
    exponent = g.choice((0, 0, 0, 99, -99, 520, -520, 996, -996))
    x = x / max(largest(x), 1e-300) * 2.0**exponent
    return g.strided(x), lambda y: y * 2.0**-exponent


def largest(x):
    return float(np.max(np.abs(x), initial=0))


def assert_near(actual, wanted, scale=1.0):
    assert np.shape(actual) == np.shape(wanted)
    error = largest(actual - wanted)
    assert error <= 300 * EPSILON * scale, f"off by {error / EPSILON / scale} epsilons"


def assert_orthonormal(columns):
    assert_near(adjoint(columns) @ columns, np.eye(columns.shape[1]))


@cases("linalg.svd linalg.svdvals", count=250)
def singular_values(g, name):
    x, unscaled = in_any_units(g, hard_matrix(g, g.choice(SIDES), g.choice(SIDES)))
    wanted, full = np.linalg.svdvals(unscaled(x)), g.chance()

    def check_values(s):
        assert_near(unscaled(s), wanted, wanted[0])
        assert np.all(np.diff(s, append=0) <= 0)

    def check(u, s, vh):
        check_values(s)
        assert_orthonormal(u)
        assert_orthonormal(adjoint(vh))
        assert_near(u[:, : len(s)] * unscaled(s) @ vh[: len(s)], unscaled(x), wanted[0])

    if name == "linalg.svdvals":
        return call(x).satisfies(check_values)
    return call(x, full_matrices=full).satisfies(check)


@cases("linalg.svdvals", count=60)
def small_singular_values(g, name):
    """A bidiagonal matrix fixes even its least singular value to nearly every digit."""
    order = g.choice(SIDES[:-2])
    x = np.triu(np.tril(noise(g, (order, order), False), 1)) * grades(g, order, 100)
    return call(x).gives(np.linalg.svdvals(x), ulps=2**20)


@cases("linalg.eigh linalg.eigvalsh", count=250)
def eigenvalues(g, name):
    order = g.choice(SIDES)
    half = hard_matrix(g, order, order)
    x, unscaled = in_any_units(g, half + adjoint(half))
    wanted = np.linalg.eigh(unscaled(x)).eigenvalues
    if largest(np.linalg.eigvalsh(unscaled(x)) - wanted) > 100 * EPSILON * largest(wanted):
        return None  # without vectors LAPACK squares the elements, and a few then underflow

    def check(values, vectors=None):
        assert_near(unscaled(values), wanted, largest(wanted))
        assert np.all(np.diff(values) >= 0)
        if name == "linalg.eigh":
            assert_orthonormal(vectors)
            assert_near(vectors * unscaled(values) @ adjoint(vectors), unscaled(x), largest(wanted))

    return call(x, upper=g.chance()).satisfies(check)


@cases("linalg.pinv linalg.matrix_rank linalg.lstsq", count=150)
def truncations(g, name):
    x, unscaled = in_any_units(g, hard_matrix(g, g.choice(SIDES), g.choice(SIDES)))
    s, cutoff = np.linalg.svdvals(unscaled(x)), 1e-5
    if np.any(abs(s - cutoff * s[0]) < cutoff * s[0] / 100):
        return None
    kept, inverse = s[s > cutoff * s[0]], np.linalg.pinv(unscaled(x), rtol=cutoff)
    if name == "linalg.matrix_rank":
        return call(x, rtol=cutoff).exactly(np.int64(len(kept)))
    # The inverse moves by the change in x, over the least value kept and its gap to the next.
    gap = kept[-1] - np.append(s, 0)[len(kept)] if len(kept) else 1
    scale = s[0] / kept[-1] / gap if len(kept) else 0
    if name == "linalg.pinv":
        case = call(x, rtol=cutoff)
        return case.satisfies(lambda actual: assert_near(actual / unscaled(1), inverse, scale))
    b = noise(g, (len(x), 2), g.chance(0.2)) / len(x)

    def check(solution, _, rank, values):
        assert rank == len(kept)
        assert_near(unscaled(values), s, s[0])
        assert_near(solution / unscaled(1), inverse @ b, scale)

    return call(x, b, cutoff).satisfies(check)


@cases("linalg.qr", count=100)
def reflections(g, name):
    x, unscaled = in_any_units(g, hard_matrix(g, g.choice(SIDES), g.choice(SIDES)))

    def check(q, r):
        assert_orthonormal(q)
        assert_near(q @ unscaled(r), unscaled(x), np.linalg.norm(unscaled(x)))

    return call(x).satisfies(check)


@cases("linalg.svd linalg.svdvals linalg.eigh linalg.eigvalsh linalg.pinv", count=20)
def not_finite(g, name):
    order = g.choice(SIDES[:-2])
    x, row = hard_matrix(g, order, order), g.integer(0, order - 1)
    x[row, g.integer(0, row)] = g.choice((np.nan, np.inf, -np.inf))
    return call(x).raises("NaN or an infinity")
