#include "interop/foreign.h"

#include "core/extent.h"
#include "interop/devices.h"

#include <inttypes.h>

/* Where empty tensors point, whatever address they came with. */
static _Alignas(16) char nowhere[16];

mt_status mt_foreign_set_shape(mt_context *context, mt_view *view, mt_shape shape)
{
    int64_t bytes = 0;
    MT_TRY(mt_shape_bytes(context, shape, view->dtype, &bytes));
    view->storage = NULL;
    view->readonly = false;
    view->layout = MT_LAYOUT_NONE;
    view->padding = 0;
    mt_view_set_contiguous(view, shape);
    return MT_OK;
}

/* Whether the bytes of `extent` around `origin + offset` all have addresses above `floor`. */
static bool is_addressable(uintptr_t origin, uint64_t offset, mt_extent extent, uintptr_t floor)
{
    uint64_t room = UINTPTR_MAX - origin;
    return offset <= room && (uint64_t)extent.high <= room - offset &&
           (uint64_t)-extent.low <= origin + offset - floor;
}

mt_status mt_foreign_locate(mt_context *context, mt_view *view, mt_foreign_block *region,
                            void *data, uint64_t byte_offset)
{
    mt_extent extent;
    MT_TRY(mt_view_vet(context, view, &extent));
    if (extent.high == 0) {
        view->data = region->base = nowhere;
        region->size = 0;
        return MT_OK;
    }
    if (data == NULL)
        return mt_fail(context, MT_INVALID, "data is NULL, but shape %s is not empty",
                       MT_SHAPE_TEXT(view));

    bool is_handle = !mt_device_has_addresses(region->device);
    uintptr_t origin = (uintptr_t)data;
    if (byte_offset > (uint64_t)(INT64_MAX - extent.high) || byte_offset > UINTPTR_MAX - origin)
        return mt_fail(context, MT_INVALID, "byte_offset %" PRIu64 " overflows", byte_offset);
    if (!is_addressable(origin, byte_offset, extent, is_handle ? origin : 1))
        return mt_fail(context, MT_INVALID, "the strides over shape %s reach outside %s",
                       MT_SHAPE_TEXT(view), is_handle ? "the buffer" : "the address space");

    int64_t before = is_handle ? (int64_t)byte_offset : -extent.low;
    view->data = (char *)(origin + (uintptr_t)byte_offset);
    region->base = (char *)((uintptr_t)view->data - (uintptr_t)before);
    region->size = before + extent.high;
    return MT_OK;
}

mt_status mt_foreign_attach(mt_context *context, mt_view *view, const mt_foreign_block *region,
                            unsigned flags)
{
    mt_storage *storage = mt_storage_wrap(context, region->base, region->size, NULL, NULL);
    if (storage == NULL)
        return MT_NO_MEMORY;
    storage->flags |= flags;
    storage->device = region->device;
    if (!mt_device_is_host(region->device))
        atomic_fetch_or(&storage->obstacles, MT_OBSTACLE_OFF_HOST);
    view->storage = storage;
    return MT_OK;
}

static mt_status check_capacity(mt_context *context, const mt_view *view, int64_t capacity)
{
    mt_extent extent = mt_view_extent(view);
    if (capacity < 0 || (extent.low == 0 && extent.high <= capacity))
        return MT_OK;
    return mt_fail(context, MT_INVALID,
                   "shape %s needs the bytes from %" PRId64 " to %" PRId64
                   ", but the array has %" PRId64,
                   MT_SHAPE_TEXT(view), extent.low, extent.high, capacity);
}

mt_status mt_foreign_wrap(mt_context *context, mt_view *result, const mt_foreign *memory)
{
    mt_foreign_block region = {.device = MT_HOST};
    result->dtype = memory->dtype;
    MT_TRY(mt_foreign_set_shape(context, result, memory->shape));
    for (int axis = 0; memory->strides && axis < result->ndim; axis++)
        result->strides[axis] = memory->strides[axis];
    MT_TRY(mt_foreign_locate(context, result, &region, memory->data, 0));
    MT_TRY(check_capacity(context, result, memory->capacity));
    if (!mt_view_is_aligned(result))
        return mt_fail(context, MT_INVALID,
                       "the address and the strides of %s must be multiples of %d bytes",
                       mt_dtype_name(result->dtype), mt_dtypes[result->dtype].alignment);
    return mt_foreign_attach(context, result, &region, memory->flags);
}
