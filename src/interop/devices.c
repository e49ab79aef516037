#include "interop/devices.h"

#include "device/pending.h"
#include "ops/copy/transfer.h"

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

mt_status mt_exchange_move(mt_context *context, mt_view *result, const mt_view *source,
                           mt_device device, mt_copy copy)
{
    if (copy == MT_COPY_NEVER)
        return mt_fail(context, MT_NEEDS_COPY, "expected device %s, got %s, and copy is false",
                       mt_device_text(device).text, mt_device_text(mt_view_device(source)).text);
    if (mt_storage_obstacles(source->storage) == MT_OBSTACLE_PENDING)
        MT_TRY(mt_pending_wait(context, source->storage));
    return mt_op_copy_to(context, result, source, device, false);
}

bool mt_exchange_lacks_driver(mt_context *context, mt_device device)
{
    const mt_backend *backend = NULL;
    return !mt_device_is_host(device) && mt_device_backend(context, device, &backend) != MT_OK;
}
