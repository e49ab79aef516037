/* The reduction of a view's elements, as the walk's producer. */
#ifndef MT_OPS_REDUCE_VIEW_H
#define MT_OPS_REDUCE_VIEW_H

#include "core/view.h"
#include "ops/reduce/reducers.h"

MT_HIDE_BEGIN

/* `source` is not empty. `target` has its axes without `axes`, and does not overlap it. */
mt_status mt_reduce_view(mt_context *context, const mt_view *target, const mt_view *source,
                         mt_axes axes, const mt_reducer_choice *choice);

MT_HIDE_END

#endif
