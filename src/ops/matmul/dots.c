/* Batches of dot products. As one product each, they would spend their time on setting up, or on
 * gathering elements that lie side by side for neighbouring products. */
#include "base/parallel.h"
#include "ops/matmul/dots.h"

#define TASK_TERMS (1 << 17)
#define DEEPEST_ALONG                                                          \
    8192 /* past this, setting up is nothing and slices keep the sums accurate \
          */
#define DEEPEST_ACROSS (1 << 18)
#define LEAST_ACROSS_BYTES 256 /* for a task to read in a run */

typedef struct job {
    const mt_product *first;
    const mt_iterator *batch;
    mt_dots_kernel kernel;
    int64_t group;
} job;

static bool runs_along(const mt_product *first)
{
    int64_t size = mt_dtype_size(first->dtype);
    return first->a.column_stride == size && first->b.row_stride == size &&
           first->a.columns <= DEEPEST_ALONG;
}

static bool runs_across(const mt_product *first, const mt_iterator *batch)
{
    int64_t size = mt_dtype_size(first->dtype);
    return batch->strides[0][1] == size && batch->strides[0][2] == size &&
           first->a.columns <= DEEPEST_ACROSS;
}

bool mt_matmul_is_dots(const mt_product *first, const mt_iterator *batch)
{
    mt_dtype dtype = first->dtype;
    return first->c.rows == 1 && first->c.columns == 1 && !first->accumulate &&
           mt_gemm_parts(dtype) == 1 && first->a.dtype == dtype && first->b.dtype == dtype &&
           first->c.dtype == dtype && (runs_along(first) || runs_across(first, batch));
}

static void run_task(void *argument, int64_t index, int worker)
{
    const job *work = argument;
    int64_t start = index * work->group;
    mt_cursor at;
    (void)worker;
    mt_cursor_start(&at, work->batch, start, mt_min(start + work->group, work->batch->size));
    while (mt_cursor_next(&at))
        for (int64_t row = 0; row < at.rows; row++) {
            mt_product part = mt_product_at(work->first, &at, row);
            mt_gemm_batch run = mt_gemm_batch_of(&part, at.columns, at.column_strides);
            work->kernel(&run, part.a.columns);
        }
}

mt_status mt_matmul_run_dots(mt_context *context, const mt_product *first, const mt_iterator *batch)
{
    const mt_gemm_loops *loops = mt_gemm_loops_for(first->dtype);
    bool is_along = runs_along(first);
    int64_t depth = first->a.columns;
    int64_t grain = is_along ? 1 : LEAST_ACROSS_BYTES / mt_dtype_size(first->dtype);
    job work = {first, batch, is_along ? loops->dots_along : loops->dots_across,
                mt_divide_up(TASK_TERMS * (is_along ? 1 : 4), depth * grain) * grain};
    int workers = mt_workers_for(context, mt_saturating_multiply(batch->size, depth));
    return mt_parallel(context, mt_divide_up(batch->size, work.group), workers, run_task, &work);
}
