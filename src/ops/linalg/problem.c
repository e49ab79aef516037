#include "ops/linalg/problem.h"

#include "base/parallel.h"
#include "core/broadcast.h"
#include "core/iterator.h"
#include "ops/matmul/blas.h"
#include "ops/matmul/gemm.h"
#include "ops/matmul/matmul.h"
#include "ops/walk/prefault.h"
#include "ops/checks.h"

#include <limits.h>

#define SMALL_SIDE 8        /* up to this, calling LAPACK costs more than the arithmetic */
#define TASK_WORK (1 << 22) /* in the units of work_of: a few milliseconds */

static int matrix_axes(const mt_view *view)
{
    return view->ndim == 1 ? 1 : 2;
}

static mt_shape batch_shape(const mt_view *view)
{
    return (mt_shape){view->ndim - matrix_axes(view), view->shape};
}

static mt_status check_sides(mt_context *context, const mt_view *a, const mt_view *b)
{
    if (b->ndim == 0 || b->shape[b->ndim - matrix_axes(b)] != a->shape[a->ndim - 2])
        return mt_fail(context, MT_INVALID,
                       "b must have as many rows as a, got shapes %s for a and %s for b",
                       MT_SHAPE_TEXT(a), MT_SHAPE_TEXT(b));
    return MT_OK;
}

/* `b` may be NULL. */
static mt_status broadcast_batches(mt_context *context, mt_dims *batch, const mt_view *a,
                                   const mt_view *b)
{
    MT_TRY(mt_broadcast_include(context, batch, batch_shape(a)));
    if (b != NULL && mt_broadcast_include(context, batch, batch_shape(b)) != MT_OK)
        return mt_fail(context, MT_INVALID, "the leading axes of shapes %s and %s do not broadcast",
                       MT_SHAPE_TEXT(a), MT_SHAPE_TEXT(b));
    return MT_OK;
}

static mt_dtype inexact_dtype(const mt_view *view)
{
    return mt_dtype_is(view->dtype, MT_KIND_INEXACT) ? view->dtype : MT_FLOAT64;
}

mt_status mt_problem_begin(mt_context *context, mt_problem *problem, const mt_view *a,
                           const mt_view *b, bool must_be_square)
{
    if (a->ndim < 2 || (must_be_square && a->shape[a->ndim - 2] != a->shape[a->ndim - 1]))
        return mt_fail(context, MT_INVALID, "expected a %smatrix or a batch of them, got shape %s",
                       must_be_square ? "square " : "", MT_SHAPE_TEXT(a));
    const mt_view *other = b != NULL ? b : a;
    MT_TRY(mt_check_computable(context, a->dtype, false));
    MT_TRY(mt_check_computable(context, other->dtype, false));
    if (b != NULL)
        MT_TRY(check_sides(context, a, b));
    mt_dtype dtype = mt_dtype_promote(inexact_dtype(a), inexact_dtype(other));
    *problem = (mt_problem){
        .inputs = {a, b},
        .rows = a->shape[a->ndim - 2],
        .columns = a->shape[a->ndim - 1],
        .sides = b == NULL      ? 0
                 : b->ndim == 1 ? 1
                                : b->shape[b->ndim - 1],
        .dtype = dtype,
        .parts = (int)mt_gemm_parts(dtype),
    };
    return MT_OK;
}

void mt_problem_add_output(mt_problem *problem, mt_dtype dtype, int ndim, int64_t rows,
                           int64_t columns)
{
    problem->outputs[problem->output_count++] =
        (struct mt_problem_output){dtype, ndim, {rows, columns}};
}

void mt_problem_add_buffer(mt_problem *problem, int64_t rows, int64_t columns, int parts)
{
    problem->buffers[problem->buffer_count++] = mt_dense_of(NULL, rows, columns, parts);
}

