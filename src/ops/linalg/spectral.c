/* Singular values and eigenvalues, by one call to LAPACK for each matrix or by factor.h. */
#include "ops/linalg.h"
#include "ops/linalg/factor.h"

enum {
    MATRIX,
    VALUES,
    VECTORS,
    MORE_VECTORS
};

/* Runs `call` or else `built_in` on the loaded matrix, and undoes its normalisation in the values.
 */
static mt_status decompose(mt_solver *solver, int (*call)(const mt_solver *solver),
                           mt_status (*built_in)(mt_solver *solver))
{
    int exponent = 0;
    MT_TRY(mt_solver_normalise(solver, &solver->buffers[MATRIX], &exponent));
    if (built_in != NULL && !solver->problem->uses_lapack)
        MT_TRY(built_in(solver));
    else if (call(solver) != 0)
        return mt_solver_fail(solver, "made the iteration fail to converge");
    mt_dense_shift(&solver->buffers[VALUES], exponent);
    return MT_OK;
}

static int call_svd(const mt_solver *solver)
{
    static const char jobs[] = {
        [MT_FACTORS_REDUCED] = 'S', [MT_FACTORS_COMPLETE] = 'A', [MT_FACTORS_NONE] = 'N'};
    const mt_dense *buffers = solver->buffers;
    return mt_lapack_svd(jobs[*(const mt_factors *)solver->problem->settings], &buffers[MATRIX],
                         buffers[VALUES].data, &buffers[VECTORS], &buffers[MORE_VECTORS],
                         &solver->workspace);
}

/* Leaves the transpose of V*, which is its conjugate. */
static mt_status factor_svd(mt_solver *solver)
{
    const mt_dense *buffers = solver->buffers;
    MT_TRY(mt_svd_factor(solver, &buffers[MATRIX], buffers[VALUES].data, &buffers[VECTORS],
                         &buffers[MORE_VECTORS]));
    return mt_solver_conjugate(solver, &buffers[MORE_VECTORS]);
}

/* The built-in SVD takes a wide matrix as its transpose, whose factors are transposed and swapped.
 */
static bool is_transposed(const mt_problem *problem)
{
    return !problem->uses_lapack && problem->rows < problem->columns;
}

static mt_status svd_of_one(mt_solver *solver)
{
    const mt_problem *problem = solver->problem;
    const mt_dense *buffers = solver->buffers;
    bool swaps = is_transposed(problem);
    mt_tile input = swaps ? mt_tile_transposed(&solver->inputs[0]) : solver->inputs[0];
    if (buffers[VALUES].rows > 0) {
        MT_TRY(mt_solver_load(solver, &buffers[MATRIX], &input));
        MT_TRY(decompose(solver, call_svd, factor_svd));
    } else {
        MT_TRY(mt_solver_set_identity(solver, &buffers[VECTORS]));
    }
    if (problem->output_count == 1)
        return mt_solver_store(solver, &solver->outputs[0], &buffers[VALUES]);
    mt_tile u = solver->outputs[0];
    mt_tile vh =
        problem->uses_lapack ? solver->outputs[2] : mt_tile_transposed(&solver->outputs[2]);
    MT_TRY(mt_solver_store(solver, swaps ? &vh : &u, &buffers[VECTORS]));
    MT_TRY(mt_solver_store(solver, &solver->outputs[1], &buffers[VALUES]));
    return mt_solver_store(solver, swaps ? &u : &vh, &buffers[MORE_VECTORS]);
}

static void set_svd_buffers(mt_problem *problem, int64_t rows, int64_t columns, mt_factors factors)
{
    int64_t count = mt_min(rows, columns), reduced = factors == MT_FACTORS_NONE ? 0 : count;
    bool is_complete = factors == MT_FACTORS_COMPLETE;
    problem->buffer_count = 0;
    mt_problem_add_buffer(problem, rows, columns, problem->parts);
    mt_problem_add_buffer(problem, count, 1, 1);
    mt_problem_add_buffer(problem, factors == MT_FACTORS_NONE ? 0 : rows,
                          is_complete ? rows : reduced, problem->parts);
    mt_problem_add_buffer(problem, is_complete ? columns : reduced, columns, problem->parts);
}

