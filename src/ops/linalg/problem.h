/* Running one algorithm on each matrix of a batch. Small matrices are shared among the threads;
 * large ones take turns, and share their products instead. */
#ifndef MT_OPS_LINALG_PROBLEM_H
#define MT_OPS_LINALG_PROBLEM_H

#include "core/view.h"
#include "ops/linalg/dense.h"
#include "ops/linalg/lapack.h"

MT_HIDE_BEGIN

#define MT_PROBLEM_INPUTS 2
#define MT_PROBLEM_OUTPUTS 4
#define MT_PROBLEM_BUFFERS 8

typedef struct mt_solver mt_solver;

typedef struct mt_problem {
    /* Set by mt_problem_begin. `rows` and `columns` are those of the first input. */
    const mt_view *inputs[MT_PROBLEM_INPUTS];
    int64_t rows, columns, sides; /* `sides` counts the second input's columns */
    mt_dtype dtype;               /* of the results */
    int parts;

    /* Set by mt_problem_add_output and mt_problem_add_buffer. */
    int output_count, buffer_count;
    struct mt_problem_output {
        mt_dtype dtype;
        int ndim;
        int64_t lengths[2];
    } outputs[MT_PROBLEM_OUTPUTS];
    mt_dense buffers[MT_PROBLEM_BUFFERS];

    /* Set by the operation. */
    mt_status (*solve)(mt_solver *solver);
    const void *settings;
    int64_t spare_size; /* elements that the factorisations need: see factor.h */
    bool uses_lapack;
    int64_t workspace_sizes[3]; /* of an iteration: LAPACK's, or one of factor.h */
} mt_problem;

/* What `solve` sees. A vector's tile is a column. */
struct mt_solver {
    const mt_problem *problem;
    mt_context *context; /* NULL inside a task */
    mt_tile inputs[MT_PROBLEM_INPUTS], outputs[MT_PROBLEM_OUTPUTS];
    mt_dense buffers[MT_PROBLEM_BUFFERS];
    double *spare;
    mt_lapack_workspace workspace;
    void *gemm_scratch;
    const char *fault;
};

/* Checks the operands. `b`, the right-hand sides, may be NULL. */
mt_status mt_problem_begin(mt_context *context, mt_problem *problem, const mt_view *a,
                           const mt_view *b, bool must_be_square);

/* An output with the first `ndim` of the two lengths, after the batch's axes. */
void mt_problem_add_output(mt_problem *problem, mt_dtype dtype, int ndim, int64_t rows,
                           int64_t columns);
void mt_problem_add_buffer(mt_problem *problem, int64_t rows, int64_t columns, int parts);

/* Uses LAPACK if it is there and the matrices are large enough to gain by it. */
void mt_problem_prefer_lapack(mt_problem *problem);

/* The same for a problem that would be one call to LAPACK, which nothing can interrupt. So a
 * sandbox that has an interrupt does without. It needs the buffers, to tell whether they fit. */
bool mt_problem_suits_one_call(const mt_context *context, const mt_problem *problem);

/* `call` makes that call, and is tried here on buffers without data to learn the sizes of its
 * workspace. Fails without LAPACK, or past its 32-bit sizes. */
mt_status mt_problem_ask_lapack(mt_context *context, mt_problem *problem,
                                int (*call)(const mt_solver *solver));

mt_status mt_problem_run(mt_context *context, mt_view *results, const mt_problem *problem);

/* Fails, with `fault` as the end of a sentence about the matrix. */
static inline mt_status mt_solver_fail(mt_solver *solver, const char *fault)
{
    solver->fault = fault;
    return MT_INVALID;
}

static inline mt_status mt_solver_poll(const mt_solver *solver, int64_t work)
{
    return solver->context != NULL ? mt_poll(solver->context, work) : MT_OK;
}

/* Casting copies between a tensor's matrix and the top left of a buffer. */
mt_status mt_solver_load(const mt_solver *solver, const mt_dense *to, const mt_tile *from);
mt_status mt_solver_store(const mt_solver *solver, const mt_tile *to, const mt_dense *from);

/* Fails for NaN and infinities, on which iterations cannot converge and LAPACK may print. Divides a
 * matrix of extreme magnitude by 2^`exponent`, so that no sum of squares leaves the range. */
mt_status mt_solver_normalise(mt_solver *solver, const mt_dense *matrix, int *exponent);

/* In place, for a matrix that may be large. The first multiplies by a power of two. */
mt_status mt_solver_shift(const mt_solver *solver, const mt_dense *matrix, int exponent);
mt_status mt_solver_conjugate(const mt_solver *solver, const mt_dense *matrix);
mt_status mt_solver_set_identity(const mt_solver *solver, const mt_dense *matrix);

/* c = a b, or c += a b. Only `a` may have another dtype than the buffers. */
mt_status mt_solver_multiply(const mt_solver *solver, const mt_dense *c, mt_tile a, mt_tile b,
                             bool accumulate);

MT_HIDE_END

#endif
