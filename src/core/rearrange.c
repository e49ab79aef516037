#include "core/rearrange.h"
#include "base/checked.h"
#include "core/extent.h"

#include <inttypes.h>

mt_status mt_infer_shape(mt_context *context, mt_dims *shape, const mt_view *source)
{
    int free_axis = -1;
    int64_t known = 1;
    for (int axis = 0; axis < shape->count; axis++) {
        if (shape->at[axis] >= 0)
            known = mt_saturating_multiply(known, shape->at[axis]);
        else if (shape->at[axis] == -1 && free_axis < 0)
            free_axis = axis;
        else
            return mt_fail(context, MT_INVALID,
                           "shape %s may have one -1 and no other negative length",
                           mt_shape_text(mt_shape_of_dims(shape)).text);
    }
    int64_t size = mt_view_size(source);
    if (free_axis < 0 ? known != size : known == 0 || size % known != 0)
        return mt_fail(context, MT_INVALID, "cannot arrange %" PRId64 " elements %s as %s", size,
                       MT_SHAPE_TEXT(source), mt_shape_text(mt_shape_of_dims(shape)).text);
    if (free_axis >= 0)
        shape->at[free_axis] = size / known;
    int64_t bytes = 0;
    return mt_shape_bytes(context, mt_shape_of_dims(shape), source->dtype, &bytes);
}

/* Working from the last axis, each new axis is cut from a run of old axes that step evenly. */
static bool restride(mt_view *result, const mt_view *source)
{
    int next = source->ndim - 1;
    int64_t run = 1;
    int64_t stride = mt_dtype_size(source->dtype);
    for (int axis = result->ndim - 1; axis >= 0; axis--) {
        int64_t length = result->shape[axis];
        for (; run % length != 0; next--) {
            if (source->shape[next] == 1)
                continue;
            if (run == 1)
                stride = source->strides[next];
            else if (source->strides[next] != stride * run)
                return false;
            run *= source->shape[next];
        }
        result->strides[axis] = stride;
        stride *= length;
        run /= length;
    }
    return true;
}

bool mt_view_reshape(mt_view *result, const mt_view *source, mt_shape shape)
{
    mt_view_derive(result, source);
    mt_view_set_contiguous(result, shape);
    return mt_view_is_contiguous(source) || restride(result, source);
}

static void append_from(mt_view *result, const mt_view *source, int axis)
{
    mt_view_append_axis(result, source->shape[axis], source->strides[axis]);
}

void mt_view_permute(mt_view *result, const mt_view *source, const int *order)
{
    mt_view_derive(result, source);
    for (int axis = 0; axis < source->ndim; axis++)
        append_from(result, source, order[axis]);
}

void mt_view_move_axis(mt_view *result, const mt_view *source, int from, int to)
{
    mt_view_derive(result, source);
    for (int axis = 0, next = 0; axis < source->ndim; axis++) {
        next += next == from;
        append_from(result, source, axis == to ? from : next++);
    }
}

void mt_view_flip(mt_view *result, const mt_view *source, mt_axes axes)
{
    mt_view_alias(result, source);
    for (int axis = 0; axis < source->ndim; axis++)
        if (mt_axes_has(axes, axis))
            mt_view_narrow(result, axis, source->shape[axis] - 1, source->shape[axis], -1);
}

void mt_view_drop_axes(mt_view *result, const mt_view *source, mt_axes axes)
{
    mt_view_derive(result, source);
    for (int axis = 0; axis < source->ndim; axis++)
        if (!mt_axes_has(axes, axis))
            append_from(result, source, axis);
}

void mt_view_insert_axes(mt_view *result, const mt_view *source, mt_axes axes)
{
    mt_view_derive(result, source);
    for (int axis = 0, next = 0; axis < MT_MAX_AXES && (axes >> axis || next < source->ndim);
         axis++) {
        if (mt_axes_has(axes, axis))
            mt_view_append_axis(result, 1, mt_dtype_size(source->dtype));
        else
            append_from(result, source, next++);
    }
}

