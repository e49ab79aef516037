/* Transforms of smooth lengths. Many short ones run side by side. A long or lone one is split, by
 * Bailey's four-step method, into two rounds of short ones: seen as a matrix, its columns are
 * transformed, twisted and stored as rows, and then the columns of that are transformed in place.
 */
#include "base/memory.h"
#include "base/parallel.h"
#include "core/iterator.h"
#include "ops/copy/copy.h"
#include "ops/fft/lines.h"
#include "ops/fft/roots.h"
#include "ops/fft/steps.h"

#define TASK_ELEMENTS (1 << 15)
#define COST_EACH 16

enum {
    TARGET,
    SOURCE
};

typedef struct smooth_job {
    mt_iterator batch; /* over the rows */
    mt_dtype dtypes[2];
    int64_t length, kept, strides[2];
    mt_lines rounds[2];
    int round_count;
    char *buffers;
    int64_t buffer_bytes;
    int64_t per_task; /* rows, or columns of a round */
    char *row[2];     /* when tasks share one row: that row, and the round */
    int round;
} smooth_job;

bool mt_fft_is_smooth(int64_t length)
{
    for (int factor = 2; factor <= MT_FFT_MAX_RADIX && length > MT_FFT_MAX_RADIX; factor++)
        while (length % factor == 0)
            length /= factor;
    return length <= MT_FFT_MAX_RADIX;
}

/* The length of the first round, which is the largest divisor up to the square root; or 1. */
static int64_t choose_split(const smooth_job *job)
{
    bool is_across =
        mt_magnitude(job->batch.strides[0][SOURCE]) < mt_magnitude(job->strides[SOURCE]);
    bool is_batch = job->batch.size >= 4;
    if (job->length <= (!is_batch ? 128 : is_across ? 16384 : 2048))
        return 1;
    int64_t divisor = 1;
    while ((divisor + 1) * (divisor + 1) <= job->length)
        divisor++;
    while (job->length % divisor != 0)
        divisor--;
    return divisor;
}

/* Takes the transforms of a tile of the batch along its longer side, unless both are long. */
static void run_side_by_side(void *argument, int64_t index, int worker)
{
    const smooth_job *job = argument;
    int64_t first = index * job->per_task, end = mt_min(first + job->per_task, job->batch.size);
    mt_cursor at;
    for (mt_cursor_start(&at, &job->batch, first, end); mt_cursor_next(&at);) {
        bool by_rows = at.columns < 8 && at.rows > at.columns;
        const int64_t *along = by_rows ? at.row_strides : at.column_strides;
        const int64_t *between = by_rows ? at.column_strides : at.row_strides;
        for (int64_t part = 0; part < (by_rows ? at.columns : at.rows); part++) {
            mt_tile tiles[2];
            for (int k = 0; k < 2; k++)
                tiles[k] = (mt_tile){at.data[k] + part * between[k],
                                     job->dtypes[k],
                                     k == TARGET ? job->kept : job->length,
                                     by_rows ? at.rows : at.columns,
                                     job->strides[k],
                                     along[k]};
            mt_lines_run(&job->rounds[0], job->buffers + worker * job->buffer_bytes, &tiles[TARGET],
                         &tiles[SOURCE], 0);
        }
    }
}

/* Runs up to `count` of a round's transforms, from the `first`. */
static void run_round(const smooth_job *job, char *const *row, int round, int64_t first,
                      int64_t count, int worker)
{
    int64_t rows = job->rounds[round].length, columns = job->rounds[1 - round].length;
    int64_t stride = job->strides[TARGET];
    mt_tile to = {row[TARGET], job->dtypes[TARGET], rows, columns, columns * stride, stride},
            from = to;
    if (round == 0) {
        to = (mt_tile){row[TARGET], job->dtypes[TARGET], rows, columns, stride, rows * stride};
        stride = job->strides[SOURCE];
        from = (mt_tile){row[SOURCE], job->dtypes[SOURCE], rows, columns, columns * stride, stride};
    }
    to = mt_tile_part(&to, 0, first, rows, count);
    from = mt_tile_part(&from, 0, first, rows, count);
    mt_lines_run(&job->rounds[round], job->buffers + worker * job->buffer_bytes, &to, &from, first);
}

static void run_split_row(void *argument, int64_t index, int worker)
{
    const smooth_job *job = argument;
    char *row[2];
    mt_iterator_locate(&job->batch, index, row);
    for (int round = 0; round < 2; round++)
        run_round(job, row, round, 0, job->length, worker);
}

