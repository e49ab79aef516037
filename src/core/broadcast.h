/* NumPy's broadcasting. */
#ifndef MT_CORE_BROADCAST_H
#define MT_CORE_BROADCAST_H

#include "core/view.h"

MT_HIDE_BEGIN

/* Widens `common`, which starts with no axes, to cover `shape` too. The error names both. The
 * result may be too large to exist: mt_view_create and mt_view_broadcast check that. */
mt_status mt_broadcast_include(mt_context *context, mt_dims *common, mt_shape shape);

/* Fails, naming both, unless `from` stretches to exactly `to`. */
mt_status mt_broadcast_check(mt_context *context, mt_shape from, mt_shape to);

/* Views `source` in `shape`. The result is read-only if it repeats an element. */
mt_status mt_view_broadcast(mt_context *context, mt_view *result, const mt_view *source,
                            mt_shape shape);

MT_HIDE_END

#endif
