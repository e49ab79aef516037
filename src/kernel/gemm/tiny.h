/* A template: products whose `b` fits in a few registers, such as batches of rotations, or many
 * points by one transform. */

#if MT_HAS_VECTORS
typedef SCALAR TYPED(quad) __attribute__((vector_size(MT_GEMM_TINY * sizeof(SCALAR))));
#define QUAD_ADD_SCALED(sums, factor, row) ((sums) += (factor) * (row))
#else
typedef SCALAR TYPED(quad)[MT_GEMM_TINY];
#define QUAD_ADD_SCALED(sums, factor, row)          \
    for (int lane = 0; lane < MT_GEMM_TINY; lane++) \
    (sums)[lane] += (factor) * (row)[lane]
#endif

MT_INLINE void TYPED(load_quad)(TYPED(quad) * quad, const char *from, int64_t stride, int columns)
{
    if (columns == MT_GEMM_TINY && stride == SIZE) {
        memcpy(quad, from, sizeof *quad);
        return;
    }
    TYPED(quad) gathered = {0};
    foreach(column, columns) gathered[column] = *(const SCALAR *)(from + column * stride);
    memcpy(quad, &gathered, sizeof *quad);
}

/* The rows of `c` are contiguous, and if `is_dense` those of `a` and `b` too. */
MT_INLINE void TYPED(tiny_loop)(const mt_gemm_batch *given, int64_t rows, int depth, int columns,
                                bool is_dense)
{
    const mt_gemm_batch batch = *given;
    int64_t a_stride = is_dense ? SIZE : batch.column_strides[1];
    int64_t b_stride = is_dense ? SIZE : batch.column_strides[2];
    for (int64_t index = 0; index < batch.count; index++) {
        TYPED(quad) b[MT_GEMM_TINY];
        foreach(at, depth)
            TYPED(load_quad)(&b[at], batch.b + index * batch.steps[2] + at * batch.row_strides[2],
                             b_stride, columns);
        for (int64_t row = 0; row < rows; row++) {
            const char *a = batch.a + index * batch.steps[1] + row * batch.row_strides[1];
            SCALAR *c = (SCALAR *)(batch.c + index * batch.steps[0] + row * batch.row_strides[0]);
            TYPED(quad) sums = {0};
            foreach(at, depth) QUAD_ADD_SCALED(sums, *(const SCALAR *)(a + at * a_stride), b[at]);
            if (columns == MT_GEMM_TINY)
                memcpy(c, &sums, sizeof sums);
            else
                foreach(column, columns) c[column] = sums[column];
        }
    }
}

/* Square matrices are the common case, and get a loop that is unrolled all the way. */
MT_INLINE void TYPED(tiny_products)(const mt_gemm_batch *batch, int depth, int columns)
{
    bool is_dense = batch->column_strides[1] == SIZE && batch->column_strides[2] == SIZE;
    if (depth == columns && depth > 1 && batch->rows == depth && is_dense)
        TYPED(tiny_loop)(batch, depth, depth, columns, true);
    else
        TYPED(tiny_loop)(batch, batch->rows, depth, columns, false);
}

#define DEFINE_TINY(depth, columns)                                         \
    static void TYPED(tiny_##depth##_##columns)(const mt_gemm_batch *batch) \
    {                                                                       \
        TYPED(tiny_products)(batch, depth, columns);                        \
    }
#define LIST_TINY(depth, columns) TYPED(tiny_##depth##_##columns),
#define EACH_WIDTH(apply, depth) apply(depth, 1) apply(depth, 2) apply(depth, 3) apply(depth, 4)

EACH_WIDTH(DEFINE_TINY, 1)
EACH_WIDTH(DEFINE_TINY, 2)
EACH_WIDTH(DEFINE_TINY, 3)
EACH_WIDTH(DEFINE_TINY, 4)

static const mt_tiny_kernel TYPED(tiny)[MT_GEMM_TINY][MT_GEMM_TINY] = {
    {EACH_WIDTH(LIST_TINY, 1)},
    {EACH_WIDTH(LIST_TINY, 2)},
    {EACH_WIDTH(LIST_TINY, 3)},
    {EACH_WIDTH(LIST_TINY, 4)},
};

#undef QUAD_ADD_SCALED
#undef DEFINE_TINY
#undef LIST_TINY
#undef EACH_WIDTH