static void run_part_of_round(void *argument, int64_t index, int worker)
{
    const smooth_job *job = argument;
    run_round(job, job->row, job->round, index * job->per_task, job->per_task, worker);
}

static int64_t transforms_per_task(const mt_lines *lines)
{
    return mt_max(TASK_ELEMENTS / (lines->length * lines->width), 1) * lines->width;
}

static mt_status run_tasks(mt_context *context, smooth_job *job, int workers)
{
    if (job->round_count == 1) {
        job->per_task = transforms_per_task(&job->rounds[0]);
        int64_t tasks = mt_divide_up(job->batch.size, job->per_task);
        return mt_parallel(context, tasks, workers, run_side_by_side, job);
    }
    if (job->length <= 2 * TASK_ELEMENTS)
        return mt_parallel(context, job->batch.size, workers, run_split_row, job);
    for (int64_t position = 0; position < job->batch.size; position++) {
        mt_iterator_locate(&job->batch, position, job->row);
        for (job->round = 0; job->round < 2; job->round++) {
            job->per_task = transforms_per_task(&job->rounds[job->round]);
            int64_t tasks = mt_divide_up(job->rounds[1 - job->round].length, job->per_task);
            MT_TRY(mt_parallel(context, tasks, workers, run_part_of_round, job));
        }
    }
    return MT_OK;
}

static mt_status prepare_and_run(mt_context *context, smooth_job *job, const mt_roots *roots)
{
    job->buffer_bytes = 0;
    for (int round = 0; round < job->round_count; round++) {
        mt_lines *lines = &job->rounds[round];
        MT_TRY(mt_lines_prepare(context, lines, roots, round + 1 < job->round_count));
        job->buffer_bytes = mt_max(job->buffer_bytes, mt_lines_buffer_bytes(lines));
    }
    int64_t work = mt_saturating_multiply(job->batch.size * job->length, COST_EACH);
    int workers = mt_workers_for(context, work);
    if (!(job->buffers = mt_allocate(context, workers * job->buffer_bytes)))
        return MT_NO_MEMORY;
    mt_status status = run_tasks(context, job, workers);
    mt_deallocate(context, job->buffers);
    return status;
}

static void plan_job(smooth_job *job, const mt_view *target, const mt_view *source)
{
    mt_view firsts[2];
    const mt_view *views[] = {mt_row_starts(&firsts[TARGET], target, 1),
                              mt_row_starts(&firsts[SOURCE], source, 1)};
    mt_iterator_init(&job->batch, views, 2, mt_shape_of(views[TARGET]), MT_ORDER_MEMORY);
    job->dtypes[TARGET] = target->dtype;
    job->dtypes[SOURCE] = source->dtype;
    job->length = mt_row_length(source);
    job->kept = mt_row_length(target);
    job->strides[TARGET] = target->strides[target->ndim - 1];
    job->strides[SOURCE] = source->strides[source->ndim - 1];

    int64_t split = choose_split(job), rest = job->length / split;
    job->round_count = split == 1 ? 1 : 2;
    if (split == 1) {
        mt_lines_plan(&job->rounds[0], job->dtypes[TARGET], job->length, job->batch.size);
    } else {
        mt_lines_plan(&job->rounds[0], job->dtypes[TARGET], split, rest);
        mt_lines_plan(&job->rounds[1], job->dtypes[TARGET], rest, split);
    }
}

/* The second round of a split needs room for the whole result. */
static MT_NOINLINE mt_status transform_and_cut(mt_context *context, const mt_view *target,
                                               const mt_view *source, mt_fft_step step)
{
    mt_view whole, start;
    MT_TRY(mt_view_create(context, &whole, target->dtype, mt_shape_of(source)));
    mt_status status = mt_fft_smooth(context, &whole, source, step);
    if (status == MT_OK)
        status = mt_op_assign(context, target, mt_row_starts(&start, &whole, mt_row_length(target)),
                              NULL);
    mt_view_release(context, &whole);
    return status;
}

mt_status mt_fft_smooth(mt_context *context, const mt_view *target, const mt_view *source,
                        mt_fft_step step)
{
    smooth_job job;
    plan_job(&job, target, source);
    if (job.round_count == 2 && job.kept < job.length)
        return transform_and_cut(context, target, source, step);
    job.rounds[job.round_count - 1].scale = step.scale;
    mt_roots roots;
    MT_TRY(mt_roots_create(context, &roots, job.length, step.sign));
    mt_status status = prepare_and_run(context, &job, &roots);
    for (int round = 0; round < job.round_count; round++)
        mt_lines_release(context, &job.rounds[round]);
    mt_roots_release(context, &roots);
    return status;
}
