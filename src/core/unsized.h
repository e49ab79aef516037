/* Views with no elements, in whose shape some lengths are still open. */
#ifndef MT_CORE_UNSIZED_H
#define MT_CORE_UNSIZED_H

#include "core/view.h"

MT_HIDE_BEGIN

/* Describes one, with no storage yet. `shape` has -1 for each open length. */
mt_status mt_unsized_describe(mt_context *context, mt_view *view, mt_dtype dtype, mt_shape shape);

mt_status mt_unsized_attach(mt_context *context, mt_view *view, mt_device device);

MT_HIDE_END

#endif
