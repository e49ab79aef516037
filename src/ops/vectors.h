/* Cross products and Euclidean norms of float32 or float64 vectors, which lie along the last axis.
 */
#ifndef MT_OPS_VECTORS_H
#define MT_OPS_VECTORS_H

#include "core/view.h"

MT_HIDE_BEGIN

/* `a` and `b` have one dtype and broadcast to `shape`, and all three end in a length of 3. */
mt_status mt_op_cross(mt_context *context, mt_view *result, const mt_view *a, const mt_view *b,
                      mt_shape shape);

/* Writes the norms of the rows of `matrix`, which has elements, to consecutive elements at `norms`.
 * They are wrong, and `is_safe` is false, if a sum of squares may have overflowed or underflowed.
 */
mt_status mt_op_row_norms(mt_context *context, void *norms, bool *is_safe, const mt_view *matrix);

MT_HIDE_END

#endif
