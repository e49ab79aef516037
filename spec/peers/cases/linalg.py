"""Factorisations, and the functions of tn.linalg that follow from them."""

import math

import numpy as np
from differential import ALL, INEXACT, INTEGER, NUMERIC, STANDARD, call, cases

# NumPy's linear algebra refuses float16.
SOLVABLE = ("float32", "float64", "float64", "complex64", "complex128", "int32", "uint8")
SIDES = (1, 2, 2, 3, 3, 4, 5, 7, 8, 9, 12, 17, 33, 70)


def side(g):
    return 0 if g.chance(0.03) else g.choice(SIDES)


def batch(g, longest):
    return () if longest > 20 or g.chance(0.4) else g.shape(max_ndim=2, max_size=20)


def matrices(g, dtypes=SOLVABLE, square=False):
    rows = side(g)
    columns = rows if square else side(g)
    shape = (*batch(g, max(rows, columns)), rows, columns)
    return g.array(dtypes, shape, low=-4, high=4, special=False)


def is_well_conditioned(x):
    return x.size == 0 or np.all(np.linalg.cond(x) < 1000)


def adjoint(x):
    return x.mT.conj()


def largest(x):
    return float(np.max(np.abs(x), initial=0))


def close(case, *answers):
    """Both sides work in double precision, where the conditioning shows."""
    scale = max(largest(answer[np.isfinite(answer)]) for answer in map(np.asarray, answers))
    is_single = np.asarray(answers[0]).dtype in ("float32", "complex64")
    return case.gives(*answers, ulps=4 if is_single else 20000, scale=scale, signed_zeros=False)


def assert_near(actual, wanted):
    actual = np.asarray(actual)
    assert actual.shape == np.shape(wanted), f"shape {actual.shape}, not {np.shape(wanted)}"
    bound = 300 * np.finfo(actual.dtype).eps * max(1, largest(wanted))
    assert largest(actual - wanted) <= bound, f"off by {largest(actual - wanted)}"


def assert_like(actual, wanted):
    assert (actual.dtype, actual.shape) == (wanted.dtype, wanted.shape)


def assert_orthonormal(columns):
    gram = adjoint(columns) @ columns
    assert_near(gram, np.broadcast_to(np.eye(gram.shape[-1]), gram.shape))


def sides_for(g, a):
    rows = a.shape[-2]
    shape = (rows,) if g.chance(0.3) else (*g.broadcastable(a.shape[:-2]), rows, side(g))
    return g.array(a.dtype if g.chance() else SOLVABLE, shape, special=False)


@cases("linalg.solve")
def solutions(g, name):
    a = matrices(g, square=True)
    b = sides_for(g, a)
    return close(call(a, b), np.linalg.solve(a, b)) if is_well_conditioned(a) else None


@cases("linalg.inv linalg.det linalg.slogdet")
def inverses(g, name):
    x = matrices(g, square=True)
    if not is_well_conditioned(x):
        return None
    answer = getattr(np.linalg, name.removeprefix("linalg."))(x)
    return close(call(x), *(answer if name == "linalg.slogdet" else [answer]))


@cases("linalg.inv", count=40)
def singular(g, name):
    x = matrices(g, square=True).copy()
    if x.size == 0:
        return None
    x[..., g.integer(0, x.shape[-1] - 1)] = 0
    return call(x).raises("singular")


def with_rubbish_in_other_triangle(g, x, upper):
    unread = np.tri(x.shape[-1], k=-1, dtype=bool)
    return g.strided(np.where(unread if upper else unread.T, x.dtype.type(99), x))


@cases("linalg.cholesky")
def choleskys(g, name):
    root, upper = matrices(g, SOLVABLE[:-1], square=True), g.maybe(g.chance())
    x = root @ adjoint(root) + np.eye(root.shape[-1], dtype=root.dtype)
    if x.size > 0 and g.chance(0.1):
        return call(-x, upper=upper).raises("not positive definite")
    x = with_rubbish_in_other_triangle(g, x, upper)
    return close(call(x, upper=upper), np.linalg.cholesky(x, upper=bool(upper)))


