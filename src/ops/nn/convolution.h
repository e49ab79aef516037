/* A layer as ops/nn.h describes them. */
#ifndef MT_OPS_NN_CONVOLUTION_H
#define MT_OPS_NN_CONVOLUTION_H

#include "ops/nn.h"

MT_HIDE_BEGIN

/* A convolution along one axis is one of images with a single row, so the first window is then of
 * size 1 with no padding. The padding of a transposed one is cut from its result, and is negative
 * where the result is lengthened. */
typedef struct mt_convolution {
    const mt_view *weight, *bias; /* the weight has two axes, and then the windows' sizes */
    mt_window windows[2];
    int64_t groups;
    int axes; /* 1 or 2 */
    bool is_transposed;
} mt_convolution;

mt_status mt_op_convolution(mt_context *context, mt_output *output, const mt_view *x,
                            const mt_convolution *convolution);

MT_HIDE_END

#endif
