/* Filling a new one-axis tensor with evenly spaced values. */
#ifndef MT_OPS_GENERATE_H
#define MT_OPS_GENERATE_H

#include "core/scalar.h"
#include "core/view.h"

MT_HIDE_BEGIN

/* Creates `start`, `start + step` and so on, up to `stop`, which is left out unless `is_inclusive`.
 * Integer dtypes are computed exactly, and fail if a value does not fit. */
mt_status mt_op_range(mt_context *context, mt_view *result, mt_dtype dtype, mt_scalar start,
                      mt_scalar stop, mt_scalar step, bool is_inclusive);

/* Creates `count` values from `start` towards `stop`, which is the last if `is_inclusive`. */
mt_status mt_op_linspace(mt_context *context, mt_view *result, mt_dtype dtype, mt_scalar start,
                         mt_scalar stop, int64_t count, bool is_inclusive);

MT_HIDE_END

#endif