@cases("linalg.qr")
def qrs(g, name):
    x, mode = matrices(g), g.choice((None, "reduced", "complete", "r"))
    wanted = np.linalg.qr(x, mode or "reduced")

    def check(q, r):
        assert_like(q, wanted.Q)
        assert_like(r, wanted.R)
        assert_orthonormal(q)
        assert_near(q @ r, x)
        assert not np.any(np.tril(r, -1))

    def check_alone(r):
        assert_like(r, wanted)
        assert_near(adjoint(r) @ r, adjoint(wanted) @ wanted)

    return call(x, mode=mode).satisfies(check_alone if mode == "r" else check)


@cases("linalg.svd")
def svds(g, name):
    x, full = matrices(g), g.maybe(g.chance())
    wanted = np.linalg.svd(x, full_matrices=full is not False)

    def check(u, s, vh):
        for pair in zip((u, s, vh), wanted, strict=True):
            assert_like(*pair)
        count = s.shape[-1]
        assert_near(s, wanted.S)
        assert_orthonormal(u)
        assert_orthonormal(adjoint(vh))
        assert_near(u[..., :count] * s[..., None, :] @ vh[..., :count, :], x)

    return call(x, full_matrices=full).satisfies(check)


@cases("linalg.svdvals")
def singular_values(g, name):
    x = matrices(g)
    return close(call(x), np.linalg.svdvals(x))


@cases("linalg.eigh linalg.eigvalsh")
def hermitian_eigenvalues(g, name):
    half, upper = matrices(g, square=True), g.maybe(g.chance())
    x = half + adjoint(half)
    wanted = np.linalg.eigh(x)
    case = call(with_rubbish_in_other_triangle(g, x, upper), upper=upper)

    def check(values, vectors):
        assert_like(values, wanted.eigenvalues)
        assert_like(vectors, wanted.eigenvectors)
        assert_near(values, wanted.eigenvalues)
        assert_orthonormal(vectors)
        assert_near(vectors * values[..., None, :] @ adjoint(vectors), x)

    return case.satisfies(check) if name == "linalg.eigh" else close(case, wanted.eigenvalues)


@cases("linalg.eig linalg.eigvals")
def eigenvalues(g, name):
    x = matrices(g, square=True)
    wanted, basis = np.linalg.eig(x)
    if not is_well_conditioned(basis):
        return None
    wanted = wanted.astype(np.result_type(wanted, "complex64"))

    def check(values, vectors=None):
        assert_like(values, wanted)
        gaps = np.abs(values[..., :, None] - wanted[..., None, :])
        for axis in (-1, -2) if x.size > 0 else ():
            assert largest(gaps.min(axis)) <= 1e-5 * max(1, largest(wanted))
        if name == "linalg.eig":
            assert vectors.dtype == wanted.dtype
            assert_near(vectors * values[..., None, :], x @ vectors)
            assert_near(np.linalg.norm(vectors, axis=-2), np.ones(values.shape))

    return call(x).satisfies(check)


def of_any_rank(g):
    """Small whole numbers, so that a low rank is exact in every dtype."""
    x = matrices(g, SOLVABLE[:-1])
    if g.chance():
        return x if is_well_conditioned(x) else None
    inner = g.integer(0, 3)
    left = g.rng.integers(-3, 4, (*x.shape[:-1], inner))
    right = g.rng.integers(-3, 4, (*x.shape[:-2], inner, x.shape[-1]))
    return g.strided((left @ right * (1 + 2j if x.dtype.kind == "c" else 1)).astype(x.dtype))


@cases("linalg.matrix_rank linalg.pinv")
def ranks(g, name):
    x = of_any_rank(g)
    if x is None or x.size == 0:
        return None
    rtol = g.choice((None, 1e-5, np.full(x.shape[:-2], 1e-5)))
    if name == "linalg.matrix_rank":
        return call(x, rtol=rtol).exactly(np.linalg.matrix_rank(x, rtol=rtol).astype("int64"))
    answer = np.linalg.pinv(x.astype("float64") if x.dtype.kind == "i" else x, rtol=rtol)
    ulps = 100 if answer.real.dtype == "float32" else 20000
    return call(x, rtol=rtol).gives(answer, ulps=ulps, scale=largest(answer), signed_zeros=False)


