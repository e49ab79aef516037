/* Counting, interpolating and convolving. Each creates its result. */
#ifndef MT_OPS_STATISTICS_H
#define MT_OPS_STATISTICS_H

#include "core/view.h"

MT_HIDE_BEGIN

/* Counts each of the whole numbers from `base` up, or adds their `weights` if those are not NULL.
 * The result is as long as the greatest needs, and at least `least_length`. */
mt_status mt_op_bincount(mt_context *context, mt_view *result, const mt_view *indices,
                         const mt_view *weights, int64_t least_length, int base);

/* The line through the points (xs, ys) at each of `x`; `left` and `right` beyond its ends. All are
 * contiguous float64, and `xs` and `ys` have one axis of the same length, which is not 0. */
mt_status mt_op_interpolate_line(mt_context *context, mt_view *result, const mt_view *x,
                                 const mt_view *xs, const mt_view *ys, double left, double right);

/* `count` elements of the full convolution, from the one at `first`. The two are contiguous, have
 * one axis that is not empty, and share a dtype of float32, float64 or int64. */
mt_status mt_op_convolve(mt_context *context, mt_view *result, const mt_view *signal,
                         const mt_view *taps, int64_t first, int64_t count);

MT_HIDE_END

#endif
