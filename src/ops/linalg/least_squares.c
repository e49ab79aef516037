/* Least squares by the singular values, so that a matrix of any rank and shape has an answer.
 *
 * Without LAPACK, reflections reduce a tall A x = b to a triangular R x = c, and a wide one stands
 * for R as it is. If no singular value of a triangle is negligible, substitution solves it, which
 * columns in mixed units do not harm. Otherwise R* = U S V*, and x = U S^-1 V* c. */
#include "ops/linalg.h"
#include "ops/linalg/factor.h"

#include <float.h>

/* SYSTEM holds A, and then b beside it. */
enum {
    SYSTEM,
    SOLUTION,
    VALUES,
    SUMS,
    SCALES,
    ADJOINT,
    LEFT,
    RIGHT
};

static mt_dense matrix_of(const mt_solver *solver)
{
    const mt_problem *problem = solver->problem;
    return mt_dense_part(&solver->buffers[SYSTEM], 0, 0, problem->rows, problem->columns);
}

static mt_dense sides_of(const mt_solver *solver)
{
    return mt_dense_from(&solver->buffers[SYSTEM], 0, solver->problem->columns);
}

static double cutoff_of(const mt_solver *solver)
{
    return *(const double *)solver->problem->settings;
}

static mt_status factor_adjoint(mt_solver *solver, const mt_dense *u, const mt_dense *v)
{
    const mt_dense *adjoint = &solver->buffers[ADJOINT];
    mt_dense r = mt_dense_part(&solver->buffers[SYSTEM], 0, 0, adjoint->columns, adjoint->rows);
    mt_tile tile = mt_dense_tile(&r), transposed = mt_tile_transposed(&tile);
    MT_TRY(mt_solver_load(solver, adjoint, &transposed));
    MT_TRY(mt_solver_conjugate(solver, adjoint));
    return mt_svd_factor(solver, adjoint, solver->buffers[VALUES].data, u, v);
}

static int rank_of(const mt_solver *solver)
{
    const mt_dense *values = &solver->buffers[VALUES];
    int rank = 0;
    while (rank < values->rows && values->data[rank] > cutoff_of(solver) * values->data[0])
        rank++;
    return rank;
}

/* Under a cutoff of 0, rounding can leave a singular triangle with no singular value of 0. */
static bool has_zero_on_diagonal(const mt_dense *r)
{
    for (int64_t at = 0; at < r->columns; at++)
        if (mt_dense_size(mt_dense_get(r, at, at)) == 0)
            return true;
    return false;
}

static mt_status substitute(const mt_solver *solver, const mt_dense *r, const mt_dense *x)
{
    mt_dense c = sides_of(solver);
    for (int64_t side = 0; side < x->columns; side++)
        for (int64_t at = r->columns - 1; at >= 0; at--) {
            mt_dense_divide(mt_dense_at(&c, at, side), mt_dense_get(r, at, at), 1, c.parts);
            mt_complex128 value = mt_dense_get(&c, at, side);
            mt_dense_set(x, at, side, value);
            mt_dense_add_scaled(mt_dense_at(&c, 0, side), mt_dense_negated(value),
                                mt_dense_at(r, 0, at), at, c.parts);
            MT_TRY(mt_solver_poll(solver, at + 16));
        }
    return MT_OK;
}

static mt_status solve_by_vectors(mt_solver *solver, const mt_dense *x, int *rank)
{
    const mt_dense *u = &solver->buffers[LEFT], *v = &solver->buffers[RIGHT];
    const double *values = solver->buffers[VALUES].data;
    mt_dense c = sides_of(solver);
    MT_TRY(factor_adjoint(solver, u, v));
    *rank = rank_of(solver);
    for (int64_t side = 0; side < x->columns; side++)
        for (int64_t at = 0; at < *rank; at++) {
            mt_complex128 dot =
                mt_dense_dot(mt_dense_at(v, 0, at), mt_dense_at(&c, 0, side), v->rows, c.parts);
            mt_dense_add_scaled(mt_dense_at(x, 0, side),
                                (mt_complex128){dot.re / values[at], dot.im / values[at]},
                                mt_dense_at(u, 0, at), u->rows, c.parts);
            MT_TRY(mt_solver_poll(solver, 2 * u->rows + 16));
        }
    return MT_OK;
}

static mt_status solve_built_in(mt_solver *solver, int *rank)
{
    const mt_dense *system = &solver->buffers[SYSTEM], *x = &solver->buffers[SOLUTION];
    int64_t rows = solver->problem->rows, columns = solver->problem->columns;
    mt_dense_clear(x);
    if (rows == 0 || columns == 0)
        return MT_OK;
    if (rows < columns)
        return solve_by_vectors(solver, x, rank);
    mt_dense r = mt_dense_part(system, 0, 0, columns, columns), none = {.parts = r.parts};
    MT_TRY(mt_qr_factor(solver, system, &solver->buffers[SCALES]));
    mt_dense_clear_below_diagonal(&r);
    MT_TRY(factor_adjoint(solver, &none, &none));
    *rank = rank_of(solver);
    if (*rank < columns || has_zero_on_diagonal(&r))
        return solve_by_vectors(solver, x, rank);
    return substitute(solver, &r, x);
}

static int call_with_rank(const mt_solver *solver, int *rank)
{
    mt_dense a = matrix_of(solver);
    return mt_lapack_least_squares(&a, &solver->buffers[SOLUTION], solver->buffers[VALUES].data,
                                   cutoff_of(solver), rank, &solver->workspace);
}

