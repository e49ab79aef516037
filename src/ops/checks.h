/* Refusals that several operations share, so that each is worded once. */
#ifndef MT_OPS_CHECKS_H
#define MT_OPS_CHECKS_H

#include "core/view.h"

MT_HIDE_BEGIN

/* Refuses the dtypes that can only be stored, and complex numbers if `needs_order`. */
mt_status mt_check_computable(mt_context *context, mt_dtype dtype, bool needs_order);

/* Refuses all but the real floats of 16 bits and more. */
mt_status mt_check_float(mt_context *context, mt_dtype dtype);

/* Replaces `*common` by its promotion with `dtype`, unless there is none. */
mt_status mt_promote_with(mt_context *context, mt_dtype *common, mt_dtype dtype);

/* Fails if storing `result` in `out` would drop fractions or imaginary parts. */
mt_status mt_check_result_fits(mt_context *context, mt_dtype result, mt_dtype out);

/* For a result that does not broadcast to its output. */
mt_status mt_check_out_shape(mt_context *context, mt_shape result, const mt_view *out);

MT_HIDE_END

#endif
