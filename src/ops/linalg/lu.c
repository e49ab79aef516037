#include "ops/linalg/factor.h"

/* Where to split: a multiple of the narrow width, so that products get whole vectors. */
static int64_t first_half(int64_t count)
{
    return mt_divide_up(count / 2, MT_FACTOR_NARROW) * MT_FACTOR_NARROW;
}

int64_t mt_lu_spare_size(int64_t order, int64_t sides)
{
    return order <= MT_FACTOR_NARROW
               ? 0
               : mt_saturating_multiply(first_half(order), mt_max(order, sides));
}

/* c -= a b. */
static mt_status subtract_product(const mt_solver *solver, const mt_dense *c, const mt_dense *a,
                                  const mt_dense *b)
{
    mt_dense negated = mt_dense_of(solver->spare, b->rows, b->columns, b->parts);
    mt_dense_copy(&negated, b, (mt_complex128){-1, -1});
    return mt_solver_multiply(solver, c, mt_dense_tile(a), mt_dense_tile(&negated), true);
}

static mt_status swap_rows(const mt_solver *solver, const mt_dense *a, const int *pivots,
                           int64_t first, int64_t end)
{
    int parts = a->parts;
    for (int64_t column = 0; column < a->columns; column++) {
        double *values = mt_dense_at(a, 0, column);
        for (int64_t row = first; row < end; row++)
            for (int part = 0; part < parts; part++) {
                double *here = &values[row * parts + part],
                       *there = &values[(int64_t)pivots[row] * parts + part];
                double value = *here;
                *here = *there;
                *there = value;
            }
        MT_TRY(mt_solver_poll(solver, end - first));
    }
    return MT_OK;
}

static void substitute(const mt_dense *lu, const mt_dense *b, int64_t column, bool is_upper)
{
    int64_t order = lu->rows;
    for (int64_t step = 0; step < order; step++) {
        int64_t row = is_upper ? order - 1 - step : step, first = is_upper ? 0 : row + 1;
        if (is_upper)
            mt_dense_divide(mt_dense_at(b, row, column), mt_dense_get(lu, row, row), 1, b->parts);
        if (step < order - 1)
            mt_dense_add_scaled(mt_dense_at(b, first, column),
                                mt_dense_negated(mt_dense_get(b, row, column)),
                                mt_dense_at(lu, first, row), order - 1 - step, b->parts);
    }
}

/* Solves with U, or with L and its diagonal of ones. */
static mt_status solve_triangle(const mt_solver *solver, const mt_dense *lu, const mt_dense *b,
                                bool is_upper)
{
    int64_t order = lu->rows;
    if (order <= 4 * MT_FACTOR_NARROW && mt_factor_suits_lapack(solver, b, order) &&
        mt_factor_suits_lapack(solver, lu, 1)) {
        mt_lapack_solve_triangle(is_upper ? "LUNN" : "LLNU", lu, b);
        return mt_solver_poll(solver, order * order * b->columns);
    }
    if (order <= MT_FACTOR_NARROW) {
        for (int64_t column = 0; column < b->columns; column++) {
            substitute(lu, b, column, is_upper);
            MT_TRY(mt_solver_poll(solver, order * order));
        }
        return MT_OK;
    }
    int64_t half = first_half(order), rest = order - half;
    int64_t first = is_upper ? rest : 0, second = is_upper ? 0 : half;
    mt_dense solved = mt_dense_part(b, first, 0, half, b->columns);
    mt_dense others = mt_dense_part(b, second, 0, rest, b->columns);
    mt_dense corner = mt_dense_part(lu, first, first, half, half);
    mt_dense between = mt_dense_part(lu, second, first, rest, half);
    mt_dense other_corner = mt_dense_part(lu, second, second, rest, rest);
    MT_TRY(solve_triangle(solver, &corner, &solved, is_upper));
    MT_TRY(subtract_product(solver, &others, &between, &solved));
    return solve_triangle(solver, &other_corner, &others, is_upper);
}

static int64_t choose_pivot(const mt_dense *a, int64_t column)
{
    int64_t best = column;
    double largest = mt_dense_size(mt_dense_get(a, column, column));
    for (int64_t row = column + 1; row < a->rows; row++) {
        double size = mt_dense_size(mt_dense_get(a, row, column));
        if (size > largest || isnan(size))
            best = row, largest = size;
    }
    return best;
}

static mt_status eliminate(const mt_solver *solver, const mt_dense *a, int *pivots)
{
    for (int64_t at = 0; at < a->columns; at++) {
        pivots[at] = (int)choose_pivot(a, at);
        if (pivots[at] != at)
            MT_TRY(swap_rows(solver, a, pivots, at, at + 1));
        mt_complex128 pivot = mt_dense_get(a, at, at);
        int64_t below = a->rows - at - 1;
        if (mt_dense_size(pivot) == 0)
            continue;
        mt_dense_divide(mt_dense_at(a, at + 1, at), pivot, below, a->parts);
        for (int64_t column = at + 1; column < a->columns; column++)
            mt_dense_add_scaled(mt_dense_at(a, at + 1, column),
                                mt_dense_negated(mt_dense_get(a, at, column)),
                                mt_dense_at(a, at + 1, at), below, a->parts);
    }
    return mt_solver_poll(solver, a->rows * a->columns * a->columns);
}

/* `a` may be taller than it is wide. */
mt_status mt_lu_factor(mt_solver *solver, const mt_dense *a, int *pivots)
{
    if (mt_factor_suits_lapack(solver, a, a->columns)) {
        mt_lapack_lu(a, pivots);
        return mt_solver_poll(solver, a->rows * a->columns * a->columns);
    }
    if (a->columns <= MT_FACTOR_NARROW)
        return eliminate(solver, a, pivots);
    int64_t half = first_half(a->columns);
    mt_dense left = mt_dense_part(a, 0, 0, a->rows, half), right = mt_dense_from(a, 0, half);
    mt_dense corner = mt_dense_part(a, 0, 0, half, half), below = mt_dense_from(&left, half, 0);
    mt_dense beside = mt_dense_part(a, 0, half, half, a->columns);
    mt_dense rest = mt_dense_from(a, half, half);
    MT_TRY(mt_lu_factor(solver, &left, pivots));
    MT_TRY(swap_rows(solver, &right, pivots, 0, half));
    MT_TRY(solve_triangle(solver, &corner, &beside, false));
    MT_TRY(subtract_product(solver, &rest, &below, &beside));
    MT_TRY(mt_lu_factor(solver, &rest, pivots + half));
    for (int64_t at = half; at < a->columns; at++)
        pivots[at] += (int)half;
    return swap_rows(solver, &left, pivots, half, a->columns);
}

mt_status mt_lu_solve(mt_solver *solver, const mt_dense *lu, const int *pivots, const mt_dense *b)
{
    MT_TRY(swap_rows(solver, b, pivots, 0, lu->rows));
    MT_TRY(solve_triangle(solver, lu, b, false));
    return solve_triangle(solver, lu, b, true);
}