static int call_lapack(const mt_solver *solver)
{
    int rank = 0;
    return call_with_rank(solver, &rank);
}

static mt_status solve_by_lapack(mt_solver *solver, int *rank)
{
    mt_dense b = sides_of(solver);
    mt_dense_clear(&solver->buffers[SOLUTION]);
    mt_dense_copy(&solver->buffers[SOLUTION], &b, (mt_complex128){1, 1});
    if (call_with_rank(solver, rank) != 0)
        return mt_solver_fail(solver, "made the iteration fail to converge");
    return MT_OK;
}

static mt_status load_system(const mt_solver *solver)
{
    mt_dense a = matrix_of(solver), b = sides_of(solver);
    MT_TRY(mt_solver_load(solver, &a, &solver->inputs[0]));
    return mt_solver_load(solver, &b, &solver->inputs[1]);
}

/* Measured afresh, so that they are those of the solution given, whatever the rank. */
static mt_status store_residuals(const mt_solver *solver, const mt_dense *x)
{
    mt_dense b = sides_of(solver);
    const mt_dense *sums = &solver->buffers[SUMS];
    MT_TRY(mt_solver_load(solver, &b, &solver->inputs[1]));
    mt_dense_copy(x, x, (mt_complex128){-1, -1});
    MT_TRY(mt_solver_multiply(solver, &b, solver->inputs[0], mt_dense_tile(x), true));
    for (int64_t side = 0; side < b.columns; side++) {
        const double *residuals = mt_dense_at(&b, 0, side);
        sums->data[side] = mt_dense_dot(residuals, residuals, b.rows * b.parts, 1).re;
    }
    return mt_solver_store(solver, &solver->outputs[1], sums);
}

static mt_status fit_one(mt_solver *solver)
{
    const mt_problem *problem = solver->problem;
    mt_dense a = matrix_of(solver), b = sides_of(solver);
    mt_dense x = mt_dense_part(&solver->buffers[SOLUTION], 0, 0, problem->columns, problem->sides);
    int a_exponent = 0, b_exponent = 0, rank = 0;
    MT_TRY(load_system(solver));
    MT_TRY(mt_solver_normalise(solver, &a, &a_exponent));
    mt_status status = mt_solver_normalise(solver, &b, &b_exponent);
    if (status == MT_INVALID)
        return mt_solver_fail(solver, "has NaN or an infinity in its b");
    MT_TRY(status);
    MT_TRY(problem->uses_lapack ? solve_by_lapack(solver, &rank) : solve_built_in(solver, &rank));
    MT_TRY(mt_solver_shift(solver, &x, b_exponent - a_exponent));
    mt_dense_shift(&solver->buffers[VALUES], a_exponent);
    mt_unpack(&solver->outputs[2], &(int64_t){rank}, MT_INT64);
    MT_TRY(mt_solver_store(solver, &solver->outputs[0], &x));
    MT_TRY(mt_solver_store(solver, &solver->outputs[3], &solver->buffers[VALUES]));
    return store_residuals(solver, &x);
}

static void add_outputs(mt_problem *problem, int64_t count)
{
    int side_axes = problem->inputs[1]->ndim > 1;
    mt_dtype real = mt_dtype_real(problem->dtype);
    mt_problem_add_output(problem, problem->dtype, 1 + side_axes, problem->columns, problem->sides);
    mt_problem_add_output(problem, real, side_axes, problem->sides, 1);
    mt_problem_add_output(problem, MT_INT64, 0, 1, 1);
    mt_problem_add_output(problem, real, 1, count, 1);
}

mt_status mt_op_least_squares(mt_context *context, mt_view *results, const mt_view *a,
                              const mt_view *b, double cutoff)
{
    mt_problem problem;
    MT_TRY(mt_problem_begin(context, &problem, a, b, false));
    int64_t rows = problem.rows, columns = problem.columns, count = mt_min(rows, columns);
    int64_t longest = mt_max(rows, columns), width = INT64_MAX;
    if (!mt_checked_add(columns, problem.sides, &width))
        width = INT64_MAX;
    if (cutoff < 0)
        cutoff = DBL_EPSILON * (double)longest;
    add_outputs(&problem, count);
    mt_problem_add_buffer(&problem, rows, width, problem.parts);
    mt_problem_add_buffer(&problem, longest, problem.sides, problem.parts);
    mt_problem_add_buffer(&problem, count, 1, 1);
    mt_problem_add_buffer(&problem, problem.sides, 1, 1);
    problem.solve = fit_one;
    problem.settings = &cutoff;
    /* LAPACK replaces a cutoff of 0, or of 1 and more, by its own. */
    if (problem.sides > 0 && cutoff > 0 && cutoff < 1 &&
        mt_problem_suits_one_call(context, &problem)) {
        MT_TRY(mt_problem_ask_lapack(context, &problem, call_lapack));
    } else {
        mt_problem_add_buffer(&problem, count, 1, problem.parts);
        mt_problem_add_buffer(&problem, columns, count, problem.parts);
        mt_problem_add_buffer(&problem, columns, count, problem.parts);
        mt_problem_add_buffer(&problem, count, count, problem.parts);
        mt_svd_reserve(&problem, columns, count, count);
        problem.spare_size = mt_max(problem.spare_size, mt_qr_spare_size(rows, width, count));
    }
    return mt_problem_run(context, results, &problem);
}
