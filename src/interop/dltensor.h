/* Translating between a view and a plain DLTensor. No element is read, and no ownership moves. */
#ifndef MT_INTEROP_DLTENSOR_H
#define MT_INTEROP_DLTENSOR_H

#include "interop/dlpack_abi.h"
#include "interop/foreign.h"

MT_HIDE_BEGIN

/* MT_NO_DTYPE for a type that we do not have. */
mt_dtype mt_dtype_from_dlpack(mt_dl_dtype type);

/* As the struct has it: unchecked. */
static inline mt_device mt_dltensor_device(const mt_dl_tensor *tensor)
{
    mt_device device = {(int32_t)tensor->device.device_type, tensor->device.device_id};
    return device.type == MT_DEVICE_CPU ? MT_HOST : device;
}

/* Fills in `view`, all but its storage, and the memory that it lies in. A failure names the field
 * at fault. The view may be unaligned. */
mt_status mt_dltensor_read(mt_context *context, mt_view *view, mt_foreign_block *region,
                           const mt_dl_tensor *tensor);

/* Whether every stride that matters is a whole number of elements, as DLPack needs. Only a complex
 * view can fail this, since it is aligned to half an element. */
bool mt_dltensor_can_describe(const mt_view *view);

/* `axes` has room for two numbers per axis, and becomes the shape and the strides. */
void mt_dltensor_write(mt_dl_tensor *tensor, int64_t *axes, const mt_view *view);

MT_HIDE_END

#endif
