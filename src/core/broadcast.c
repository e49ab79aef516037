#include "core/broadcast.h"

/* Counting from the last axis, with length 1 for the axes that a shape lacks. */
static int64_t length_from_end(mt_shape shape, int back)
{
    return back < shape.ndim ? shape.lengths[shape.ndim - 1 - back] : 1;
}

mt_status mt_broadcast_include(mt_context *context, mt_dims *common, mt_shape shape)
{
    mt_shape before = mt_shape_of_dims(common);
    int ndim = before.ndim > shape.ndim ? before.ndim : shape.ndim;
    for (int back = 0; back < ndim; back++) {
        int64_t a = length_from_end(before, back);
        int64_t b = length_from_end(shape, back);
        if (a != b && a != 1 && b != 1)
            return mt_fail(context, MT_INVALID, "shapes %s and %s do not broadcast together",
                           mt_shape_text(before).text, mt_shape_text(shape).text);
    }
    /* From the end, so that no length is overwritten before it has moved. */
    for (int back = 0; back < ndim; back++) {
        int64_t a = length_from_end(before, back);
        common->at[ndim - 1 - back] = a == 1 ? length_from_end(shape, back) : a;
    }
    common->count = ndim;
    return MT_OK;
}

mt_status mt_broadcast_check(mt_context *context, mt_shape from, mt_shape to)
{
    bool fits = from.ndim <= to.ndim;
    for (int back = 0; fits && back < from.ndim; back++) {
        int64_t length = length_from_end(from, back);
        fits = length == 1 || length == length_from_end(to, back);
    }
    if (!fits)
        return mt_fail(context, MT_INVALID, "cannot broadcast shape %s to %s",
                       mt_shape_text(from).text, mt_shape_text(to).text);
    return MT_OK;
}

mt_status mt_view_broadcast(mt_context *context, mt_view *result, const mt_view *source,
                            mt_shape shape)
{
    int64_t bytes = 0;
    MT_TRY(mt_shape_bytes(context, shape, source->dtype, &bytes));
    MT_TRY(mt_broadcast_check(context, mt_shape_of(source), shape));
    mt_view_derive(result, source);
    for (int axis = 0; axis < shape.ndim; axis++) {
        int own = axis - (shape.ndim - source->ndim);
        bool is_kept = own >= 0 && source->shape[own] == shape.lengths[axis];
        mt_view_append_axis(result, shape.lengths[axis], is_kept ? source->strides[own] : 0);
    }
    result->readonly = result->readonly || bytes > mt_view_bytes(source);
    return MT_OK;
}
