/* A layer as ops/nn.h describes them. */
#ifndef MT_OPS_NN_ATTENTION_H
#define MT_OPS_NN_ATTENTION_H

#include "ops/nn.h"

MT_HIDE_BEGIN

/* With which key a causal mask lines up the queries. */
typedef enum mt_causality {
    MT_NOT_CAUSAL,
    MT_CAUSAL_FROM_START,
    MT_CAUSAL_FROM_END
} mt_causality;

typedef struct mt_attention {
    const mt_view *query, *key, *value, *mask;
    const double *scale; /* NULL for 1 / sqrt(the length of a query) */
    mt_causality causality;
    bool shares_heads; /* the keys and values may have fewer heads than the queries */
} mt_attention;

mt_status mt_op_attend(mt_context *context, mt_output *output, const mt_attention *attention);

MT_HIDE_END

#endif
