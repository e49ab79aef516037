#include "ops/linalg/condition.h"

#include <limits.h>

/* How far above `rcond` the quick look must find a matrix. Its probe falls that short of the truth
 * about once in as many matrices. */
#define MARGIN 0x1p26

/* Hager's method seldom gains after its second round. */
#define ROUNDS 4

static bool has_zero_pivot(const mt_dense *factors)
{
    for (int64_t at = 0; at < factors->rows; at++)
        if (mt_dense_size(mt_dense_get(factors, at, at)) == 0)
            return true;
    return false;
}

/* Fixed numbers from 1/2 to 1 in size, with no pattern that a matrix would share. */
static void fill_probe(const mt_dense *probe)
{
    uint64_t state = 1;
    for (int64_t at = 0; at < probe->rows * probe->parts; at++) {
        state = state * UINT64_C(6364136223846793005) + 1;
        double fraction = (double)(int64_t)(state >> 11) * 0x1p-53 - 0.5;
        probe->data[at] = fraction + copysign(0.5, fraction);
    }
}

mt_status mt_lu_screen(mt_solver *solver, const mt_lu *lu, double norm, double rcond,
                       bool *is_clear)
{
    /* |det| / norm^order is a lower bound, which is good enough for a small matrix. */
    const mt_dense *factors = lu->factors, *probe = lu->probe;
    double bound = 1, unit = 1 / norm;
    for (int64_t at = 0; at < factors->rows && bound > rcond * MARGIN; at++)
        bound *= mt_dense_size(mt_dense_get(factors, at, at)) * unit;
    *is_clear = bound > rcond * MARGIN && isfinite(bound);
    if (*is_clear || has_zero_pivot(factors))
        return MT_OK;
    fill_probe(probe);
    MT_TRY(mt_lu_solve(solver, factors, lu->pivots, probe));
    *is_clear = mt_dense_norm(probe->data, probe->rows, probe->parts) * norm * rcond * MARGIN < 1;
    return MT_OK;
}

static double one_norm(const double *values, int64_t count, int parts)
{
    double sum = 0;
    for (int64_t at = 0; at < count; at++)
        sum += parts == 1 ? fabs(values[at]) : hypot(values[2 * at], values[2 * at + 1]);
    return sum;
}

/* Of the larger part, as frexp gives it; INT_MIN for 0. */
static int exponent_at(const mt_dense *a, int64_t row, int64_t column)
{
    double size = mt_dense_largest(mt_dense_at(a, row, column), 1, a->parts);
    return size == 0 ? INT_MIN : ilogb(size) + 1;
}

static void scale_column(const mt_dense *a, int64_t column, const int *row_exponents, int exponent)
{
    for (int64_t row = 0; row < a->rows; row++)
        for (double *part = mt_dense_at(a, row, column), *end = part + a->parts; part < end; part++)
            *part = ldexp(*part, -row_exponents[row] - exponent);
}

mt_status mt_scale_rows(mt_solver *solver, const mt_dense *a, const int *exponents)
{
    for (int64_t column = 0; column < a->columns; column++) {
        scale_column(a, column, exponents, 0);
        MT_TRY(mt_solver_poll(solver, 16 * a->rows));
    }
    return MT_OK;
}

mt_status mt_equilibrate(mt_solver *solver, const mt_dense *a, int *row_exponents,
                         int *column_exponents, double *norm)
{
    bool is_finite = true;
    for (int64_t row = 0; row < a->rows; row++)
        row_exponents[row] = INT_MIN, column_exponents[row] = 0;
    for (int64_t column = 0; column < a->columns && is_finite; column++) {
        is_finite = isfinite(mt_dense_largest(mt_dense_at(a, 0, column), a->rows, a->parts));
        for (int64_t row = 0; row < a->rows && is_finite; row++)
            row_exponents[row] = (int)mt_max(row_exponents[row], exponent_at(a, row, column));
        MT_TRY(mt_solver_poll(solver, 16 * a->rows));
    }
    for (int64_t row = 0; row < a->rows; row++)
        if (!is_finite || row_exponents[row] == INT_MIN)
            row_exponents[row] = 0;
    *norm = is_finite ? 0 : NAN;
    for (int64_t column = 0; column < a->columns && is_finite; column++) {
        int64_t largest = INT_MIN;
        for (int64_t row = 0; row < a->rows; row++)
            largest = mt_max(largest, (int64_t)exponent_at(a, row, column) - row_exponents[row]);
        column_exponents[column] = largest < INT_MIN / 2 ? 0 : (int)largest;
        scale_column(a, column, row_exponents, column_exponents[column]);
        *norm = fmax(*norm, one_norm(mt_dense_at(a, 0, column), a->rows, a->parts));
        MT_TRY(mt_solver_poll(solver, 32 * a->rows));
    }
    return MT_OK;
}

