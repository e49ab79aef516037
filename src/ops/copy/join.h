/* Joining tensors. The result has the dtype that they promote to. */
#ifndef MT_OPS_COPY_JOIN_H
#define MT_OPS_COPY_JOIN_H

#include "core/view.h"

MT_HIDE_BEGIN

/* Creates the `count` parts, at least one, end to end along `axis` of the first. */
mt_status mt_op_concat(mt_context *context, mt_view *result, const mt_view *parts, int64_t count,
                       int axis);

/* Likewise along a new axis, which becomes `axis` of the result. There is room for it. */
mt_status mt_op_stack(mt_context *context, mt_view *result, const mt_view *parts, int64_t count,
                      int axis);

MT_HIDE_END

#endif
