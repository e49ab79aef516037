/* Convolution, straight from a staged copy of the image: no matrix of patches is ever built. */

/* The last piece overlaps the one before it. Rows are often too short to repay a call of memcpy. */
MT_INLINE void NN(copy_pieces)(MT_REAL *to, const MT_REAL *from, int64_t count, int64_t piece)
{
    for (int64_t k = 0; k + piece < count; k += piece)
        memcpy(to + k, from + k, (size_t)piece * sizeof(MT_REAL));
    memcpy(to + count - piece, from + count - piece, (size_t)piece * sizeof(MT_REAL));
}

MT_INLINE void NN(copy_row)(MT_REAL *to, const MT_REAL *from, int64_t count)
{
    if (count >= MT_LANES)
        NN(copy_pieces)(to, from, count, MT_LANES);
    else if (count >= 4)
        NN(copy_pieces)(to, from, count, 4);
    else
        NN(copy_pieces)(to, from, count, 1);
}

/* Rows of up to two pieces. */
MT_INLINE void NN(copy_short_rows)(MT_REAL *to, int64_t to_stride, const MT_REAL *from,
                                   int64_t from_stride, int64_t rows, int64_t count, int64_t piece)
{
    for (int64_t row = 0, last = count - piece; row < rows; row++) {
        memcpy(to + row * to_stride, from + row * from_stride, (size_t)piece * sizeof(MT_REAL));
        memcpy(to + row * to_stride + last, from + row * from_stride + last,
               (size_t)piece * sizeof(MT_REAL));
    }
}

static void NN(copy_rows)(void *target, int64_t to_stride, const void *source, int64_t from_stride,
                          int64_t rows, int64_t columns)
{
    MT_REAL *to = target;
    const MT_REAL *from = source;
    if (columns >= MT_LANES && columns <= 2 * MT_LANES)
        NN(copy_short_rows)(to, to_stride, from, from_stride, rows, columns, MT_LANES);
    else if (columns >= 4 && columns <= 8)
        NN(copy_short_rows)(to, to_stride, from, from_stride, rows, columns, 4);
    else
        for (int64_t row = 0; row < rows; row++)
            NN(copy_row)(to + row * to_stride, from + row * from_stride, columns);
}

/* Every other element. The last vector starts one early, so as not to read past the last. */
MT_INLINE void NN(gather_evens)(MT_REAL *restrict to, const MT_REAL *restrict from, int64_t count)
{
#if MT_BITS == 32
    if (count > MT_LANES) {
        int64_t last = count - MT_LANES;
        for (int64_t k = 0; k < last; k += MT_LANES)
            mt_f32_store(to + k, evens_at(from + 2 * k));
        mt_f32_store(to + last, odds_at(from + 2 * last - 1));
        return;
    }
#endif
    for (int64_t k = 0; k < count; k++)
        to[k] = from[2 * k];
}

static void NN(gather_rows)(MT_REAL *restrict to, int64_t to_stride, const MT_REAL *restrict from,
                            int64_t from_stride, int64_t step, int64_t rows, int64_t columns)
{
    if (step == 1) {
        NN(copy_rows)(to, to_stride, from, from_stride, rows, columns);
        return;
    }
    for (int64_t row = 0; row < rows; row++)
        if (step == 2)
            NN(gather_evens)(to + row * to_stride, from + row * from_stride, columns);
        else
            for (int64_t k = 0; k < columns; k++)
                to[row * to_stride + k] = from[row * from_stride + step * k];
}

/* Adding -0 leaves the elements between as they are, and lets whole vectors be stored. */
MT_INLINE void NN(scatter_row)(MT_REAL *restrict to, int64_t step, const MT_REAL *restrict from,
                               int64_t count)
{
    int64_t k = 0;
#if MT_BITS == 32
    for (; step == 2 && k + MT_LANES < count; k += MT_LANES) {
        float *first = to + 2 * k, *second = first + MT_LANES;
        mt_vf32 addends = mt_f32_load(from + k), nothing = mt_f32_splat(-0.0F);
        mt_f32_store(first, mt_f32_load(first) + zip_low(addends, nothing));
        mt_f32_store(second, mt_f32_load(second) + zip_high(addends, nothing));
    }
#endif
    for (; k < count; k++)
        to[k * step] += from[k];
}

static void NN(scatter_rows)(void *target, int64_t to_stride, int64_t step, const void *source,
                             int64_t from_stride, int64_t rows, int64_t columns)
{
    for (int64_t row = 0; row < rows; row++) {
        MT_REAL *to = (MT_REAL *)target + row * to_stride;
        const MT_REAL *from = (const MT_REAL *)source + row * from_stride;
        if (step == 1)
            NN(scatter_row)(to, 1, from, columns);
        else
            NN(scatter_row)(to, step, from, columns);
    }
}

/* In elements of the image. A lone element's stride may be too large to express. */
MT_INLINE int64_t NN(step_of)(const mt_staged_axis *axis, mt_span inside)
{
    int64_t stride = axis->byte_stride / (int64_t)sizeof(MT_REAL);
    return inside.count > 1 ? stride * axis->stride : 1;
}

