/* Least squares by the singular values, so that a matrix of any rank and shape has an answer.
 *
 * Without LAPACK, and for few columns: reflections reduce a tall A x = b to a square R x = c. Then
 * Jacobi's rotations V make the columns of W = R* V orthogonal. Their lengths S are the singular
 * values, and x = W S^-2 V* c. Stacking c* under R* turns it into (V* c)* on the way. */
#include "ops/linalg.h"
#include "ops/linalg/factor.h"

#include <float.h>
#include <stdlib.h>

#define MOST_SWEEPS 100

/* SYSTEM holds A, and then b beside it. */
enum {
    SYSTEM,
    SOLUTION,
    VALUES,
    SUMS,
    SCALES,
    STACK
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

/* Rotates two columns so that their first `length` elements become orthogonal. False if they are.
 */
static bool rotate(const mt_dense *stack, int64_t length, int64_t first, int64_t second)
{
    int parts = stack->parts;
    double *a = mt_dense_at(stack, 0, first), *b = mt_dense_at(stack, 0, second);
    double a_square = mt_dense_dot(a, a, length * parts, 1).re;
    double b_square = mt_dense_dot(b, b, length * parts, 1).re;
    mt_complex128 dot = mt_dense_dot(a, b, length, parts);
    double overlap = hypot(dot.re, dot.im);
    if (overlap <= DBL_EPSILON * sqrt((double)length * a_square) * sqrt(b_square) ||
        fmin(a_square, b_square) < DBL_MIN / DBL_EPSILON)
        return false;
    double ratio = (b_square - a_square) / (2 * overlap);
    double tangent = copysign(1, ratio) / (fabs(ratio) + hypot(1, ratio));
    double cosine = 1 / hypot(1, tangent);
    double re = cosine * tangent * (dot.re / overlap), im = cosine * tangent * (dot.im / overlap);
    for (int64_t at = 0; at < stack->rows * parts; at += parts) {
        double a_re = a[at], a_im = parts == 2 ? a[at + 1] : 0;
        double b_re = b[at], b_im = parts == 2 ? b[at + 1] : 0;
        a[at] = cosine * a_re - (re * b_re + im * b_im);
        b[at] = cosine * b_re + (re * a_re - im * a_im);
        if (parts == 2) {
            a[at + 1] = cosine * a_im - (re * b_im - im * b_re);
            b[at + 1] = cosine * b_im + (re * a_im + im * a_re);
        }
    }
    return true;
}

static mt_status orthogonalise(mt_solver *solver, const mt_dense *stack, int64_t length)
{
    for (int sweep = 0; sweep < MOST_SWEEPS; sweep++) {
        bool has_rotated = false;
        for (int64_t first = 0; first < stack->columns; first++)
            for (int64_t second = first + 1; second < stack->columns; second++) {
                has_rotated |= rotate(stack, length, first, second);
                MT_TRY(mt_solver_poll(solver, 8 * stack->rows));
            }
        if (!has_rotated)
            return MT_OK;
    }
    return mt_solver_fail(solver, "made the iteration fail to converge");
}

static mt_status fill_stack(mt_solver *solver)
{
    const mt_dense *system = &solver->buffers[SYSTEM], *stack = &solver->buffers[STACK];
    if (solver->problem->rows >= solver->problem->columns) {
        MT_TRY(mt_qr_factor(solver, system, &solver->buffers[SCALES]));
        mt_dense r = mt_dense_part(system, 0, 0, stack->columns, stack->columns);
        mt_dense_clear_below_diagonal(&r);
    }
    for (int64_t column = 0; column < stack->columns; column++) {
        for (int64_t row = 0; row < stack->rows; row++)
            mt_dense_set(stack, row, column, mt_dense_conjugate(mt_dense_get(system, column, row)));
        MT_TRY(mt_solver_poll(solver, stack->rows));
    }
    return MT_OK;
}

static int descending(const void *a, const void *b)
{
    return (*(const double *)a < *(const double *)b) - (*(const double *)a > *(const double *)b);
}

static mt_status solve_by_rotations(mt_solver *solver, int *rank)
{
    const mt_dense *stack = &solver->buffers[STACK], *x = &solver->buffers[SOLUTION];
    int64_t length = solver->problem->columns, count = stack->columns;
    double *values = solver->buffers[VALUES].data;
    MT_TRY(fill_stack(solver));
    MT_TRY(orthogonalise(solver, stack, length));
    for (int64_t at = 0; at < count; at++)
        values[at] = mt_dense_norm(mt_dense_at(stack, 0, at), length, stack->parts);
    double negligible = cutoff_of(solver) * mt_dense_largest(values, count, 1);
    mt_dense_clear(x);
    for (int64_t at = 0; at < count; at++) {
        if (values[at] <= negligible || values[at] == 0)
            continue;
        ++*rank;
        mt_dense_divide(mt_dense_at(stack, 0, at), mt_dense_real(values[at]), stack->rows,
                        x->parts);
        for (int64_t side = 0; side < x->columns; side++)
            mt_dense_add_scaled(mt_dense_at(x, 0, side),
                                mt_dense_conjugate(mt_dense_get(stack, length + side, at)),
                                mt_dense_at(stack, 0, at), length, x->parts);
        MT_TRY(mt_solver_poll(solver, length * x->columns));
    }
    qsort(values, (size_t)count, sizeof *values, descending);
    return MT_OK;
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
    MT_TRY(problem->workspace_sizes[0] > 0 ? solve_by_lapack(solver, &rank)
                                           : solve_by_rotations(solver, &rank));
    mt_dense_shift(&x, b_exponent - a_exponent);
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
    mt_problem_prefer_lapack(&problem);
    /* LAPACK replaces a cutoff of 0, or of 1 and more, by its own. */
    if (problem.uses_lapack && problem.sides > 0 && cutoff > 0 && cutoff < 1 &&
        mt_problem_fits_lapack(&problem)) {
        MT_TRY(mt_problem_ask_lapack(context, &problem, call_lapack));
    } else {
        mt_problem_add_buffer(&problem, count, 1, problem.parts);
        mt_problem_add_buffer(&problem, width, count, problem.parts);
        problem.spare_size = mt_qr_spare_size(rows, width, count);
    }
    return mt_problem_run(context, results, &problem);
}
