#include "ops/linalg/factor.h"

/* The most columns that one product updates. It computes the square above their diagonal too. */
#define WIDEST_UPDATE 128

int64_t mt_cholesky_spare_size(int64_t order)
{
    return order <= MT_FACTOR_NARROW ? 0 : order * mt_min(order, WIDEST_UPDATE);
}

static bool factor_narrow(const mt_dense *a)
{
    for (int64_t at = 0; at < a->columns; at++) {
        for (int64_t earlier = 0; earlier < at; earlier++)
            mt_dense_add_scaled(mt_dense_at(a, at, at),
                                mt_dense_negated(mt_dense_conjugate(mt_dense_get(a, at, earlier))),
                                mt_dense_at(a, at, earlier), a->rows - at, a->parts);
        double square = mt_dense_get(a, at, at).re;
        if (!(square > 0))
            return false;
        mt_complex128 root = mt_dense_real(sqrt(square));
        mt_dense_set(a, at, at, root);
        mt_dense_divide(mt_dense_at(a, at + 1, at), root, a->rows - at - 1, a->parts);
    }
    return true;
}

static bool factor_by_lapack(const mt_dense *a)
{
    mt_dense top = mt_dense_part(a, 0, 0, a->columns, a->columns);
    mt_dense below = mt_dense_from(a, a->columns, 0);
    if (!mt_lapack_cholesky(&top))
        return false;
    for (int64_t at = 0; at < a->columns; at++)
        if (isnan(mt_dense_get(a, at, at).re)) /* which OpenBLAS lets pass */
            return false;
    if (below.rows > 0)
        mt_lapack_solve_triangle("RLCN", &top, &below);
    return true;
}

/* `a` may be taller than it is wide. */
mt_status mt_cholesky_factor(mt_solver *solver, const mt_dense *a)
{
    bool by_lapack = mt_factor_suits_lapack(solver, a, a->columns);
    if (by_lapack || a->columns <= MT_FACTOR_NARROW) {
        if (!(by_lapack ? factor_by_lapack(a) : factor_narrow(a)))
            return mt_solver_fail(solver, "is not positive definite");
        return mt_solver_poll(solver, a->rows * a->columns * a->columns);
    }
    int64_t width = mt_min(a->columns / 2, WIDEST_UPDATE), done = a->columns - width;
    mt_dense left = mt_dense_part(a, 0, 0, a->rows, done), rest = mt_dense_from(a, done, done);
    MT_TRY(mt_cholesky_factor(solver, &left));
    mt_dense below = mt_dense_from(&left, done, 0),
             level = mt_dense_part(&left, done, 0, width, done);
    mt_dense negated_conjugate = mt_dense_of(solver->spare, width, done, a->parts);
    mt_dense_copy(&negated_conjugate, &level, (mt_complex128){-1, 1});
    mt_tile tile = mt_dense_tile(&negated_conjugate);
    MT_TRY(
        mt_solver_multiply(solver, &rest, mt_dense_tile(&below), mt_tile_transposed(&tile), true));
    return mt_cholesky_factor(solver, &rest);
}
