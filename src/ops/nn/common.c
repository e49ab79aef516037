#include "ops/nn/common.h"

#include "ops/copy/copy.h"
#include "ops/checks.h"

#define WORK_PER_BATCH (1 << 16)

mt_status mt_nn_dtype(mt_context *context, const mt_output *output, mt_dtype *dtype,
                      const mt_view *const *operands, int count)
{
    *dtype = operands[0]->dtype;
    for (int k = 1; k < count && !mt_dtype_is(*dtype, MT_KIND_FLOAT8); k++) {
        mt_dtype other = operands[k] ? operands[k]->dtype : *dtype;
        *dtype = mt_dtype_is(other, MT_KIND_FLOAT8) ? other : mt_dtype_promote(*dtype, other);
    }
    MT_TRY(mt_check_float(context, *dtype));
    if (output->out && mt_dtype_is(output->out->dtype, MT_KIND_FLOAT))
        *dtype = mt_dtype_promote(*dtype, output->out->dtype);
    return MT_OK;
}

mt_status mt_hold_contiguous(mt_context *context, mt_holdings *holdings, const void **data,
                             const mt_view *source, mt_dtype dtype)
{
    *data = NULL;
    if (source != NULL) {
        MT_TRY(mt_op_contiguous(context, &holdings->views[holdings->count], source, dtype));
        *data = holdings->views[holdings->count++].data;
    }
    return MT_OK;
}

void mt_release_holdings(mt_context *context, mt_holdings *holdings)
{
    while (holdings->count > 0)
        mt_view_release(context, &holdings->views[--holdings->count]);
}

typedef struct batches {
    mt_item_task task;
    const void *job;
    int64_t count, per_batch, scratch_size;
    char *scratch;
} batches;

static void run_batch(void *data, int64_t index, int worker)
{
    const batches *work = data;
    int64_t first = index * work->per_batch;
    work->task(work->job, first, mt_min(work->count, first + work->per_batch),
               work->scratch + worker * work->scratch_size);
}

mt_status mt_run_items(mt_context *context, mt_item_task task, const void *job, int64_t count,
                       int64_t cost, int64_t scratch_size)
{
    batches work = {task,
                    job,
                    count,
                    mt_divide_up(WORK_PER_BATCH, mt_max(cost, 1)),
                    mt_scratch_bytes(scratch_size, 1),
                    NULL};
    int64_t batch_count = mt_divide_up(count, work.per_batch);
    int workers = (int)mt_min(mt_workers_for(context, mt_saturating_multiply(count, cost)),
                              mt_max(batch_count, 1));
    work.scratch = mt_allocate(context, workers * work.scratch_size);
    if (work.scratch == NULL)
        return MT_NO_MEMORY;
    mt_status status = mt_parallel(context, batch_count, workers, run_batch, &work);
    mt_deallocate(context, work.scratch);
    return status;
}

/* Less than 1 when no window fits. */
static int64_t count_windows(int64_t length, const mt_window *window, bool rounds_up)
{
    int64_t room = length + window->before + window->after - (window->size - 1) * window->dilation -
                   1 + (rounds_up ? window->stride - 1 : 0);
    int64_t count = room < 0 ? 0 : room / window->stride + 1;
    /* Rounding up never adds a window that starts beyond the image. */
    return count - (rounds_up && (count - 1) * window->stride >= length + window->before);
}

mt_status mt_windowed_shape(mt_context *context, mt_dims *shape, const mt_view *x,
                            const mt_window *windows, bool rounds_up)
{
    if (x->ndim != 3 && x->ndim != 4)
        return mt_fail(context, MT_INVALID,
                       "x must have shape (batch, channels, height, width) or (channels, height, "
                       "width), got %s",
                       MT_SHAPE_TEXT(x));
    if (x->layout == MT_LAYOUT_NHWC)
        return mt_fail(context, MT_INVALID, "x is labelled NHWC; use to_layout(\"NCHW\")");
    shape->count = x->ndim;
    for (int axis = 0; axis < x->ndim; axis++)
        shape->at[axis] = x->shape[axis];
    for (int k = 0, axis = x->ndim - 2; k < 2; k++, axis++) {
        int64_t length = x->shape[axis];
        bool is_usable = length > 0 && length < INT64_MAX / 4;
        shape->at[axis] = is_usable ? count_windows(length, &windows[k], rounds_up) : 0;
        if (shape->at[axis] < 1)
            return mt_fail(context, MT_INVALID,
                           "a window that spans %" PRId64 " does not fit axis %d of shape %s with "
                           "padding %" PRId64,
                           (windows[k].size - 1) * windows[k].dilation + 1, axis + 1,
                           MT_SHAPE_TEXT(x), windows[k].before);
    }
    return MT_OK;
}