mt_status mt_op_svd(mt_context *context, mt_view *results, const mt_view *a, mt_factors factors)
{
    mt_problem problem;
    MT_TRY(mt_problem_begin(context, &problem, a, NULL, false));
    int64_t rows = problem.rows, columns = problem.columns, count = mt_min(rows, columns);
    bool is_complete = factors == MT_FACTORS_COMPLETE, with_vectors = factors != MT_FACTORS_NONE;
    if (with_vectors)
        mt_problem_add_output(&problem, problem.dtype, 2, rows, is_complete ? rows : count);
    mt_problem_add_output(&problem, mt_dtype_real(problem.dtype), 1, count, 1);
    if (with_vectors)
        mt_problem_add_output(&problem, problem.dtype, 2, is_complete ? columns : count, columns);
    problem.solve = svd_of_one;
    problem.settings = &factors;
    set_svd_buffers(&problem, rows, columns, factors);
    if (mt_problem_suits_one_call(context, &problem)) {
        MT_TRY(mt_problem_ask_lapack(context, &problem, call_svd));
    } else {
        set_svd_buffers(&problem, mt_max(rows, columns), count, factors);
        mt_svd_reserve(&problem, mt_max(rows, columns), count, problem.buffers[VECTORS].columns);
    }
    return mt_problem_run(context, results, &problem);
}

static int call_eigh(const mt_solver *solver)
{
    return mt_lapack_eigh(solver->problem->output_count > 1, &solver->buffers[MATRIX],
                          solver->buffers[VALUES].data, &solver->workspace);
}

static mt_status factor_eigh(mt_solver *solver)
{
    const mt_dense *buffers = solver->buffers;
    return mt_eigh_factor(solver, &buffers[MATRIX], buffers[VALUES].data, &buffers[VECTORS]);
}

/* The transpose of a Hermitian matrix is its conjugate, and has the conjugate eigenvectors. */
static mt_status eigh_of_one(mt_solver *solver)
{
    const mt_dense *a = &solver->buffers[MATRIX];
    bool upper = *(const bool *)solver->problem->settings;
    mt_tile input = upper ? mt_tile_transposed(&solver->inputs[0]) : solver->inputs[0];
    MT_TRY(mt_solver_load(solver, a, &input));
    mt_dense_clear_above_diagonal(a);
    MT_TRY(decompose(solver, call_eigh, factor_eigh));
    MT_TRY(mt_solver_store(solver, &solver->outputs[0], &solver->buffers[VALUES]));
    if (solver->problem->output_count == 1)
        return MT_OK;
    const mt_dense *vectors = solver->problem->uses_lapack ? a : &solver->buffers[VECTORS];
    if (upper)
        MT_TRY(mt_solver_conjugate(solver, vectors));
    return mt_solver_store(solver, &solver->outputs[1], vectors);
}

mt_status mt_op_eigh(mt_context *context, mt_view *results, const mt_view *a, bool with_vectors,
                     bool upper)
{
    mt_problem problem;
    MT_TRY(mt_problem_begin(context, &problem, a, NULL, true));
    mt_problem_add_buffer(&problem, problem.rows, problem.rows, problem.parts);
    mt_problem_add_buffer(&problem, problem.rows, 1, 1);
    mt_problem_add_output(&problem, mt_dtype_real(problem.dtype), 1, problem.rows, 1);
    if (with_vectors)
        mt_problem_add_output(&problem, problem.dtype, 2, problem.rows, problem.rows);
    problem.solve = eigh_of_one;
    problem.settings = &upper;
    if (mt_problem_suits_one_call(context, &problem)) {
        MT_TRY(mt_problem_ask_lapack(context, &problem, call_eigh));
    } else {
        mt_problem_add_buffer(&problem, with_vectors ? problem.rows : 0, problem.rows,
                              problem.parts);
        mt_eigh_reserve(&problem, with_vectors);
    }
    return mt_problem_run(context, results, &problem);
}

