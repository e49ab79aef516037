#include "core/unsized.h"

mt_status mt_unsized_describe(mt_context *context, mt_view *view, mt_dtype dtype, mt_shape shape)
{
    int64_t least[MT_MAX_AXES];
    int64_t bytes = 0;
    *view = (mt_view){.dtype = dtype};
    for (int axis = 0; axis < shape.ndim; axis++) {
        least[axis] = shape.lengths[axis] == -1 ? 1 : shape.lengths[axis];
        mt_view_append_axis(view, shape.lengths[axis], 0);
    }
    return mt_shape_bytes(context, (mt_shape){shape.ndim, least}, dtype, &bytes);
}

mt_status mt_unsized_attach(mt_context *context, mt_view *view, mt_device device)
{
    view->storage = mt_storage_create(context, 0, false);
    if (!view->storage)
        return MT_NO_MEMORY;
    view->data = view->storage->base;
    view->storage->device = device;
    atomic_store(&view->storage->obstacles, MT_OBSTACLE_UNSIZED);
    return MT_OK;
}
