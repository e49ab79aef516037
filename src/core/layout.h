/* Image layouts: what a label says about a view's axes. */
#ifndef MT_CORE_LAYOUT_H
#define MT_CORE_LAYOUT_H

#include "core/view.h"

MT_HIDE_BEGIN

/* NC4HW4 holds the channels in groups of this many. */
#define MT_CHANNEL_GROUP 4

/* By mt_layout. The first is NULL, and so is the one after the last. */
extern const char *const mt_layout_names[];

/* Labels `view`, whose lengths may be -1. `channels` is -1 to take the count from the shape. */
mt_status mt_view_label(mt_context *context, mt_view *view, mt_layout layout, int64_t channels);

/* A labelled view's batch, channels, height and width. */
void mt_view_image_lengths(const mt_view *view, int64_t lengths[4]);

MT_HIDE_END

#endif