@cases("linalg.lstsq", count=200)
def least_squares(g, name):
    a = of_any_rank(g)
    if a is None or a.ndim > 2:
        return None
    b, rcond = sides_for(g, a), g.maybe(1e-6)
    x, _, rank, s = np.linalg.lstsq(a, b, rcond)

    def check(solution, residuals, actual_rank, values):
        assert_like(solution, x)
        assert_like(values, s)
        assert actual_rank == rank
        assert_near(values, s)
        assert largest(solution - x) <= 1e-5 * max(1, largest(x))
        sums = np.sum(np.abs(a @ x.astype("complex128") - b) ** 2, axis=0)
        assert np.shape(residuals) == sums.shape
        assert largest(residuals - sums) <= 1e-4 * max(1, largest(b) ** 2)

    return call(a, b, rcond).satisfies(check)


@cases("linalg.matrix_power")
def powers(g, name):
    x, n = matrices(g, SOLVABLE + INTEGER, square=True), g.integer(-3, 9)
    if n < 0 and not is_well_conditioned(x):
        return None
    answer = np.linalg.matrix_power(x, n)
    if answer.dtype.kind in "iu":
        return call(x, n).exactly(answer)
    scale = largest(np.linalg.matrix_power(np.abs(np.linalg.inv(x) if n < 0 else x), abs(n)))
    return call(x, n).gives(answer, ulps=3000 if n < 0 else 30, scale=scale, signed_zeros=False)


@cases("linalg.diagonal linalg.matrix_transpose")
def views(g, name):
    x, offset = g.array(ALL, g.shape(min_ndim=2)), g.maybe(g.integer(-6, 6))
    if name == "linalg.matrix_transpose":
        return call(x).exactly(x.mT)
    return call(x, offset=offset).exactly(np.linalg.diagonal(x, offset=offset or 0))


@cases("linalg.trace")
def traces(g, name):
    x = g.array(STANDARD, g.shape(min_ndim=2), low=-9, high=9, special=False)
    offset, dtype = g.maybe(g.integer(-6, 6)), g.maybe(np.result_type(x, g.dtype(NUMERIC)))
    answer = np.linalg.trace(x, offset=offset or 0, dtype=dtype)
    return call(x, offset=offset, dtype=dtype).gives(answer, scale=45, signed_zeros=False)


def expect_norm(case, function, x):
    """In double precision, since NumPy's own squares overflow float16."""
    dtype = x.real.dtype if x.dtype.kind in "fc" else np.dtype("float64")
    try:
        answer = function(x.astype("complex128" if x.dtype.kind == "c" else "float64"))
    except ValueError:
        return case.raises()
    return case.gives(np.asarray(answer).astype(dtype), ulps=2 if dtype == "float16" else 64)


@cases("linalg.vector_norm", count=300)
def vector_norms(g, name):
    x = g.array(g.choice((STANDARD, INEXACT)), g.shape(min_ndim=1), special=g.chance(0.3))
    axis, keep = g.any_axes(x.ndim), g.maybe(g.chance())
    order = g.choice((None, None, 2, 1, 0, -1, 3, 0.5, math.inf, -math.inf))
    if x.dtype.kind == "c" and not np.all(np.isfinite(x)):
        return None

    def norm(wide):
        wanted = 2 if order is None else order
        return np.linalg.vector_norm(wide, axis=axis, keepdims=bool(keep), ord=wanted)

    return expect_norm(call(x, axis=axis, keepdims=keep, ord=order), norm, x)


@cases("linalg.matrix_norm", count=200)
def matrix_norms(g, name):
    x, keep = matrices(g, STANDARD), g.maybe(g.chance())
    order = g.choice((None, "fro", "nuc", 1, -1, 2, -2, math.inf, -math.inf))
    if order == -2 and x.size > 0 and np.any(np.linalg.cond(x.astype("complex128")) > 20):
        return None

    def norm(wide):
        return np.linalg.matrix_norm(wide, keepdims=bool(keep), ord=order or "fro")

    return expect_norm(call(x, keepdims=keep, ord=order), norm, x)
