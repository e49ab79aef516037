/* One matrix product by the built-in kernels, on the calling thread. It allocates nothing and needs
 * no context, so tasks can call it. It never polls either: the caller keeps each product short. */
#ifndef MT_OPS_MATMUL_GEMM_H
#define MT_OPS_MATMUL_GEMM_H

#include "ops/walk/pack.h"

MT_HIDE_BEGIN

/* c = a b, or c += a b. The shapes agree and `c` overlaps neither input. Each tile may have any
 * dtype and any strides, so a transpose costs nothing to state. It is quickest when all three are
 * of `dtype`, and the rows of `b` and `c` are contiguous. */
typedef struct mt_product {
    mt_tile c, a, b;
    mt_dtype dtype; /* of the arithmetic: one that mt_gemm_dtype gives */
    bool accumulate;
} mt_product;

/* The dtype to compute a result of `dtype` in: itself for the wide floats and complex numbers. */
mt_dtype mt_gemm_dtype(mt_dtype dtype);

/* Bytes of scratch space for any product up to this size: a multiple of MT_ALIGNMENT, and at most
 * about 2 MB. `depth` is the number of columns of `a`. */
int64_t mt_gemm_scratch_size(mt_dtype dtype, int64_t rows, int64_t columns, int64_t depth);

/* `scratch` is aligned to MT_ALIGNMENT. */
void mt_gemm(const mt_product *product, void *scratch);

MT_HIDE_END

#endif
