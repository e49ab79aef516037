#include "interop/dltensor.h"

#include "base/checked.h"
#include "interop/devices.h"

#include <inttypes.h>
#include <string.h>

static const uint8_t type_codes[MT_DTYPE_COUNT] = {
#define DTYPE(dtype, name, kind, type, dlpack_name, dlpack_code, ...) [dtype] = (dlpack_code),
#include "core/dtype_rows.h"
};

mt_dtype mt_dtype_from_dlpack(mt_dl_dtype type)
{
    for (int dtype = 0; dtype < MT_DTYPE_COUNT && type.lanes == 1; dtype++)
        if (type_codes[dtype] == type.code && 8 * mt_dtypes[dtype].size == type.bits)
            return (mt_dtype)dtype;
    return MT_NO_DTYPE;
}

static mt_status read_dtype(mt_context *context, mt_dtype *dtype, mt_dl_dtype type)
{
    *dtype = mt_dtype_from_dlpack(type);
    if (*dtype != MT_NO_DTYPE)
        return MT_OK;
    if (type.lanes != 1)
        return mt_fail(context, MT_INVALID, "dtype.lanes must be 1, got %d", type.lanes);
    if (type.code == MT_DL_OPAQUE)
        return mt_fail(context, MT_INVALID, "dtype.code is %d: opaque handles are not supported",
                       type.code);
    if (type.bits > 0 && type.bits < 8)
        return mt_fail(context, MT_INVALID, "dtype.bits is %d: sub-byte types are not supported",
                       type.bits);
    return mt_fail(context, MT_INVALID, "no dtype has dtype.code %d and dtype.bits %d", type.code,
                   type.bits);
}

static mt_status read_device(mt_context *context, mt_device *device, const mt_dl_tensor *tensor)
{
    *device = mt_dltensor_device(tensor);
    if (device->type < 1)
        return mt_fail(context, MT_INVALID, "device.device_type must be positive, got %" PRId32,
                       device->type);
    if (device->id < 0)
        return mt_fail(context, MT_INVALID, "device.device_id must not be negative, got %" PRId32,
                       device->id);
    return MT_OK;
}

/* A producer may have packed its arrays at any address. */
static int64_t entry_of(const void *array, int axis)
{
    int64_t value = 0;
    memcpy(&value, (const char *)array + sizeof value * (size_t)axis, sizeof value);
    return value;
}

static mt_status read_shape(mt_context *context, mt_view *view, const mt_dl_tensor *tensor)
{
    if (tensor->ndim < 0 || tensor->ndim > MT_MAX_AXES)
        return mt_fail(context, MT_INVALID, "ndim must be from 0 to %d, got %" PRId32, MT_MAX_AXES,
                       tensor->ndim);
    if (tensor->ndim > 0 && tensor->shape == NULL)
        return mt_fail(context, MT_INVALID, "shape is NULL, but ndim is %" PRId32, tensor->ndim);
    mt_dims shape;
    shape.count = tensor->ndim;
    for (int axis = 0; axis < shape.count; axis++)
        shape.at[axis] = entry_of(tensor->shape, axis);
    return mt_foreign_set_shape(context, view, mt_shape_of_dims(&shape));
}

static mt_status read_strides(mt_context *context, mt_view *view, const int64_t *strides)
{
    if (strides == NULL || mt_view_size(view) == 0)
        return MT_OK;
    for (int axis = 0; axis < view->ndim; axis++) {
        int64_t stride = entry_of(strides, axis);
        if (view->shape[axis] > 1 &&
            !mt_checked_multiply(stride, mt_dtype_size(view->dtype), &view->strides[axis]))
            return mt_fail(context, MT_INVALID,
                           "strides has %" PRId64 " elements on axis %d, which overflows 63 bits",
                           stride, axis + 1);
    }
    return MT_OK;
}

mt_status mt_dltensor_read(mt_context *context, mt_view *view, mt_foreign_block *region,
                           const mt_dl_tensor *tensor)
{
    MT_TRY(read_dtype(context, &view->dtype, tensor->dtype));
    MT_TRY(read_device(context, &region->device, tensor));
    MT_TRY(read_shape(context, view, tensor));
    MT_TRY(read_strides(context, view, tensor->strides));
    return mt_foreign_locate(context, view, region, tensor->data, tensor->byte_offset);
}

bool mt_dltensor_can_describe(const mt_view *view)
{
    if (!mt_dtype_is(view->dtype, MT_KIND_COMPLEX))
        return true;
    for (int axis = 0; axis < view->ndim; axis++)
        if (view->shape[axis] > 1 && view->strides[axis] % mt_dtype_size(view->dtype) != 0)
            return mt_view_size(view) == 0;
    return true;
}

/* A stride that addresses nothing gets its row-major value: some consumers refuse any other. */
static void write_axes(mt_dl_tensor *tensor, const mt_view *view, bool is_empty)
{
    int64_t row_major = 1;
    for (int axis = view->ndim - 1; axis >= 0; axis--) {
        int64_t length = view->shape[axis];
        bool matters = length > 1 && !is_empty;
        tensor->shape[axis] = length;
        tensor->strides[axis] =
            matters ? view->strides[axis] / mt_dtype_size(view->dtype) : row_major;
        row_major *= mt_max(length, 1);
    }
}

static void write_address(mt_dl_tensor *tensor, const mt_view *view, bool is_empty)
{
    const mt_storage *storage = view->storage;
    tensor->data = view->data;
    tensor->byte_offset = 0;
    if (is_empty) {
        tensor->data = NULL; /* as dlpack.h asks */
    } else if (!mt_device_has_addresses(storage->device)) {
        tensor->data = storage->base;
        tensor->byte_offset = (uintptr_t)view->data - (uintptr_t)storage->base;
    }
}

void mt_dltensor_write(mt_dl_tensor *tensor, int64_t *axes, const mt_view *view)
{
    bool is_empty = mt_view_size(view) == 0;
    tensor->device.device_type = view->storage->device.type;
    tensor->device.device_id = view->storage->device.id;
    tensor->dtype.code = type_codes[view->dtype];
    tensor->dtype.bits = (uint8_t)(8 * mt_dtype_size(view->dtype));
    tensor->dtype.lanes = 1;
    tensor->ndim = view->ndim;
    tensor->shape = axes;
    tensor->strides = axes + view->ndim;
    write_axes(tensor, view, is_empty);
    write_address(tensor, view, is_empty);
}
