/* Products of vectors, matrices and broadcast batches of matrices, by NumPy's rules. For a single
 * product inside a task, see ops/gemm.h. */
#ifndef MT_OPS_MATMUL_H
#define MT_OPS_MATMUL_H

#include "core/view.h"
#include "ops/gemm.h"

MT_HIDE_BEGIN

/* Creates the product. `dtype` is MT_NO_DTYPE for the promotion of the operands'. */
mt_status mt_op_matmul(mt_context *context, mt_view *result, const mt_view *a, const mt_view *b,
                       mt_dtype dtype);

/* Writes the product to the writable `out`, which has exactly its shape and may overlap an operand.
 * `dtype` is MT_NO_DTYPE for the promotion of the operands' and `out`'s. */
mt_status mt_op_matmul_into(mt_context *context, const mt_view *out, const mt_view *a,
                            const mt_view *b, mt_dtype dtype);

MT_HIDE_END

#endif
