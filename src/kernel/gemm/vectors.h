/* A template: matrix-by-vector products, which read the matrix once, in order. It undefines
 * STORED. */

#define OF_STORED(name) JOIN(name, _, STORED)
#define ELEMENT OF_STORED(stored)

/* The last `count` elements before `end`, fewer than a vector, with zeros in the other lanes. */
MT_INLINE VECTOR OF_STORED(widen_tail)(const ELEMENT *end, int64_t count)
{
    return TYPED(keep_last)(OF_STORED(widen)(end - LANES), count);
}

/* For fewer elements than a vector has. */
MT_INLINE SCALAR OF_STORED(dot_short)(const ELEMENT *elements, const SCALAR *vector, int64_t count)
{
    SCALAR sum = 0;
    foreach(at, LANES - 1)
    {
        if (at == count)
            break;
        sum += OF_STORED(widen_one)(elements + at) * vector[at];
    }
    return sum;
}

static void OF_STORED(dot_short_rows)(const mt_gemv *given)
{
    const mt_gemv work = *given;
    for (int twin = 0; twin <= work.has_twin; twin++) {
        SCALAR vector[LANES] = {0}, *sums = (SCALAR *)(work.sums + twin * work.sums_gap);
        memcpy(vector, work.vector + twin * work.vector_gap, (size_t)(work.columns * SIZE));
        for (int64_t row = 0; row < work.rows; row++)
            sums[row] += OF_STORED(dot_short)(
                (const ELEMENT *)(work.matrix + row * work.row_stride), vector, work.columns);
    }
}

/* `height` rows, at least a vector long, by `count` vectors. Each pair has `chains` independent
 * sums, to hide the latency of additions. */
MT_INLINE void OF_STORED(dot_band)(const mt_gemv *work, int64_t first, int height, int count,
                                   int chains, bool fetches)
{
    const ELEMENT *rows[4];
    const SCALAR *vectors[2];
    VECTOR parts[4][2][4];
    foreach(twin, count) vectors[twin] = (const SCALAR *)(work->vector + twin * work->vector_gap);
    foreach(row, height)
    {
        rows[row] = (const ELEMENT *)(work->matrix + (first + row) * work->row_stride);
        foreach(part, count * chains) parts[row][part / chains][part % chains] = SIMD(splat)(0);
    }
#define ADD_PRODUCTS(chain, elements, factors)                   \
    foreach(row, height)                                         \
    {                                                            \
        VECTOR loaded = (elements);                              \
        foreach(twin, count) parts[row][twin][chain] =           \
            SIMD(fma)(loaded, factors, parts[row][twin][chain]); \
    }
    int64_t at = 0, columns = work->columns;
    /* Short rows side by side look like no stream to the processor, so a later band is asked for,
     * in the order in which it lies. */
    uintptr_t later = (uintptr_t)work->row_stride * (uintptr_t)height + MT_PREFETCH_LEAD;
    const size_t step = (size_t)(height * chains * LANES) * sizeof(ELEMENT);
    for (; columns - at >= chains * LANES; at += chains * LANES, later += step) {
        if (fetches)
            mt_prefetch_span(rows[0], later, step);
        foreach(chain, chains) ADD_PRODUCTS(chain, OF_STORED(widen)(rows[row] + at + chain * LANES),
                                            SIMD(load)(vectors[twin] + at + chain * LANES));
    }
    for (; chains > 1 && columns - at >= LANES; at += LANES)
        ADD_PRODUCTS(0, OF_STORED(widen)(rows[row] + at), SIMD(load)(vectors[twin] + at));
    if (at < columns)
        ADD_PRODUCTS(chains - 1, OF_STORED(widen_tail)(rows[row] + columns, columns - at),
                     TYPED(widen_tail)(vectors[twin] + columns, columns - at));
#undef ADD_PRODUCTS
    foreach(twin, count)
    {
        SCALAR *sums = (SCALAR *)(work->sums + twin * work->sums_gap) + first;
        foreach(row, height)
        {
            foreach(chain, chains - 1) parts[row][twin][0] += parts[row][twin][chain + 1];
            sums[row] += TYPED(total)(parts[row][twin][0]);
        }
    }
}

static void OF_STORED(dot_rows)(const mt_gemv *given)
{
    const mt_gemv work = *given;
    if (work.columns < LANES) {
        OF_STORED(dot_short_rows)(given);
        return;
    }
    bool fetches = work.row_stride == work.columns * (int64_t)sizeof(ELEMENT) &&
                   work.row_stride <= 2048 && work.rows >= 128;
    int64_t row = 0;
    for (; work.has_twin && work.rows - row >= 4; row += 4)
        OF_STORED(dot_band)(&work, row, 4, 2, 1, false);
    for (; work.has_twin && row < work.rows; row++)
        OF_STORED(dot_band)(&work, row, 1, 2, 2, false);
    for (; work.rows - row >= 4; row += 4)
        OF_STORED(dot_band)(&work, row, 4, 1, 2, fetches);
    for (; row < work.rows; row++)
        OF_STORED(dot_band)(&work, row, 1, 1, 4, false);
}

MT_INLINE void OF_STORED(add_band)(const mt_gemv *work, SCALAR *sums, const SCALAR *vector,
                                   int64_t first, int height)
{
    const ELEMENT *rows[8];
    VECTOR factors[8];
    foreach(row, height)
    {
        rows[row] = (const ELEMENT *)(work->matrix + (first + row) * work->row_stride);
        factors[row] = SIMD(splat)(vector[first + row]);
    }
    int64_t at = 0, columns = work->columns;
    for (; columns - at >= LANES; at += LANES) {
        VECTOR sum = SIMD(load)(sums + at);
        foreach(row, height) sum = SIMD(fma)(OF_STORED(widen)(rows[row] + at), factors[row], sum);
        SIMD(store)(sums + at, sum);
    }
    for (int64_t tail = 0; tail < (columns & (LANES - 1)); tail++) {
        SCALAR sum = sums[at + tail];
        foreach(row, height) sum +=
            OF_STORED(widen_one)(rows[row] + at + tail) * vector[first + row];
        sums[at + tail] = sum;
    }
}

/* Each call starts its own sums from zero, so that rounding errors grow with the number of calls
 * rather than with the number of rows. */
static void OF_STORED(add_rows)(const mt_gemv *work)
{
    _Alignas(MT_VECTOR_BYTES) SCALAR parts[MT_GEMM_MAX_SUMS];
    for (int twin = 0; twin <= work->has_twin; twin++) {
        const SCALAR *vector = (const SCALAR *)(work->vector + twin * work->vector_gap);
        SCALAR *sums = (SCALAR *)(work->sums + twin * work->sums_gap);
        int64_t row = 0, columns = work->columns;
        memset(parts, 0, (size_t)(columns * SIZE));
        for (; work->rows - row >= 8; row += 8)
            OF_STORED(add_band)(work, parts, vector, row, 8);
        for (; row < work->rows; row++)
            OF_STORED(add_band)(work, parts, vector, row, 1);
        for (int64_t column = 0; column < columns; column++)
            sums[column] += parts[column];
    }
}

#undef OF_STORED
#undef ELEMENT
#undef STORED
