/* A layer as ops/nn.h describes them. */
#ifndef MT_OPS_NN_ATTENTION_H
#define MT_OPS_NN_ATTENTION_H

#include "ops/nn.h"

MT_HIDE_BEGIN

typedef struct mt_attention {
    const mt_view *query, *key, *value, *mask;
    const double *scale; /* NULL for 1 / sqrt(the length of a query) */
    bool is_causal;
    bool shares_heads; /* the keys and values may have fewer heads than the queries */
} mt_attention;

mt_status mt_op_attend(mt_context *context, mt_output *output, const mt_attention *attention);

MT_HIDE_END

#endif
