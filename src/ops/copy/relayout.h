/* Converting an image between layouts. */
#ifndef MT_OPS_COPY_RELAYOUT_H
#define MT_OPS_COPY_RELAYOUT_H

#include "core/layout.h"

MT_HIDE_BEGIN

/* Creates a contiguous copy of the labelled `source` in `layout`, on the same device. The source's
 * padding is never read, and the result's is zero. */
mt_status mt_op_relayout(mt_context *context, mt_view *result, const mt_view *source,
                         mt_layout layout);

MT_HIDE_END

#endif
