/* Products of vectors, matrices and broadcast batches of matrices, by NumPy's rules. For a single
 * product inside a task, see ops/matmul/gemm.h. */
#ifndef MT_OPS_MATMUL_MATMUL_H
#define MT_OPS_MATMUL_MATMUL_H

#include "core/view.h"
#include "ops/matmul/gemm.h"

MT_HIDE_BEGIN

/* Creates the product. `dtype` is MT_NO_DTYPE for the promotion of the operands'. */
mt_status mt_op_matmul(mt_context *context, mt_view *result, const mt_view *a, const mt_view *b,
                       mt_dtype dtype);

/* Writes the product to the writable `out`, which has exactly its shape and may overlap an operand.
 * `dtype` is MT_NO_DTYPE for the promotion of the operands' and `out`'s. */
mt_status mt_op_matmul_into(mt_context *context, const mt_view *out, const mt_view *a,
                            const mt_view *b, mt_dtype dtype, const mt_view *where);

/* Returns the first matrix of `view`, whose last axes are the rows and the columns that it has. A
 * missing one has length 1. `batch` gets the axes before them. */
mt_tile mt_split_matrices(mt_view *batch, const mt_view *view, bool has_rows, bool has_columns);

MT_HIDE_END

#endif