static int call_eig(const mt_solver *solver)
{
    return mt_lapack_eig(&solver->buffers[MATRIX], solver->buffers[VALUES].data,
                         &solver->buffers[VECTORS], &solver->workspace);
}

/* Stores the column of real parts plus `sign` times i times the imaginary ones, if there are any.
 */
static mt_status store_complex(const mt_solver *solver, const mt_tile *output, int64_t column,
                               const double *re, const double *im, double sign)
{
    const mt_dense *joined = &solver->buffers[MORE_VECTORS];
    for (int64_t row = 0; row < joined->rows; row++)
        mt_dense_set(joined, row, 0, (mt_complex128){re[row], im != NULL ? sign * im[row] : 0});
    mt_tile target = mt_tile_part(output, 0, column, output->rows, 1);
    return mt_solver_store(solver, &target, joined);
}

/* A real matrix's complex eigenvectors come in conjugate pairs, which share two real columns. */
static mt_status store_real_eigenvectors(const mt_solver *solver, const double *imaginary_parts)
{
    const mt_dense *vectors = &solver->buffers[VECTORS];
    for (int64_t column = 0; column < vectors->columns; column++) {
        bool is_pair = imaginary_parts[column] != 0 && column + 1 < vectors->columns;
        const double *re = mt_dense_at(vectors, 0, column);
        const double *im = is_pair ? mt_dense_at(vectors, 0, column + 1) : NULL;
        MT_TRY(store_complex(solver, &solver->outputs[1], column, re, im, 1));
        if (is_pair)
            MT_TRY(store_complex(solver, &solver->outputs[1], ++column, re, im, -1));
    }
    return MT_OK;
}

static mt_status eig_of_one(mt_solver *solver)
{
    const mt_dense *values = &solver->buffers[VALUES];
    bool with_vectors = solver->problem->output_count > 1;
    MT_TRY(mt_solver_load(solver, &solver->buffers[MATRIX], &solver->inputs[0]));
    MT_TRY(decompose(solver, call_eig, NULL));
    if (solver->problem->parts == 2) {
        MT_TRY(mt_solver_store(solver, &solver->outputs[0], values));
        return with_vectors
                   ? mt_solver_store(solver, &solver->outputs[1], &solver->buffers[VECTORS])
                   : MT_OK;
    }
    const double *imaginary_parts = values->data + values->rows;
    MT_TRY(store_complex(solver, &solver->outputs[0], 0, values->data, imaginary_parts, 1));
    return with_vectors ? store_real_eigenvectors(solver, imaginary_parts) : MT_OK;
}

mt_status mt_op_eig(mt_context *context, mt_view *results, const mt_view *a, bool with_vectors)
{
    mt_problem problem;
    MT_TRY(mt_problem_begin(context, &problem, a, NULL, true));
    int64_t order = problem.rows;
    mt_dtype dtype = mt_dtype_promote(problem.dtype, MT_COMPLEX64);
    mt_problem_add_buffer(&problem, order, order, problem.parts);
    mt_problem_add_buffer(&problem, order, 1, 2);
    mt_problem_add_buffer(&problem, with_vectors ? order : 0, order, problem.parts);
    mt_problem_add_buffer(&problem, order, 1, 2);
    mt_problem_add_output(&problem, dtype, 1, order, 1);
    if (with_vectors)
        mt_problem_add_output(&problem, dtype, 2, order, order);
    problem.solve = eig_of_one;
    MT_TRY(mt_problem_ask_lapack(context, &problem, call_eig));
    return mt_problem_run(context, results, &problem);
}
