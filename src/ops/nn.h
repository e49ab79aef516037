/* Inference layers, with PyTorch's layouts. Each has a result in the dtype that its operands
 * promote to, which must be a float. 16-bit floats are computed in float32. Optional operands may
 * be NULL. The activations are rows of kernel/elementwise/rows.h. */
#ifndef MT_OPS_NN_H
#define MT_OPS_NN_H

#include "kernel/nn.h"
#include "ops/nn/output.h"

MT_HIDE_BEGIN

/* (x - mean) * scale + bias in x's dtype, from those four in this order, which broadcast to x. */
mt_status mt_op_standardize(mt_context *context, mt_output *output, const mt_view *operands);

mt_status mt_op_softmax(mt_context *context, mt_output *output, const mt_view *x, int axis,
                        mt_row_function function);

typedef struct mt_normalization {
    mt_row_function function;
    mt_shape shape; /* of the last axes, which are normalised together */
    const mt_view *weight, *bias;
    double epsilon;
} mt_normalization;

mt_status mt_op_normalize(mt_context *context, mt_output *output, const mt_view *x,
                          const mt_normalization *norm);

/* Keeps every product of two settings of a window within 63 bits. */
#define MT_WINDOW_LIMIT (1 << 30)

/* Along one axis of an image. None is above the limit, and only the padding may be 0. */
typedef struct mt_window {
    int64_t size, stride, dilation;
    int64_t before, after; /* padding */
} mt_window;

typedef struct mt_pooling {
    mt_window windows[2];
    bool maximum, rounds_up, counts_padding;
    int64_t divisor; /* of an average; 0 for the number of elements */
} mt_pooling;

mt_status mt_op_pool2d(mt_context *context, mt_output *output, const mt_view *x,
                       const mt_pooling *pooling);

typedef enum mt_filter {
    MT_FILTER_LINEAR,
    MT_FILTER_CUBIC,
    MT_FILTER_AREA
} mt_filter;

typedef struct mt_resizing {
    int axis;       /* not an empty one */
    int64_t length; /* at least 1 */
    double step;    /* in the input, from one output to the next: from 0 to twice its length */
    mt_filter filter;
    bool aligns_corners, antialiases;
} mt_resizing;

/* `x` is float32 or float64. */
mt_status mt_op_resize(mt_context *context, mt_output *output, const mt_view *x,
                       const mt_resizing *resizing);

MT_HIDE_END

#endif
