/* Joining tensors. The result has the dtype that they promote to. */
#ifndef MT_OPS_COPY_JOIN_H
#define MT_OPS_COPY_JOIN_H

#include "core/view.h"

MT_HIDE_BEGIN

/* Creates the `count` parts, at least one, end to end along `axis` of the first. If it `stacks`,
 * that is a new axis, for which there is room. */
mt_status mt_op_join(mt_context *context, mt_view *result, const mt_view *parts, int64_t count,
                     int axis, bool stacks);

/* That result, as mt_view_describe gives one. */
mt_status mt_join_describe(mt_context *context, mt_view *result, const mt_view *parts,
                           int64_t count, int axis, bool stacks);

/* Views the place of a part that begins at `start` of a result with elements, and returns its end.
 */
int64_t mt_join_place(mt_view *place, const mt_view *result, const mt_view *part, int axis,
                      int64_t start);

MT_HIDE_END

#endif
