/* The operations that rest on the factorisations of factor.h. */
#include "ops/linalg.h"
#include "ops/linalg/condition.h"

#include <float.h>

enum {
    LU,
    PIVOTS,
    SIDES,
    PROBE,
    EXPONENTS
};

static mt_status begin_lu(mt_context *context, mt_problem *problem, const mt_view *a,
                          const mt_view *b)
{
    MT_TRY(mt_problem_begin(context, problem, a, b, true));
    mt_problem_add_buffer(problem, problem->rows, problem->rows, problem->parts);
    mt_problem_add_buffer(problem, problem->rows, 1, 1);
    problem->spare_size = mt_lu_spare_size(problem->rows, problem->sides);
    mt_problem_prefer_lapack(problem);
    return MT_OK;
}

/* They live in a buffer that is never read as doubles. */
static int *integers_of(const mt_solver *solver, int buffer)
{
    return (int *)(void *)solver->buffers[buffer].data;
}

static mt_status factor_lu(mt_solver *solver)
{
    return mt_lu_factor(solver, &solver->buffers[LU], integers_of(solver, PIVOTS));
}

static mt_status load_lu(mt_solver *solver)
{
    return mt_solver_load(solver, &solver->buffers[LU], &solver->inputs[0]);
}

/* Starts again, for a matrix that is nearly singular or else badly scaled. */
static mt_status solve_scaled(mt_solver *solver, const mt_lu *lu, double rcond)
{
    const mt_dense *sides = &solver->buffers[SIDES];
    int *rows = integers_of(solver, EXPONENTS), *columns = rows + sides->rows;
    double norm = 0;
    MT_TRY(load_lu(solver));
    MT_TRY(mt_equilibrate(solver, lu->factors, rows, columns, &norm));
    MT_TRY(factor_lu(solver));
    MT_TRY(mt_lu_check(solver, lu, norm, rcond));
    MT_TRY(mt_scale_rows(solver, sides, rows));
    MT_TRY(mt_lu_solve(solver, lu->factors, lu->pivots, sides));
    return mt_scale_rows(solver, sides, columns);
}

/* Without right-hand sides it inverts. */
static mt_status solve_one(mt_solver *solver)
{
    const mt_dense *a = &solver->buffers[LU], *sides = &solver->buffers[SIDES];
    const mt_lu lu = {a, integers_of(solver, PIVOTS), &solver->buffers[PROBE]};
    double rcond = *(const double *)solver->problem->settings;
    bool is_clear = false;
    MT_TRY(load_lu(solver));
    double norm = mt_dense_norm(a->data, a->rows * a->columns, a->parts);
    MT_TRY(factor_lu(solver));
    MT_TRY(mt_lu_screen(solver, &lu, norm, rcond > DBL_EPSILON ? rcond : DBL_EPSILON, &is_clear));
    if (solver->problem->inputs[1] != NULL)
        MT_TRY(mt_solver_load(solver, sides, &solver->inputs[1]));
    else
        MT_TRY(mt_solver_set_identity(solver, sides));
    MT_TRY(is_clear ? mt_lu_solve(solver, a, lu.pivots, sides) : solve_scaled(solver, &lu, rcond));
    return mt_solver_store(solver, &solver->outputs[0], sides);
}

mt_status mt_op_solve(mt_context *context, mt_view *x, const mt_view *a, const mt_view *b,
                      double rcond)
{
    mt_problem problem;
    MT_TRY(begin_lu(context, &problem, a, b));
    int64_t sides = b != NULL ? problem.sides : problem.rows;
    mt_problem_add_buffer(&problem, problem.rows, sides, problem.parts);
    mt_problem_add_buffer(&problem, problem.rows, 1, problem.parts);
    mt_problem_add_buffer(&problem, problem.rows, 1, 1);
    mt_problem_add_output(&problem, problem.dtype, b != NULL && b->ndim == 1 ? 1 : 2, problem.rows,
                          sides);
    problem.solve = solve_one;
    problem.settings = &rcond;
    return mt_problem_run(context, x, &problem);
}

/* A number times a power of two, which holds any product of pivots. */
typedef struct wide_number {
    mt_complex128 fraction;
    int64_t exponent;
} wide_number;

MT_INLINE mt_complex128 take_exponent(mt_complex128 value, int64_t *total)
{
    double size = fabs(value.re) > fabs(value.im) ? fabs(value.re) : fabs(value.im);
    if (MT_LIKELY(size > 0x1p-200 && size < 0x1p200) || !isfinite(size))
        return value;
    int exponent = 0;
    (void)frexp(size, &exponent);
    *total += exponent;
    return (mt_complex128){ldexp(value.re, -exponent), ldexp(value.im, -exponent)};
}

static wide_number multiply_pivots(const mt_dense *lu, const int *pivots)
{
    wide_number product = {{1, 0}, 0};
    for (int64_t at = 0; at < lu->rows; at++) {
        mt_complex128 pivot = take_exponent(mt_dense_get(lu, at, at), &product.exponent);
        pivot = pivots[at] != at ? mt_dense_negated(pivot) : pivot;
        product.fraction =
            take_exponent(mt_dense_times(product.fraction, pivot), &product.exponent);
    }
    if (mt_dense_size(product.fraction) == 0)
        return (wide_number){{0, 0}, 0};
    return product;
}

