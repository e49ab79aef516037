#include "interop/devices.h"

#include "ops/copy.h"

mt_status mt_exchange_settle(mt_context *context, const mt_view *view)
{
    if (mt_storage_obstacles(view->storage) & MT_OBSTACLE_PENDING)
        return mt_fail(context, MT_INVALID, "a copy to or from the tensor is still under way");
    return MT_OK;
}

mt_status mt_exchange_copy(mt_context *context, mt_view *result, const mt_view *source,
                           const char *reason)
{
    if (!(mt_storage_obstacles(source->storage) & MT_OBSTACLE_OFF_HOST))
        return mt_op_copy(context, result, source);
    return mt_fail(context, MT_UNAVAILABLE, "cannot copy a tensor that is not in host memory%s%s",
                   reason ? ", and " : "", reason ? reason : "");
}
