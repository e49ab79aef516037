/* A template: matrix-by-vector products, which read the matrix once, in order. It undefines
 * STORED. */

#define OF_STORED(name) JOIN(name, _, STORED)
#define ELEMENT OF_STORED(stored)

MT_INLINE SCALAR OF_STORED(total)(VECTOR vector)
{
    SCALAR lanes[LANES];
    SIMD(store)(lanes, vector);
    for (int64_t half = LANES / 2; half > 0; half /= 2)
        for (int64_t lane = 0; lane < half; lane++)
            lanes[lane] += lanes[lane + half];
    return lanes[0];
}

/* `height` rows at once, each with `chains` independent sums to hide the latency of additions. */
MT_INLINE void OF_STORED(dot_band)(SCALAR *sums, const char *matrix, int64_t row_stride,
                                   int64_t columns, const SCALAR *vector, int height, int chains)
{
    const ELEMENT *rows[4];
    VECTOR parts[4][4];
    foreach(row, height)
    {
        rows[row] = (const ELEMENT *)(matrix + row * row_stride);
        foreach(chain, chains) parts[row][chain] = SIMD(splat)(0);
    }
    int64_t at = 0;
    for (; columns - at >= chains * LANES; at += chains * LANES)
        foreach(chain, chains)
        {
            VECTOR factors = SIMD(load)(vector + at + chain * LANES);
            foreach(row, height) parts[row][chain] = SIMD(fma)(
                OF_STORED(widen)(rows[row] + at + chain * LANES), factors, parts[row][chain]);
        }
    for (; columns - at >= LANES; at += LANES)
        foreach(row, height) parts[row][0] =
            SIMD(fma)(OF_STORED(widen)(rows[row] + at), SIMD(load)(vector + at), parts[row][0]);
    SCALAR tails[4] = {0};
    for (int64_t tail = 0; tail < columns % LANES; tail++)
        foreach(row, height) tails[row] +=
            OF_STORED(widen_one)(rows[row] + at + tail) * vector[at + tail];
    foreach(row, height)
    {
        foreach(chain, chains - 1) parts[row][0] += parts[row][chain + 1];
        sums[row] += OF_STORED(total)(parts[row][0]) + tails[row];
    }
}

static void OF_STORED(dot_rows)(void *sums, const char *matrix, int64_t row_stride, int64_t rows,
                                int64_t columns, const void *vector)
{
    int64_t row = 0;
    for (; rows - row >= 4; row += 4)
        OF_STORED(dot_band)
    ((SCALAR *)sums + row, matrix + row * row_stride, row_stride, columns, vector, 4, 2);
    for (; row < rows; row++)
        OF_STORED(dot_band)
    ((SCALAR *)sums + row, matrix + row * row_stride, row_stride, columns, vector, 1, 4);
}

MT_INLINE void OF_STORED(add_band)(SCALAR *sums, const char *matrix, int64_t row_stride,
                                   int64_t columns, const SCALAR *vector, int height)
{
    const ELEMENT *rows[8];
    VECTOR factors[8];
    foreach(row, height)
    {
        rows[row] = (const ELEMENT *)(matrix + row * row_stride);
        factors[row] = SIMD(splat)(vector[row]);
    }
    int64_t at = 0;
    for (; columns - at >= LANES; at += LANES) {
        VECTOR sum = SIMD(load)(sums + at);
        foreach(row, height) sum = SIMD(fma)(OF_STORED(widen)(rows[row] + at), factors[row], sum);
        SIMD(store)(sums + at, sum);
    }
    for (int64_t tail = 0; tail < columns % LANES; tail++) {
        SCALAR sum = sums[at + tail];
        foreach(row, height) sum += OF_STORED(widen_one)(rows[row] + at + tail) * vector[row];
        sums[at + tail] = sum;
    }
}

/* Each call starts its own sums from zero, so that rounding errors grow with the number of calls
 * rather than with the number of rows. */
static void OF_STORED(add_rows)(void *sums, const char *matrix, int64_t row_stride, int64_t rows,
                                int64_t columns, const void *vector)
{
    _Alignas(MT_VECTOR_BYTES) SCALAR parts[MT_GEMM_MAX_SUMS];
    memset(parts, 0, (size_t)(columns * SIZE));
    int64_t row = 0;
    for (; rows - row >= 8; row += 8)
        OF_STORED(add_band)
    (parts, matrix + row * row_stride, row_stride, columns, (const SCALAR *)vector + row, 8);
    for (; row < rows; row++)
        OF_STORED(add_band)
    (parts, matrix + row * row_stride, row_stride, columns, (const SCALAR *)vector + row, 1);
    for (int64_t column = 0; column < columns; column++)
        ((SCALAR *)sums)[column] += parts[column];
}

#undef OF_STORED
#undef ELEMENT
#undef STORED
