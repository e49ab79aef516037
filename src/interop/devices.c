#include "interop/devices.h"

#include "ops/copy.h"

#include <inttypes.h>

static const char *const device_names[] = {
    [2] = "cuda",    [3] = "cuda_host", [4] = "opencl",     [7] = "vulkan",   [8] = "metal",
    [9] = "vpi",     [10] = "rocm",     [11] = "rocm_host", [12] = "ext_dev", [13] = "cuda_managed",
    [14] = "oneapi", [15] = "webgpu",   [16] = "hexagon",   [17] = "maia",    [18] = "trn",
};

mt_text mt_dlpack_device_text(mt_device device)
{
    if (device.type == MT_DEVICE_CPU)
        return mt_text_of("cpu");
    if (device.type < 0 || device.type >= MT_COUNT_OF(device_names) || !device_names[device.type])
        return mt_text_of("device%" PRId32 ":%" PRId32, device.type, device.id);
    return mt_text_of("%s:%" PRId32, device_names[device.type], device.id);
}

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
