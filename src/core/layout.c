#include "core/layout.h"
#include "base/checked.h"

#include <inttypes.h>

const char *const mt_layout_names[] = {NULL, "NCHW", "NHWC", "NC4HW4", NULL};

static mt_status check_axes(mt_context *context, const mt_view *view, mt_layout layout)
{
    if (layout == MT_LAYOUT_NC4HW4 && (view->ndim != 5 || view->shape[4] != MT_CHANNEL_GROUP))
        return mt_fail(context, MT_INVALID, "NC4HW4 needs shape (N, ceil(C / 4), H, W, 4), got %s",
                       MT_SHAPE_TEXT(view));
    if (layout != MT_LAYOUT_NC4HW4 && view->ndim != 4)
        return mt_fail(context, MT_INVALID, "%s needs four axes, got shape %s",
                       mt_layout_names[layout], MT_SHAPE_TEXT(view));
    return MT_OK;
}

mt_status mt_view_label(mt_context *context, mt_view *view, mt_layout layout, int64_t channels)
{
    MT_TRY(check_axes(context, view, layout));
    int64_t length = view->shape[layout == MT_LAYOUT_NHWC ? 3 : 1];
    int64_t group = layout == MT_LAYOUT_NC4HW4 ? MT_CHANNEL_GROUP : 1;
    if (channels != -1 && (channels < 0 || mt_divide_up(channels, group) != length))
        return mt_fail(context, MT_INVALID, "shape %s in %s does not hold %" PRId64 " channels",
                       MT_SHAPE_TEXT(view), mt_layout_names[layout], channels);
    if (channels != -1 || view->layout != layout)
        view->padding = (uint8_t)(channels == -1 ? 0 : length * group - channels);
    view->layout = (uint8_t)layout;
    return MT_OK;
}

void mt_view_image_lengths(const mt_view *view, int64_t lengths[4])
{
    static const int channels_last[] = {0, 3, 1, 2};
    for (int k = 0; k < 4; k++)
        lengths[k] = view->shape[view->layout == MT_LAYOUT_NHWC ? channels_last[k] : k];
    if (view->layout == MT_LAYOUT_NC4HW4 && lengths[1] > 0)
        lengths[1] = lengths[1] * MT_CHANNEL_GROUP - view->padding;
}
