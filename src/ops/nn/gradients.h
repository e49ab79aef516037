/* The parts of the layers' gradients that no other operation does quickly. Each is a layer as
 * ops/nn.h describes them, and lua/moontensor/gradients/rules/ has the rest. */
#ifndef MT_OPS_NN_GRADIENTS_H
#define MT_OPS_NN_GRADIENTS_H

#include "ops/nn.h"

MT_HIDE_BEGIN

/* The gradient of a convolution's weight, from its input and the gradient of its result. Both are
 * batches of images, of any sizes: what lies outside `x` counts as zeros. */
mt_status mt_op_weight_gradient(mt_context *context, mt_output *output, const mt_view *x,
                                const mt_view *gradient, const mt_window *windows, int64_t groups);

/* Carries `values` between each window of max pooling and the first of its largest elements in `x`.
 * If it `spreads`, there is a value for each window, and the result is shaped as `x`. Otherwise it
 * is the other way round. */
mt_status mt_op_follow_maxima(mt_context *context, mt_output *output, const mt_view *x,
                              const mt_view *values, const mt_pooling *pooling, bool spreads);

/* The filter of mt_op_resize, for an axis of `length`: where each output's inputs start, as int64,
 * and a row of their float64 weights. A row may reach past the axis, with zeros. */
mt_status mt_op_filter_table(mt_context *context, mt_view results[2], const mt_resizing *resizing,
                             int64_t length);

MT_HIDE_END

#endif