MT_INLINE void store_scalar(const mt_tile *output, mt_complex128 value)
{
    if (output->dtype == MT_FLOAT64) {
        *(double *)output->data = value.re;
        return;
    }
    mt_unpack(output, &value,
              mt_dtype_is(output->dtype, MT_KIND_COMPLEX) ? MT_COMPLEX128 : MT_FLOAT64);
}

static mt_status determinant_of_one(mt_solver *solver)
{
    MT_TRY(load_lu(solver));
    MT_TRY(factor_lu(solver));
    wide_number product = multiply_pivots(&solver->buffers[LU], integers_of(solver, PIVOTS));
    double re = product.fraction.re, im = product.fraction.im;
    if (solver->problem->output_count == 1) {
        int exponent = (int)mt_max(mt_min(product.exponent, 4096), -4096);
        store_scalar(&solver->outputs[0],
                     (mt_complex128){ldexp(re, exponent), ldexp(im, exponent)});
        return MT_OK;
    }
    double modulus = im == 0 ? fabs(re) : hypot(re, im);
    mt_complex128 sign = im == 0 ? mt_dense_real(re > 0   ? 1
                                                 : re < 0 ? -1
                                                          : re)
                                 : (mt_complex128){re / modulus, im / modulus};
    store_scalar(&solver->outputs[0], sign);
    store_scalar(&solver->outputs[1],
                 mt_dense_real(log(modulus) + (double)product.exponent * log(2)));
    return MT_OK;
}

mt_status mt_op_determinant(mt_context *context, mt_view *results, const mt_view *a, bool as_log)
{
    mt_problem problem;
    MT_TRY(begin_lu(context, &problem, a, NULL));
    mt_problem_add_output(&problem, problem.dtype, 0, 1, 1);
    if (as_log)
        mt_problem_add_output(&problem, mt_dtype_real(problem.dtype), 0, 1, 1);
    problem.solve = determinant_of_one;
    return mt_problem_run(context, results, &problem);
}

/* The upper factor is the transpose of the lower factor of the transpose. */
static mt_status cholesky_of_one(mt_solver *solver)
{
    const mt_dense *a = &solver->buffers[0];
    bool upper = *(const bool *)solver->problem->settings;
    mt_tile input = upper ? mt_tile_transposed(&solver->inputs[0]) : solver->inputs[0];
    mt_tile output = upper ? mt_tile_transposed(&solver->outputs[0]) : solver->outputs[0];
    MT_TRY(mt_solver_load(solver, a, &input));
    MT_TRY(mt_cholesky_factor(solver, a));
    mt_dense_clear_above_diagonal(a);
    return mt_solver_store(solver, &output, a);
}

mt_status mt_op_cholesky(mt_context *context, mt_view *result, const mt_view *a, bool upper)
{
    mt_problem problem;
    MT_TRY(mt_problem_begin(context, &problem, a, NULL, true));
    mt_problem_add_buffer(&problem, problem.rows, problem.rows, problem.parts);
    mt_problem_add_output(&problem, problem.dtype, 2, problem.rows, problem.rows);
    mt_problem_prefer_lapack(&problem);
    problem.spare_size = mt_cholesky_spare_size(problem.rows);
    problem.solve = cholesky_of_one;
    problem.settings = &upper;
    return mt_problem_run(context, result, &problem);
}

static mt_status qr_of_one(mt_solver *solver)
{
    const mt_dense *a = &solver->buffers[0], *scales = &solver->buffers[1];
    int last = solver->problem->output_count - 1;
    MT_TRY(mt_solver_load(solver, a, &solver->inputs[0]));
    MT_TRY(mt_qr_factor(solver, a, scales));
    if (last > 0) {
        MT_TRY(mt_qr_form_q(solver, &solver->buffers[2], a, scales));
        MT_TRY(mt_solver_store(solver, &solver->outputs[0], &solver->buffers[2]));
    }
    mt_dense r = mt_dense_part(a, 0, 0, solver->outputs[last].rows, a->columns);
    mt_dense_clear_below_diagonal(&r);
    return mt_solver_store(solver, &solver->outputs[last], &r);
}

mt_status mt_op_qr(mt_context *context, mt_view *results, const mt_view *a, mt_factors factors)
{
    mt_problem problem;
    MT_TRY(mt_problem_begin(context, &problem, a, NULL, false));
    int64_t rows = problem.rows, columns = problem.columns, count = mt_min(rows, columns);
    int64_t inner = factors == MT_FACTORS_COMPLETE ? rows : count;
    mt_problem_add_buffer(&problem, rows, columns, problem.parts);
    mt_problem_add_buffer(&problem, count, 1, problem.parts);
    if (factors != MT_FACTORS_NONE) {
        mt_problem_add_buffer(&problem, rows, inner, problem.parts);
        mt_problem_add_output(&problem, problem.dtype, 2, rows, inner);
    }
    mt_problem_add_output(&problem, problem.dtype, 2, inner, columns);
    mt_problem_prefer_lapack(&problem);
    problem.spare_size = mt_qr_spare_size(rows, mt_max(columns, inner), count);
    problem.solve = qr_of_one;
    return mt_problem_run(context, results, &problem);
}
