#include "interop/devices.h"

#include "device/pending.h"
#include "ops/transfer.h"

mt_status mt_exchange_settle(mt_context *context, const mt_view *view)
{
    /* A producer orders its work before our CUDA stream only, and the next consumer may use
     * another. Without a driver there is no stream of ours, and the tensor just passes through. */
    const mt_backend *backend = NULL;
    mt_device device = view->storage->device;
    if (device.type == MT_DEVICE_CUDA && mt_device_backend(context, device, &backend) == MT_OK)
        return mt_pending_finish(context, device);
    return mt_pending_wait(context, view->storage);
}

mt_status mt_exchange_copy(mt_context *context, mt_view *result, const mt_view *source,
                           const char *reason)
{
    mt_status status = mt_op_copy_to(context, result, source, mt_view_device(source), false);
    if (status != MT_UNAVAILABLE)
        return status;
    return mt_fail(context, status, "cannot copy a tensor that is not in host memory (%s)%s%s",
                   context->message, reason ? ", and " : "", reason ? reason : "");
}