static int64_t doubles_in(const mt_dense *buffer)
{
    return mt_saturating_multiply(mt_saturating_multiply(buffer->rows, buffer->columns),
                                  buffer->parts);
}

/* LAPACK computes the sizes of its workspace in 32 bits too, and they reach several matrices. */
static bool fits_lapack(const mt_problem *problem)
{
    for (int index = 0; index < problem->buffer_count; index++)
        if (doubles_in(&problem->buffers[index]) / problem->buffers[index].parts > INT_MAX / 12)
            return false;
    return mt_max(problem->rows, problem->columns) <= INT_MAX / 128 &&
           problem->sides <= INT_MAX / 256;
}

static bool gains_by_lapack(const mt_problem *problem)
{
    return mt_min(problem->rows, problem->columns) > SMALL_SIDE && mt_lapack_is_at_hand();
}

void mt_problem_prefer_lapack(mt_problem *problem)
{
    problem->uses_lapack = gains_by_lapack(problem);
}

bool mt_problem_suits_one_call(const mt_context *context, const mt_problem *problem)
{
    return !(context->is_sandboxed && context->interrupt != NULL) && fits_lapack(problem) &&
           gains_by_lapack(problem);
}

mt_status mt_problem_ask_lapack(mt_context *context, mt_problem *problem,
                                int (*call)(const mt_solver *solver))
{
    MT_TRY(mt_lapack_require(context));
    if (mt_min(problem->rows, problem->columns) == 0)
        return MT_OK;
    if (!fits_lapack(problem))
        return mt_fail(context, MT_INVALID, "shape %s is too large for LAPACK's 32-bit sizes",
                       MT_SHAPE_TEXT(problem->inputs[0]));
    double unused[2], work[2] = {1, 0}, real_work[1] = {1};
    int integer_work[1] = {1};
    mt_solver solver = {.problem = problem,
                        .workspace = {work, real_work, integer_work, -1, -1, -1}};
    for (int index = 0; index < problem->buffer_count; index++) {
        solver.buffers[index] = problem->buffers[index];
        solver.buffers[index].data = unused;
    }
    if (call(&solver) != 0 || !(work[0] >= 1 && work[0] <= INT_MAX && real_work[0] <= INT_MAX))
        return mt_fail(context, MT_SYSTEM, "LAPACK gave no workspace size for shape %s",
                       MT_SHAPE_TEXT(problem->inputs[0]));
    problem->workspace_sizes[0] = (int64_t)work[0];
    problem->workspace_sizes[1] = (int64_t)real_work[0];
    problem->workspace_sizes[2] = integer_work[0];
    problem->uses_lapack = true;
    return MT_OK;
}

typedef struct failure {
    int64_t position; /* in the batch */
    const char *fault;
} failure;

typedef struct job {
    const mt_problem *problem;
    int input_count;
    mt_tile tiles[MT_PROBLEM_INPUTS + MT_PROBLEM_OUTPUTS]; /* of the first matrix */
    mt_iterator batch;
    int64_t group; /* matrices in a task */
    char *scratch;
    int64_t scratch_size, gemm_scratch_size; /* for each worker */
    failure failures[MT_MAX_THREADS];        /* the earliest that each worker met */
} job;

typedef struct arena {
    char *base; /* NULL while only measuring */
    int64_t used;
} arena;

static void *take(arena *space, int64_t count, int64_t size)
{
    void *start = space->base != NULL ? space->base + space->used : NULL;
    /* Small enough to add up, and far too large to allocate. */
    space->used += mt_gemm_aligned(mt_min(mt_saturating_multiply(count, size), INT64_MAX / 32));
    return start;
}

