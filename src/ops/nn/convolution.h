/* A layer as ops/nn.h describes them. */
#ifndef MT_OPS_NN_CONVOLUTION_H
#define MT_OPS_NN_CONVOLUTION_H

#include "ops/nn.h"

MT_HIDE_BEGIN

typedef struct mt_convolution {
    const mt_view *weight, *bias; /* the weight has 4 axes, the last two the windows' sizes */
    mt_window windows[2];
    int64_t groups;
} mt_convolution;

mt_status mt_op_conv2d(mt_context *context, mt_output *output, const mt_view *x,
                       const mt_convolution *convolution);

MT_HIDE_END

#endif