/* Solves with the conjugate transpose of the matrix, in place in the probe. */
static mt_status solve_adjoint(mt_solver *solver, const mt_lu *lu)
{
    const mt_dense *factors = lu->factors, *x = lu->probe;
    int64_t order = factors->rows;
    for (int64_t step = 0; step < 2 * order; step++) {
        bool is_upper = step < order;
        int64_t at = is_upper ? step : 2 * order - 1 - step, first = is_upper ? 0 : at + 1;
        mt_complex128 value = mt_dense_get(x, at, 0);
        mt_complex128 known =
            mt_dense_dot(mt_dense_at(factors, first, at), mt_dense_at(x, first, 0),
                         is_upper ? at : order - first, x->parts);
        mt_dense_set(x, at, 0, (mt_complex128){value.re - known.re, value.im - known.im});
        if (is_upper)
            mt_dense_divide(mt_dense_at(x, at, 0),
                            mt_dense_conjugate(mt_dense_get(factors, at, at)), 1, x->parts);
        MT_TRY(mt_solver_poll(solver, order));
    }
    for (int64_t at = order - 1; at >= 0; at--) {
        mt_complex128 value = mt_dense_get(x, at, 0);
        mt_dense_set(x, at, 0, mt_dense_get(x, lu->pivots[at], 0));
        mt_dense_set(x, lu->pivots[at], 0, value);
    }
    return MT_OK;
}

/* Replaces the probe, which holds a solution, by the unit vector that should give a larger one. */
static mt_status turn_uphill(mt_solver *solver, const mt_lu *lu)
{
    const mt_dense *x = lu->probe;
    for (int64_t at = 0; at < x->rows; at++) {
        double size = one_norm(mt_dense_at(x, at, 0), 1, x->parts);
        if (size > 0)
            mt_dense_divide(mt_dense_at(x, at, 0), mt_dense_real(size), 1, x->parts);
    }
    MT_TRY(solve_adjoint(solver, lu));
    int64_t steepest = 0;
    for (int64_t at = 1; at < x->rows; at++)
        if (mt_dense_size(mt_dense_get(x, at, 0)) > mt_dense_size(mt_dense_get(x, steepest, 0)))
            steepest = at;
    mt_dense_clear(x);
    *mt_dense_at(x, steepest, 0) = 1;
    return MT_OK;
}

/* Hager's estimate of the inverse's 1-norm, from below. It is infinite if a solution overflows. */
static mt_status estimate_inverse_norm(mt_solver *solver, const mt_lu *lu, double *estimate)
{
    const mt_dense *x = lu->probe;
    fill_probe(x);
    *estimate = 0;
    for (int round = 0; round < ROUNDS && isfinite(*estimate); round++) {
        if (round > 0)
            MT_TRY(turn_uphill(solver, lu));
        double before = one_norm(x->data, x->rows, x->parts);
        MT_TRY(mt_lu_solve(solver, lu->factors, lu->pivots, x));
        double growth = one_norm(x->data, x->rows, x->parts) / before;
        if (growth <= *estimate)
            break;
        *estimate = isnan(growth) ? INFINITY : growth;
    }
    return MT_OK;
}

mt_status mt_lu_check(mt_solver *solver, const mt_lu *lu, double norm, double rcond)
{
    if (has_zero_pivot(lu->factors))
        return mt_solver_fail(solver, "is singular");
    if (rcond == 0 || isnan(norm))
        return MT_OK;
    double inverse_norm = 0;
    MT_TRY(estimate_inverse_norm(solver, lu, &inverse_norm));
    if (1 / (norm * inverse_norm) < rcond)
        return mt_solver_fail(solver, "is singular, or too nearly so for the option rcond; lstsq "
                                      "and pinv take such a matrix");
    return MT_OK;
}
