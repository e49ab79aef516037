/* The entry: a short cut for flat operands, and copies of the inputs that overlap an output. */
#include "ops/walk/blockwise.h"

#include "base/checked.h"
#include "base/memory.h"
#include "base/parallel.h"
#include "core/extent.h"
#include "kernel/move.h"
#include "ops/copy/copy.h"

/* For the repeated scalars of a flat run. */
#define FLAT_BYTES 8192
#define FLAT_MIN_BLOCK MT_ALIGNMENT
#define FLAT_MAX_BLOCK 1024

/* The number of elements of a row-major view without gaps, or -1 for any other. */
MT_INLINE int64_t flat_size(const mt_view *view)
{
    int64_t size = 1, item = mt_dtype_size(view->dtype);
    for (int axis = view->ndim - 1; axis >= 0; axis--) {
        if (view->strides[axis] != size * item && view->shape[axis] != 1)
            return -1;
        size *= view->shape[axis];
    }
    return size;
}

/* Whether two flat views of `size` elements share bytes, other than element for element. */
MT_INLINE bool flat_views_clash(const mt_view *a, const mt_view *b, int64_t size)
{
    uintptr_t a_start = (uintptr_t)a->data, b_start = (uintptr_t)b->data;
    uintptr_t a_end = a_start + (uintptr_t)(size * mt_dtype_size(a->dtype));
    uintptr_t b_end = b_start + (uintptr_t)(size * mt_dtype_size(b->dtype));
    return a_start < b_end && b_start < a_end && (a_start != b_start || a_end != b_end);
}

/* Whether every operand is of the kernel's dtype and either flat or, if marked in `scalars`, one
 * element. A broadcast that leaves the size unchanged leaves the order unchanged too. */
MT_INLINE bool is_flat(const mt_blockwise *work, int64_t size, unsigned *scalars)
{
    for (int k = 0; k < work->outputs + work->inputs; k++) {
        const mt_view *view = work->views[k];
        int64_t own_size = k == 0 ? size : flat_size(view);
        if (!mt_blockwise_takes(work, k, view->dtype) || (own_size != size && own_size != 1))
            return false;
        if (own_size != size)
            *scalars |= 1U << k;
        else if (k >= work->outputs)
            for (int output = 0; output < work->outputs; output++)
                if (flat_views_clash(work->views[output], view, size))
                    return false;
    }
    return true;
}

/* Repeats each scalar through a buffer, which every block then reuses. That also copies it before
 * anything is written. Returns false, having done nothing, when the buffers do not fit. */
static bool run_flat_buffered(const mt_blockwise *work, int64_t size, unsigned scalars)
{
    _Alignas(MT_ALIGNMENT) char memory[FLAT_BYTES];
    int count = work->outputs + work->inputs;
    int64_t bytes_each = 0;
    for (int k = 0; k < count; k++)
        bytes_each += scalars >> k & 1 ? mt_dtype_size(work->dtypes[k]) : 0;
    /* Over few elements, filling a long buffer would cost more than the calls that it saves. */
    int64_t block = size < 8 * FLAT_MAX_BLOCK ? FLAT_MAX_BLOCK / 4 : FLAT_MAX_BLOCK;
    while (block * bytes_each > FLAT_BYTES)
        block /= 2;
    if (block < FLAT_MIN_BLOCK || (size > FLAT_MAX_BLOCK && block < FLAT_MAX_BLOCK / 4))
        return false;

    void *operands[MT_MAX_OPERANDS];
    char *vacant = memory;
    for (int k = 0; k < count; k++) {
        if (!(scalars >> k & 1))
            continue;
        int64_t item = mt_dtype_size(work->dtypes[k]);
        mt_move fill = {vacant, work->views[k]->data, 1, mt_min(block, size), 0, item, 0, 0};
        mt_item_loops_for(item)->fill(&fill);
        operands[k] = vacant;
        vacant += block * item;
    }
    for (int64_t done = 0; done < size; done += block) {
        for (int k = 0; k < count; k++)
            if (!(scalars >> k & 1))
                operands[k] = work->views[k]->data + done * mt_dtype_size(work->dtypes[k]);
        work->kernel(operands, mt_min(block, size - done), work->parameters);
    }
    return true;
}

MT_INLINE bool run_flat(const mt_blockwise *work, int64_t size)
{
    unsigned scalars = 0;
    if (!is_flat(work, size, &scalars))
        return false;
    if (scalars != 0)
        return run_flat_buffered(work, size, scalars);
    void *operands[MT_MAX_OPERANDS];
    for (int k = 0; k < work->outputs + work->inputs; k++)
        operands[k] = work->views[k]->data;
    work->kernel(operands, size, work->parameters);
    return true;
}

/* The output whose writing would disturb `input`, or NULL. */
static const mt_view *disturbing_output(const mt_blockwise *work, const mt_view *input)
{
    for (int k = 0; k < work->outputs; k++)
        if (mt_view_disturbs(work->views[k], input))
            return work->views[k];
    return NULL;
}

static mt_status run_strided(mt_context *context, const mt_blockwise *work);

/* Runs with a copy in place of `input`, wherever that appears. */
static MT_NOINLINE mt_status run_with_copy(mt_context *context, const mt_blockwise *work,
                                           const mt_view *input, const mt_view *output)
{
    mt_view copy;
    MT_TRY(mt_op_detach(context, &copy, input, output));
    mt_blockwise detached = *work;
    for (int k = work->outputs; k < work->outputs + work->inputs; k++)
        if (detached.views[k] == input)
            detached.views[k] = &copy;
    if (detached.where == input)
        detached.where = &copy;
    mt_status status = run_strided(context, &detached);
    mt_view_release(context, &copy);
    return status;
}

static mt_status run_strided(mt_context *context, const mt_blockwise *work)
{
    int count = work->outputs + work->inputs;
    for (int k = work->outputs; k < count + (work->where != NULL); k++) {
        const mt_view *input = k < count ? work->views[k] : work->where;
        const mt_view *output = disturbing_output(work, input);
        if (output)
            return run_with_copy(context, work, input, output);
    }
    return mt_blocks_run(context, work);
}

mt_status mt_blockwise_run(mt_context *context, const mt_blockwise *work)
{
    int64_t size = work->where ? -1 : flat_size(work->views[0]);
    if (size > 0 && size < 2 * MT_WORK_PER_WORKER) {
        int64_t cost = size * mt_max(work->cost, 1);
        if (cost < 2 * MT_WORK_PER_WORKER && run_flat(work, size))
            return mt_poll(context, cost);
    }
    return mt_view_size(work->views[0]) == 0 ? MT_OK : run_strided(context, work);
}