void mt_view_narrow(mt_view *view, int axis, int64_t first, int64_t count, int64_t step)
{
    view->shape[axis] = count;
    view->layout = MT_LAYOUT_NONE;
    view->padding = 0;
    /* An empty view stays where it is, since the place it names may lie outside the storage. */
    if (mt_view_size(view) > 0)
        view->data += first * view->strides[axis];
    if (count > 1)
        view->strides[axis] *= step;
}

mt_status mt_view_windows(mt_context *context, mt_view *result, const mt_view *source,
                          const mt_dims *axes, const mt_dims *sizes, const mt_dims *steps)
{
    MT_TRY(mt_check_axis_count(context, source->ndim + axes->count));
    mt_view_drop_axes(result, source, 0);
    for (int k = 0; k < axes->count; k++) {
        int axis = (int)axes->at[k];
        int64_t size = sizes->at[k], step = steps->at[k], length = source->shape[axis];
        if (size < 1 || step < 1)
            return mt_fail(context, MT_INVALID, "%s must be at least 1, got %" PRId64,
                           size < 1 ? "size" : "step", size < 1 ? size : step);
        if (size > length)
            return mt_fail(context, MT_INVALID,
                           "a window of %" PRId64 " does not fit in axis %d of shape %s", size,
                           axis + 1, MT_SHAPE_TEXT(source));
        result->shape[axis] = (length - size) / step + 1;
        if (result->shape[axis] > 1)
            result->strides[axis] *= step;
        mt_view_append_axis(result, size, source->strides[axis]);
    }
    result->readonly = true;
    mt_extent extent;
    return mt_view_vet(context, result, &extent);
}

void mt_view_swap_axes(mt_view *view, int a, int b)
{
    int64_t length = view->shape[a];
    int64_t stride = view->strides[a];
    view->shape[a] = view->shape[b];
    view->strides[a] = view->strides[b];
    view->shape[b] = length;
    view->strides[b] = stride;
    view->layout = MT_LAYOUT_NONE;
    view->padding = 0;
}

static mt_status regroup_last_axis(mt_context *context, mt_view *result, const mt_view *source)
{
    int last = source->ndim - 1;
    int64_t old_size = mt_dtype_size(source->dtype);
    int64_t new_size = mt_dtype_size(result->dtype);
    if (last < 0 ||
        (source->strides[last] != old_size && source->shape[last] > 1 && mt_view_size(source) > 0))
        return mt_fail(context, MT_INVALID,
                       "%s and %s differ in size, which needs a contiguous last axis; got shape %s "
                       "and strides %s",
                       mt_dtype_name(source->dtype), mt_dtype_name(result->dtype),
                       MT_SHAPE_TEXT(source), mt_list_text(source->strides, source->ndim).text);
    int64_t bytes = source->shape[last] * old_size;
    if (bytes % new_size != 0)
        return mt_fail(context, MT_INVALID,
                       "the last axis of shape %s has %" PRId64 " bytes, no whole number of %s",
                       MT_SHAPE_TEXT(source), bytes, mt_dtype_name(result->dtype));
    result->shape[last] = bytes / new_size;
    result->strides[last] = new_size;
    result->layout = MT_LAYOUT_NONE;
    result->padding = 0;
    return MT_OK;
}

mt_status mt_view_reinterpret(mt_context *context, mt_view *result, const mt_view *source,
                              mt_dtype dtype)
{
    mt_view_alias(result, source);
    result->dtype = dtype;
    if (mt_dtype_size(dtype) != mt_dtype_size(source->dtype))
        MT_TRY(regroup_last_axis(context, result, source));
    mt_extent extent;
    MT_TRY(mt_view_vet(context, result, &extent));
    if (!mt_view_is_aligned(result))
        return mt_fail(context, MT_INVALID,
                       "the elements are not aligned for %s; copy() them first",
                       mt_dtype_name(dtype));
    return MT_OK;
}
