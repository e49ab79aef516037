/* Splitting a batch of products into short tasks, for threads and for interrupts. */
#ifndef MT_OPS_MATMUL_TASKS_H
#define MT_OPS_MATMUL_TASKS_H

#include "core/iterator.h"
#include "ops/matmul/gemm.h"

MT_HIDE_BEGIN

/* Computes `first` and the products that follow it. `batch` has a view
 * for each of c, a and b whose elements are the first elements of the matrices; those of a and b
 * broadcast to c's. It is NULL for a single product. No length is 0. */
mt_status mt_matmul_run(mt_context *context, const mt_product *first, const mt_view *batch);

MT_HIDE_END

#endif
