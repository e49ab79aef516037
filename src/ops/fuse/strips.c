#include "ops/fuse/strips.h"

#include "base/checked.h"
#include "base/memory.h"
#include "ops/copy/copy.h"

#include <string.h>

mt_strips mt_strips_for(const mt_region *target, int64_t bytes)
{
    mt_strips strips = {0, 0};
    if (target->ndim == 0)
        return strips;
    for (int axis = 1; axis < target->ndim; axis++)
        if (mt_magnitude(target->strides[axis]) > mt_magnitude(target->strides[strips.axis]))
            strips.axis = axis;
    int64_t length = target->shape[strips.axis];
    int64_t row_bytes = mt_region_size(target) / length * mt_dtype_size(target->dtype);
    int64_t rows = mt_max(bytes / row_bytes, 1);
    strips.rows = length > 2 * rows ? rows : 0;
    return strips;
}

static mt_extent first_row(const mt_region *region, int axis)
{
    mt_region row = *region;
    mt_region_narrow(&row, axis, 0, 1);
    return mt_region_extent(&row);
}

bool mt_strips_allow(mt_strips strips, const mt_region *target, const mt_region *load)
{
    int64_t stride = target->strides[strips.axis];
    if (strips.rows == 0 || load->strides[strips.axis] != stride)
        return false;
    mt_extent stored = first_row(target, strips.axis), loaded = first_row(load, strips.axis);
    int64_t reach = mt_max(loaded.high - stored.low, stored.high - loaded.low) - 1;
    return reach / mt_magnitude(stride) <= strips.rows;
}

static void view_rows(mt_view *view, char *data, const mt_region *region, int axis, int64_t rows)
{
    mt_view_of_memory(view, data, region->dtype, (mt_shape){0, NULL});
    for (int k = 0; k < region->ndim; k++)
        mt_view_append_axis(view, k == axis ? rows : region->shape[k], region->strides[k]);
}

typedef struct strip_walk {
    mt_strips strips;
    const mt_region *target;
    char *data;       /* of the target */
    mt_region buffer; /* a strip in either of */
    char *buffers[2];
} strip_walk;

static mt_status put_strip(mt_context *context, const strip_walk *walk, int64_t index)
{
    int axis = walk->strips.axis;
    int64_t first = index * walk->strips.rows;
    int64_t rows = mt_min(walk->strips.rows, walk->target->shape[axis] - first);
    mt_view to, from;
    view_rows(&to, walk->data + first * walk->target->strides[axis], walk->target, axis, rows);
    view_rows(&from, walk->buffers[index % 2], &walk->buffer, axis, rows);
    return mt_op_assign(context, &to, &from, NULL);
}

static mt_status run_strips(mt_context *context, const strip_walk *walk, mt_pass *pass, int access)
{
    int axis = walk->strips.axis;
    int64_t length = walk->target->shape[axis], rows = walk->strips.rows;
    int64_t count = mt_divide_up(length, rows);
    memcpy(pass->accesses[access].strides, walk->buffer.strides, sizeof walk->buffer.strides);
    for (int64_t index = 0; index < count; index++) {
        pass->shape[axis] = mt_min(rows, length - index * rows);
        for (int k = 0; k < pass->access_count && index > 0; k++)
            pass->accesses[k].data += k == access ? 0 : rows * pass->accesses[k].strides[axis];
        pass->accesses[access].data = walk->buffers[index % 2];
        mt_status status = mt_pass_run(context, pass);
        pass->shape[axis] = length;
        if (status != MT_OK)
            return index > 0 ? mt_unrepeatable(status) : status;
        if (index > 0)
            MT_TRY(put_strip(context, walk, index - 1));
    }
    return put_strip(context, walk, count - 1);
}

mt_status mt_strips_run(mt_context *context, mt_strips strips, mt_pass *pass, int access,
                        const mt_region *target)
{
    strip_walk walk = {.strips = strips, .target = target, .data = pass->accesses[access].data};
    mt_region strip = *target;
    mt_region_narrow(&strip, strips.axis, 0, strips.rows);
    mt_region_compact(&walk.buffer, &strip);
    for (int k = 0; k < 2; k++)
        walk.buffers[k] = mt_allocate(context, mt_region_extent(&walk.buffer).high);
    mt_status status = walk.buffers[0] && walk.buffers[1] ? run_strips(context, &walk, pass, access)
                                                          : MT_NO_MEMORY;
    for (int k = 0; k < 2; k++)
        mt_deallocate(context, walk.buffers[k]);
    return status;
}
