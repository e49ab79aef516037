/* One matrix product by the built-in kernels, on the calling thread. It allocates nothing and needs
 * no context, so tasks can call it. It never polls either: the caller keeps each product short. */
#ifndef MT_OPS_MATMUL_GEMM_H
#define MT_OPS_MATMUL_GEMM_H

#include "ops/matmul/gemm_methods.h"

MT_HIDE_BEGIN

/* The dtype to compute a result of `dtype` in: itself for the wide floats and complex numbers. */
mt_dtype mt_gemm_dtype(mt_dtype dtype);

/* Bytes of scratch space for any product up to this size: a multiple of MT_ALIGNMENT, and at most
 * about 2 MB. `depth` is the number of columns of `a`. */
int64_t mt_gemm_scratch_size(mt_dtype dtype, int64_t rows, int64_t columns, int64_t depth);

/* `scratch` is aligned to MT_ALIGNMENT. */
void mt_gemm(const mt_product *product, void *scratch);

/* A product that is split among tasks chooses its method once, for the whole, so that the split
 * cannot change the result. */
typedef enum mt_gemm_method {
    MT_GEMM_BY_REGISTERS, /* `b` is tiny */
    MT_GEMM_BY_ROWS,      /* thin: `a` is read once, row by row */
    MT_GEMM_BY_COLUMNS,   /* thin: `a` is read once, column by column */
    MT_GEMM_BY_BLOCKS
} mt_gemm_method;

/* Whether c' = b' a' is quicker. Ask this first, then choose the method. */
bool mt_gemm_prefers_transposed(const mt_product *product);
mt_gemm_method mt_gemm_choose(const mt_product *product);

/* No length is 0. */
void mt_gemm_by(mt_gemm_method method, const mt_product *product, void *scratch);
int64_t mt_gemm_scratch_size_by(mt_gemm_method method, mt_dtype dtype, int64_t rows,
                                int64_t columns, int64_t depth);

/* `count` products by MT_GEMM_BY_REGISTERS. `steps` are the bytes between the c's, a's and b's. */
void mt_gemm_tiny(const mt_product *first, int64_t count, const int64_t steps[3]);

MT_HIDE_END

#endif
