#include "ops/sort/lines.h"

#include "base/checked.h"
#include "base/memory.h"
#include "base/parallel.h"
#include "core/iterator.h"
#include "core/rearrange.h"

enum {
    BATCH_ELEMENTS = 1 << 13,
    LONGEST_IN_TASK = 1 << 17, /* a longer line stays with the caller, who can poll within it */
    STRIDED_BATCH = 16         /* lines that share cache lines are fetched together */
};

typedef struct plan {
    const mt_line_work *work;
    mt_iterator starts;
    int64_t batch; /* of lines */
    char *scratch;
    int64_t scratch_size; /* for each worker */
} plan;

static mt_status run_batch(mt_context *context, const plan *job, int64_t index, int worker)
{
    const mt_line_work *work = job->work;
    int64_t first = index * job->batch;
    char *scratch = job->scratch + worker * job->scratch_size;
    mt_tile tiles[MT_MAX_LINE_VIEWS];
    mt_cursor at;
    mt_cursor_start(&at, &job->starts, first, first + mt_min(job->batch, job->starts.size - first));
    while (mt_cursor_next(&at))
        for (int64_t row = 0; row < at.rows; row++) {
            for (int k = 0; k < job->starts.operands; k++) {
                const mt_view *view = work->views[k];
                tiles[k] = (mt_tile){at.data[k] + row * at.row_strides[k],
                                     view->dtype,
                                     at.columns,
                                     view->shape[work->axis],
                                     at.column_strides[k],
                                     view->strides[work->axis]};
            }
            MT_TRY(work->run(context, tiles, scratch, work->job));
        }
    return MT_OK;
}

static void run_task(void *job, int64_t index, int worker)
{
    (void)run_batch(NULL, job, index, worker);
}

static void find_starts(plan *job)
{
    const mt_line_work *work = job->work;
    mt_view starts[MT_MAX_LINE_VIEWS];
    const mt_view *views[MT_MAX_LINE_VIEWS];
    int count = 0;
    do {
        mt_view_drop_axes(&starts[count], work->views[count], (mt_axes)1 << work->axis);
        views[count] = &starts[count];
    } while (++count < MT_MAX_LINE_VIEWS && work->views[count]);
    mt_iterator_init(&job->starts, views, count, mt_shape_of(&starts[0]), MT_ORDER_MEMORY);
}

mt_status mt_run_lines(mt_context *context, const mt_line_work *work)
{
    if (mt_view_size(work->views[1]) == 0)
        return MT_OK;
    plan job;
    job.work = work;
    find_starts(&job);
    const mt_view *source = work->views[0];
    int64_t length = source->shape[work->axis];
    job.batch = mt_max(1, BATCH_ELEMENTS / length);
    if (mt_magnitude(job.starts.strides[0][0]) < mt_magnitude(source->strides[work->axis]))
        job.batch = mt_max(job.batch, mt_min(STRIDED_BATCH, LONGEST_IN_TASK / length));
    job.batch = mt_min(job.batch, job.starts.size);

    int64_t batches = mt_divide_up(job.starts.size, job.batch);
    bool in_tasks = length <= LONGEST_IN_TASK && batches > 1;
    int workers = in_tasks ? mt_workers_for(context, mt_view_size(source)) : 1;
    int64_t lines = mt_divide_up(mt_saturating_multiply(work->scratch, job.batch), MT_ALIGNMENT);
    job.scratch_size = mt_saturating_multiply(lines, MT_ALIGNMENT);
    job.scratch = mt_allocate(context, mt_saturating_multiply(job.scratch_size, workers));
    if (!job.scratch)
        return MT_NO_MEMORY;
    mt_status status = in_tasks ? mt_parallel(context, batches, workers, run_task, &job) : MT_OK;
    for (int64_t index = 0; !in_tasks && index < batches && status == MT_OK; index++)
        status = run_batch(context, &job, index, 0);
    mt_deallocate(context, job.scratch);
    return status;
}