/* Returns the bytes that a solver needs from `base`. */
static int64_t equip(mt_solver *solver, const job *work, char *base)
{
    const mt_problem *problem = work->problem;
    const int64_t *sizes = problem->workspace_sizes;
    int64_t element = problem->parts * (int64_t)sizeof(double);
    arena space = {base, 0};
    solver->problem = problem;
    solver->context = NULL;
    for (int index = 0; index < problem->buffer_count; index++) {
        solver->buffers[index] = problem->buffers[index];
        solver->buffers[index].data = take(&space, doubles_in(&problem->buffers[index]), 8);
    }
    solver->spare = take(&space, problem->spare_size, element);
    solver->workspace =
        (mt_lapack_workspace){NULL, NULL, NULL, (int)sizes[0], (int)sizes[1], (int)sizes[2]};
    solver->workspace.work = take(&space, sizes[0], element);
    solver->workspace.real_work = take(&space, sizes[1], sizeof(double));
    solver->workspace.integer_work = take(&space, sizes[2], sizeof(int));
    solver->gemm_scratch = take(&space, work->gemm_scratch_size, 1);
    return space.used;
}

static mt_status solve_at(job *work, mt_solver *solver, int64_t position, int worker)
{
    char *data[MT_MAX_OPERANDS];
    mt_iterator_locate(&work->batch, position, data);
    for (int index = 0; index < work->batch.operands; index++) {
        int output = index - work->input_count;
        mt_tile *tile = output < 0 ? &solver->inputs[index] : &solver->outputs[output];
        *tile = work->tiles[index];
        tile->data = data[index];
    }
    solver->fault = NULL;
    mt_status status = work->problem->solve(solver);
    if (solver->fault != NULL && work->failures[worker].fault == NULL)
        work->failures[worker] = (failure){position, solver->fault};
    return status;
}

/* A worker takes its tasks in order, so after a failure it can meet no earlier one. */
static void run_task(void *argument, int64_t index, int worker)
{
    job *work = argument;
    mt_solver solver;
    equip(&solver, work, work->scratch + worker * work->scratch_size);
    int64_t end = mt_min((index + 1) * work->group, work->batch.size);
    for (int64_t at = index * work->group; at < end && work->failures[worker].fault == NULL; at++)
        (void)solve_at(work, &solver, at, worker);
}

static mt_status run_in_turn(mt_context *context, job *work)
{
    mt_solver solver;
    equip(&solver, work, work->scratch);
    solver.context = context;
    MT_TRY(mt_prefault(context, work->scratch, work->scratch_size));
    for (int64_t at = 0; at < work->batch.size; at++) {
        MT_TRY(solve_at(work, &solver, at, 0));
        MT_TRY(mt_poll_now(context));
    }
    return MT_OK;
}

static mt_status report(mt_context *context, const job *work, int workers, const mt_dims *batch)
{
    failure first = {INT64_MAX, NULL};
    for (int worker = 0; worker < workers; worker++)
        if (work->failures[worker].fault != NULL &&
            work->failures[worker].position < first.position)
            first = work->failures[worker];
    if (first.fault == NULL)
        return MT_OK;
    if (batch->count == 0)
        return mt_fail(context, MT_INVALID, "the matrix %s", first.fault);
    int64_t index[MT_MAX_AXES];
    for (int axis = batch->count - 1; axis >= 0; axis--) {
        index[axis] = first.position % batch->at[axis] + 1;
        first.position /= batch->at[axis];
    }
    return mt_fail(context, MT_INVALID, "the matrix at %s %s",
                   mt_list_text(index, batch->count).text, first.fault);
}

/* Roughly the nanoseconds that one matrix takes. An iteration takes many passes. */
static int64_t work_of(const mt_problem *problem)
{
    int64_t elements = 0, passes = problem->workspace_sizes[0] > 0 ? 16 : 1;
    for (int index = 0; index < problem->buffer_count; index++)
        elements = mt_max(elements, mt_min(doubles_in(&problem->buffers[index]), TASK_WORK));
    int64_t side = mt_min(mt_min(problem->rows, problem->columns), TASK_WORK);
    return passes * (elements * (16 + side * problem->parts / 4) + 256);
}

