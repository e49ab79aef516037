/* A matrix product, the thin and blocked ways of computing one, and what those share. */
#ifndef MT_OPS_MATMUL_GEMM_METHODS_H
#define MT_OPS_MATMUL_GEMM_METHODS_H

#include "base/checked.h"
#include "base/memory.h"
#include "kernel/gemm.h"
#include "ops/walk/pack.h"

MT_HIDE_BEGIN

#define MT_GEMM_GRAIN 16  /* tiles that start at multiples of this give the whole's result */
#define MT_GEMM_SLICE 256 /* the depth that the blocked method takes at once */
#define MT_GEMM_THIN 4    /* the most columns that the thin methods take */
#define MT_GEMM_SLIM 64   /* and by rows, for real floats */

/* c = a b, or c += a b. The shapes agree and `c` overlaps neither input. Each tile may have any
 * dtype and any strides, so a transpose costs nothing to state. It is quickest when all three are
 * of `dtype`, and the rows of `b` and `c` are contiguous. */
typedef struct mt_product {
    mt_tile c, a, b;
    mt_dtype dtype; /* of the arithmetic: one that mt_gemm_dtype gives */
    bool accumulate;
} mt_product;

void mt_gemm_thin(const mt_product *product, bool by_rows, char *scratch);
int64_t mt_gemm_thin_scratch_size(mt_dtype dtype, int64_t rows, int64_t columns, int64_t depth);

void mt_gemm_blocked(const mt_product *product, char *scratch);
int64_t mt_gemm_blocked_scratch_size(mt_dtype dtype, int64_t rows, int64_t columns, int64_t depth);

/* Complex numbers run on the real loops as pairs. */
static inline int64_t mt_gemm_parts(mt_dtype dtype)
{
    return mt_dtype_is(dtype, MT_KIND_COMPLEX) ? 2 : 1;
}

static inline int64_t mt_gemm_aligned(int64_t bytes)
{
    return (bytes + MT_ALIGNMENT - 1) & -(int64_t)MT_ALIGNMENT;
}

/* Whether neighbours in a row are closer than neighbours in a column. */
static inline bool mt_tile_runs_across(const mt_tile *tile)
{
    return tile->rows == 1 || (tile->columns > 1 &&
                               mt_magnitude(tile->column_stride) <= mt_magnitude(tile->row_stride));
}

/* `tile` itself if its rows are arrays of `dtype`, and else a copy in `buffer`. */
static inline mt_tile mt_tile_with_rows_of(const mt_tile *tile, mt_dtype dtype, void *buffer)
{
    if (mt_tile_has_rows_of(tile, dtype))
        return *tile;
    mt_pack(buffer, dtype, tile);
    return mt_tile_dense(buffer, dtype, tile->rows, tile->columns);
}

static inline mt_gemm_batch mt_gemm_batch_of(const mt_product *first, int64_t count,
                                             const int64_t steps[3])
{
    const mt_tile *c = &first->c, *a = &first->a, *b = &first->b;
    return (mt_gemm_batch){
        .c = c->data,
        .a = a->data,
        .b = b->data,
        .count = count,
        .rows = c->rows,
        .steps = {steps[0], steps[1], steps[2]},
        .row_strides = {c->row_stride, a->row_stride, b->row_stride},
        .column_strides = {c->column_stride, a->column_stride, b->column_stride},
    };
}

static inline void mt_product_transpose(mt_product *product)
{
    mt_tile a = product->a;
    product->a = mt_tile_transposed(&product->b);
    product->b = mt_tile_transposed(&a);
    product->c = mt_tile_transposed(&product->c);
}

MT_HIDE_END

#endif