static void NN(stage)(void *staged, const char *image, int64_t channels, const mt_staging *staging,
                      int64_t top, int64_t left)
{
    const mt_staged_axis *down = &staging->rows, *across = &staging->columns;
    int64_t pitch = across->extent, plane_size = down->extent * pitch;
    if (mt_reaches_outside(down, top) || mt_reaches_outside(across, left))
        memset(staged, 0, (size_t)(channels * staging->channel_size) * sizeof(MT_REAL));
    for (int64_t p = 0; p < down->phases; p++) {
        int64_t y = top + p * down->phase_step;
        mt_span rows = mt_span_inside(y, down->stride, down->extent, down->length);
        for (int64_t q = 0; q < across->phases && rows.count > 0; q++) {
            int64_t x = left + q * across->phase_step;
            mt_span columns = mt_span_inside(x, across->stride, pitch, across->length);
            if (columns.count == 0)
                continue;
            MT_REAL *to = (MT_REAL *)staged + (p * across->phases + q) * plane_size +
                          rows.first * pitch + columns.first;
            const char *from = image + (y + rows.first * down->stride) * down->byte_stride +
                               (x + columns.first * across->stride) * across->byte_stride;
            for (int64_t c = 0; c < channels; c++)
                NN(gather_rows)
            (to + c * staging->channel_size, pitch,
             (const MT_REAL *)(from + c * staging->channel_bytes), NN(step_of)(down, rows),
             NN(step_of)(across, columns), rows.count, columns.count);
        }
    }
}

/* `filters` and `vectors` are constants, so that the sums live in registers. */
MT_INLINE void NN(convolve_block)(const mt_taps *job, int64_t filter, int64_t first, int filters,
                                  int vectors)
{
    MT_REAL *out = (MT_REAL *)job->sums + filter * job->sums_stride + first;
    const MT_REAL *weights = (const MT_REAL *)job->weights + filter * job->weights_stride;
    const MT_REAL *staged = (const MT_REAL *)job->staged + filter * job->staged_stride + first;
    const MT_REAL *bias = job->bias;
    MT_VF sums[12];
    UNROLLED
    for (int k = 0; k < filters * vectors; k++)
        sums[k] = job->continues
                      ? MT_F(load)(out + k / vectors * job->sums_stride + k % vectors * MT_LANES)
                      : MT_K(bias ? bias[filter + k / vectors] : 0);
    for (int64_t tap = 0; tap < job->taps; tap++) {
        const MT_REAL *run = staged + job->offsets[tap];
        UNROLLED
        for (int k = 0; k < filters * vectors; k++)
            sums[k] = MT_FMA(MT_F(load)(run + k % vectors * MT_LANES),
                             MT_K(weights[k / vectors * job->weights_stride + tap]), sums[k]);
    }
    UNROLLED
    for (int k = 0; k < filters * vectors; k++)
        MT_F(store)(out + k / vectors * job->sums_stride + k % vectors * MT_LANES, sums[k]);
}

static void NN(convolve)(const mt_taps *taps)
{
    const mt_taps job = *taps;
    int64_t in_fours = job.staged_stride == 0 ? job.filters / 4 * 4 : 0;
    for (int64_t k = 0; k < job.count && in_fours > 0; k += 3 * MT_LANES)
        for (int64_t filter = 0; filter < in_fours; filter += 4)
            if (job.count - k > 2 * MT_LANES)
                NN(convolve_block)(&job, filter, k, 4, 3);
            else if (job.count - k > MT_LANES)
                NN(convolve_block)(&job, filter, k, 4, 2);
            else
                NN(convolve_block)(&job, filter, k, 4, 1);
    for (int64_t k = 0; k < job.count && in_fours < job.filters; k += 8 * MT_LANES)
        for (int64_t filter = in_fours; filter < job.filters; filter++)
            if (job.count - k > 4 * MT_LANES)
                NN(convolve_block)(&job, filter, k, 1, 8);
            else
                NN(convolve_block)(&job, filter, k, 1, 4);
}

/* Two chains, since one would take too long. */
MT_INLINE MT_VF NN(sum_nine)(const MT_REAL *const runs[9], int64_t at, const MT_VF weights[9],
                             MT_VF start)
{
    MT_VF sums[] = {start, MT_F(load)(runs[8] + at) * weights[8]};
    UNROLLED
    for (int tap = 0; tap < 8; tap++)
        sums[tap % 2] = MT_FMA(MT_F(load)(runs[tap] + at), weights[tap], sums[tap % 2]);
    return sums[0] + sums[1];
}

/* The last vector of a row overlaps the one before it. */
MT_INLINE void NN(convolve_plane)(const mt_planes *planes, MT_REAL *to,
                                  const MT_REAL *const runs[9], const MT_VF weights[9], MT_VF start)
{
    int64_t last = planes->columns - MT_LANES, end = planes->rows * planes->pitch;
    for (int64_t row = 0; row < end; row += planes->pitch, to += planes->row_stride) {
        for (int64_t k = 0; k < last; k += MT_LANES)
            MT_F(store)(to + k, NN(sum_nine)(runs, row + k, weights, start));
        MT_F(store)(to + last, NN(sum_nine)(runs, row + last, weights, start));
    }
}

static bool NN(convolve_nine)(const mt_taps *taps, const mt_planes *given)
{
    const mt_planes planes = *given;
    if (planes.columns < MT_LANES)
        return false;
    const MT_REAL *bias = taps->bias;
    for (int64_t filter = 0; filter < taps->filters; filter++) {
        const MT_REAL *runs[9];
        MT_VF weights[9];
        UNROLLED
        for (int tap = 0; tap < 9; tap++) {
            runs[tap] =
                (const MT_REAL *)taps->staged + filter * taps->staged_stride + taps->offsets[tap];
            weights[tap] = MT_K(((const MT_REAL *)taps->weights)[9 * filter + tap]);
        }
        NN(convolve_plane)
        (&planes, (MT_REAL *)planes.data + filter * planes.plane_stride, runs, weights,
         MT_K(bias ? bias[filter] : 0));
    }
    return true;
}