static mt_status run_job(mt_context *context, job *work, const mt_dims *batch)
{
    const mt_problem *problem = work->problem;
    int64_t each = work_of(problem), count = work->batch.size;
    bool in_tasks = each <= TASK_WORK && count > 1;
    int workers = in_tasks ? mt_workers_for(context, mt_saturating_multiply(each, count)) : 1;
    if (problem->uses_lapack && (workers > 1 || each > TASK_WORK) && mt_blas_check_limit())
        workers = 1;
    int64_t longest = mt_max(mt_max(problem->rows, problem->columns), problem->sides);
    mt_dtype dtype = problem->parts == 1 ? MT_FLOAT64 : MT_COMPLEX128;
    work->gemm_scratch_size = in_tasks ? mt_gemm_scratch_size(dtype, longest, longest, longest) : 0;
    work->group = mt_max(TASK_WORK / 32 / each, 1);
    mt_solver measured;
    work->scratch_size = equip(&measured, work, NULL);
    work->scratch = mt_allocate(context, mt_saturating_multiply(work->scratch_size, workers));
    if (work->scratch == NULL)
        return MT_NO_MEMORY;
    for (int worker = 0; worker < workers; worker++)
        work->failures[worker].fault = NULL;
    mt_status status = problem->uses_lapack ? mt_lapack_make_room(context) : MT_OK;
    if (status == MT_OK)
        status = in_tasks ? mt_parallel(context, mt_divide_up(count, work->group), workers,
                                        run_task, work)
                          : run_in_turn(context, work);
    mt_deallocate(context, work->scratch);
    MT_TRY(report(context, work, workers, batch));
    return status;
}

static mt_status solve_batch(mt_context *context, const mt_view *results, const mt_problem *problem,
                             const mt_dims *batch)
{
    job work;
    work.problem = problem;
    work.input_count = problem->inputs[1] != NULL ? 2 : 1;
    mt_view leading[MT_PROBLEM_INPUTS + MT_PROBLEM_OUTPUTS];
    const mt_view *views[MT_PROBLEM_INPUTS + MT_PROBLEM_OUTPUTS];
    int count = work.input_count + problem->output_count;
    for (int index = 0; index < count; index++) {
        int output = index - work.input_count;
        const mt_view *view = output < 0 ? problem->inputs[index] : &results[output];
        int axes = output < 0 ? matrix_axes(view) : problem->outputs[output].ndim;
        work.tiles[index] = mt_split_matrices(&leading[index], view, axes > 0, axes > 1);
        views[index] = &leading[index];
    }
    mt_iterator_init(&work.batch, views, count, mt_shape_of_dims(batch), MT_ORDER_LOGICAL);
    return run_job(context, &work, batch);
}

static mt_status create_output(mt_context *context, mt_view *result,
                               const struct mt_problem_output *output, mt_dims shape)
{
    for (int axis = 0; axis < output->ndim; axis++)
        shape.at[shape.count++] = output->lengths[axis];
    MT_TRY(mt_view_create(context, result, output->dtype, mt_shape_of_dims(&shape)));
    return mt_view_keep_if(context, result,
                           mt_prefault(context, result->data, mt_view_bytes(result)));
}

mt_status mt_problem_run(mt_context *context, mt_view *results, const mt_problem *problem)
{
    mt_dims batch = {0};
    MT_TRY(broadcast_batches(context, &batch, problem->inputs[0], problem->inputs[1]));
    mt_status status = MT_OK;
    int created = 0;
    bool is_empty = true;
    for (; created < problem->output_count; created++) {
        status = create_output(context, &results[created], &problem->outputs[created], batch);
        if (status != MT_OK)
            break;
        is_empty = is_empty && mt_view_size(&results[created]) == 0;
    }
    if (status == MT_OK && !is_empty)
        status = solve_batch(context, results, problem, &batch);
    while (status != MT_OK && created > 0)
        mt_view_release(context, &results[--created]);
    return status;
}
