/* What mt_matmul_run does with a batch of plain dot products. */
#ifndef MT_OPS_MATMUL_DOTS_H
#define MT_OPS_MATMUL_DOTS_H

#include "core/iterator.h"
#include "ops/matmul/gemm.h"

MT_HIDE_BEGIN

bool mt_matmul_is_dots(const mt_product *first, const mt_iterator *batch);
mt_status mt_matmul_run_dots(mt_context *context, const mt_product *first,
                             const mt_iterator *batch);

/* The product that starts a row of a walk over the batch. */
static inline mt_product mt_product_at(const mt_product *first, const mt_cursor *at, int64_t row)
{
    mt_product product = *first;
    product.c.data = at->data[0] + row * at->row_strides[0];
    product.a.data = at->data[1] + row * at->row_strides[1];
    product.b.data = at->data[2] + row * at->row_strides[2];
    return product;
}

MT_HIDE_END

#endif
