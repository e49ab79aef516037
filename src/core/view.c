#include "core/view.h"
#include "base/checked.h"

mt_status mt_check_axis_count(mt_context *context, int ndim)
{
    if (ndim < 0 || ndim > MT_MAX_AXES)
        return mt_fail(context, MT_INVALID, "cannot have %d axes: a tensor has at most %d axes",
                       ndim, MT_MAX_AXES);
    return MT_OK;
}

mt_status mt_shape_bytes(mt_context *context, mt_shape shape, mt_dtype dtype, int64_t *bytes)
{
    MT_TRY(mt_check_axis_count(context, shape.ndim));
    int64_t total = mt_dtype_size(dtype);
    bool is_empty = false;
    for (int axis = 0; axis < shape.ndim; axis++) {
        int64_t length = shape.lengths[axis];
        if (length < 0)
            return mt_fail(context, MT_INVALID, "shape %s has a negative length",
                           mt_shape_text(shape).text);
        is_empty = is_empty || length == 0;
        if (!mt_checked_multiply(total, mt_max(length, 1), &total))
            return mt_fail(context, MT_INVALID,
                           "shape %s of %s is too large: its byte count must fit in 63 bits",
                           mt_shape_text(shape).text, mt_dtype_name(dtype));
    }
    *bytes = is_empty ? 0 : total;
    return MT_OK;
}

MT_HOT bool mt_view_is_contiguous(const mt_view *view)
{
    int64_t expected = mt_dtype_size(view->dtype);
    for (int axis = view->ndim - 1; axis >= 0; axis--) {
        if (view->strides[axis] != expected && view->shape[axis] != 1)
            return mt_view_size(view) == 0;
        expected *= view->shape[axis];
    }
    return true;
}

void mt_view_set_contiguous(mt_view *view, mt_shape shape)
{
    int64_t stride = mt_dtype_size(view->dtype);
    view->ndim = shape.ndim;
    for (int axis = shape.ndim - 1; axis >= 0; axis--) {
        view->shape[axis] = shape.lengths[axis];
        view->strides[axis] = stride;
        stride *= mt_max(shape.lengths[axis], 1);
    }
}

static void start(mt_view *view, mt_storage *storage, char *data, mt_dtype dtype, mt_shape shape)
{
    view->data = data;
    view->storage = storage;
    view->dtype = dtype;
    view->readonly = false;
    view->layout = MT_LAYOUT_NONE;
    view->padding = 0;
    mt_view_set_contiguous(view, shape);
}

static mt_status create(mt_context *context, mt_view *result, mt_dtype dtype, mt_shape shape,
                        bool zeroed)
{
    int64_t bytes = 0;
    MT_TRY(mt_shape_bytes(context, shape, dtype, &bytes));
    mt_storage *storage = mt_storage_create(context, bytes, zeroed);
    if (!storage)
        return mt_fail(context, MT_NO_MEMORY, "%s (shape %s of %s)", context->message,
                       mt_shape_text(shape).text, mt_dtype_name(dtype));
    start(result, storage, storage->base, dtype, shape);
    return MT_OK;
}

mt_status mt_view_create(mt_context *context, mt_view *result, mt_dtype dtype, mt_shape shape)
{
    return create(context, result, dtype, shape, false);
}

mt_status mt_view_create_zeroed(mt_context *context, mt_view *result, mt_dtype dtype,
                                mt_shape shape)
{
    return create(context, result, dtype, shape, true);
}

mt_status mt_view_describe(mt_context *context, mt_view *result, mt_dtype dtype, mt_shape shape)
{
    int64_t bytes = 0;
    MT_TRY(mt_shape_bytes(context, shape, dtype, &bytes));
    start(result, NULL, NULL, dtype, shape);
    return MT_OK;
}

void mt_view_of_memory(mt_view *result, void *data, mt_dtype dtype, mt_shape shape)
{
    static mt_storage unowned = {
        .flags = MT_STORAGE_UNOWNED, .base = (char *)&unowned, .device = {MT_DEVICE_CPU, 0}};
    start(result, &unowned, data, dtype, shape);
}

mt_status mt_view_check_writable(mt_context *context, const mt_view *view)
{
    if (mt_view_is_writable(view))
        return MT_OK;
    const char *reason = view->storage->flags & MT_STORAGE_FROZEN ? "frozen, so " : "";
    for (int axis = 0; axis < view->ndim && !*reason; axis++)
        if (view->strides[axis] == 0 && view->shape[axis] > 1)
            reason = "a broadcast, whose elements overlap, so ";
    return mt_fail(context, MT_INVALID, "the tensor is %sread-only; copy() gives a writable one",
                   reason);
}
