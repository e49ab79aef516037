/* Pooling and resampling. */

/* A sum of more terms than this is kept in a double, since float32 would drift. */
#define LONG_SUM 32
#define SUMMED_COLUMNS 256

/* Adds up rows, each times its weight if there are `weights`. */
static void NN(sum_many_rows)(MT_REAL *restrict out, const MT_REAL *restrict in,
                              const MT_REAL *weights, int64_t rows, int64_t columns, int64_t stride)
{
    double sums[SUMMED_COLUMNS];
    for (int64_t first = 0; first < columns; first += SUMMED_COLUMNS) {
        int64_t width = mt_min(SUMMED_COLUMNS, columns - first);
        memset(sums, 0, (size_t)width * sizeof *sums);
        for (int64_t row = 0; row < rows; row++) {
            double weight = weights ? weights[row] : 1;
            for (int64_t k = 0; k < width; k++)
                sums[k] += weight * in[row * stride + first + k];
        }
        for (int64_t k = 0; k < width; k++)
            out[first + k] = (MT_REAL)sums[k];
    }
}

static MT_REAL NN(sum_many)(const MT_REAL *in, const MT_REAL *weights, int64_t count, int64_t step)
{
    double sum = 0;
    for (int64_t k = 0; k < count; k++)
        sum += (weights ? (double)weights[k] : 1) * in[k * step];
    return (MT_REAL)sum;
}

/* A NaN on either side wins. */
MT_INLINE MT_REAL NN(pooled)(MT_REAL so_far, MT_REAL x, bool maximum)
{
    if (!maximum)
        return so_far + x;
    MT_REAL larger = x > so_far ? x : so_far;
    return x != x ? x : larger;
}

MT_INLINE void NN(pool_run)(MT_REAL *restrict out, const MT_REAL *restrict in, int64_t count,
                            int64_t step, bool maximum)
{
    for (int64_t k = 0; k < count; k++)
        out[k] = NN(pooled)(out[k], in[k * step], maximum);
}

static void NN(pool_into)(MT_REAL *out, const MT_REAL *in, int64_t count, int64_t step,
                          bool maximum)
{
    if (step == 1)
        NN(pool_run)(out, in, count, 1, maximum);
    else if (step == 2)
        NN(pool_run)(out, in, count, 2, maximum);
    else
        NN(pool_run)(out, in, count, step, maximum);
}

MT_INLINE void NN(start_pooling)(MT_REAL *out, int64_t count, bool maximum)
{
    for (int64_t k = 0; k < count; k++)
        out[k] = maximum ? -(MT_REAL)INFINITY : 0;
}

static void NN(pool_rows)(void *out, const void *in, int64_t rows, int64_t stride, int64_t columns,
                          bool maximum)
{
    if (!maximum && rows > LONG_SUM) {
        NN(sum_many_rows)(out, in, NULL, rows, columns, stride);
        return;
    }
    if (rows == 0)
        NN(start_pooling)(out, columns, maximum);
    else
        NN(copy_rows)(out, 0, in, 0, 1, columns);
    for (int64_t row = 1; row < rows; row++)
        NN(pool_into)(out, (const MT_REAL *)in + row * stride, columns, 1, maximum);
}

/* The inner loop runs over the windows or over the taps, whichever are more. */
static void NN(pool_line)(void *result, const void *elements, const mt_windows *w, bool maximum)
{
    MT_REAL *out = result;
    const MT_REAL *line = elements;
    NN(start_pooling)(out, w->count, maximum);
    bool is_long_sum = !maximum && w->taps > LONG_SUM;
    if (w->taps <= w->count && !is_long_sum) {
        for (int64_t tap = 0; tap < w->taps; tap++) {
            int64_t x = w->origin + tap * w->dilation;
            mt_span inside = mt_span_inside(x, w->stride, w->count, w->length);
            if (inside.count > 0)
                NN(pool_into)
            (out + inside.first, line + (x + inside.first * w->stride), inside.count, w->stride,
             maximum);
        }
        return;
    }
    for (int64_t k = 0; k < w->count; k++) {
        int64_t x = w->origin + k * w->stride;
        mt_span inside = mt_span_inside(x, w->dilation, w->taps, w->length);
        if (is_long_sum && inside.count > 0) {
            out[k] = NN(sum_many)(line + (x + inside.first * w->dilation), NULL, inside.count,
                                  w->dilation);
            continue;
        }
        MT_REAL value = out[k];
        for (int64_t tap = inside.first; tap < inside.first + inside.count; tap++)
            value = NN(pooled)(value, line[x + tap * w->dilation], maximum);
        out[k] = value;
    }
}

MT_INLINE int64_t NN(taps_of)(const mt_resampling *table, int64_t output)
{
    return table->counts ? table->counts[output] : table->taps;
}

MT_INLINE void NN(resample_line)(MT_REAL *restrict out, const MT_REAL *restrict in,
                                 const mt_resampling *table, int64_t first, int64_t end,
                                 bool has_pairs)
{
    const MT_REAL *weights = table->weights;
    int64_t taps = has_pairs ? 2 : table->taps;
    for (int64_t k = first; k < end; k++) {
        const MT_REAL *window = in + table->starts[k];
        MT_REAL sum = weights[k * taps] * window[0];
        for (int64_t tap = 1, count = has_pairs ? 2 : NN(taps_of)(table, k); tap < count; tap++)
            sum += weights[k * taps + tap] * window[tap];
        out[k] = sum;
    }
}

/* Two taps at a time, which halves the passes over the output. */
static void NN(blend_rows)(MT_REAL *restrict out, const MT_REAL *restrict in,
                           const MT_REAL *restrict weights, int64_t taps, int64_t width,
                           int64_t stride)
{
    int64_t tap = 2 - taps % 2;
    if (tap == 1)
        for (int64_t k = 0; k < width; k++)
            out[k] = weights[0] * in[k];
    else
        for (int64_t k = 0; k < width; k++)
            out[k] = weights[0] * in[k] + weights[1] * in[stride + k];
    for (; tap < taps; tap += 2)
        for (int64_t k = 0; k < width; k++)
            out[k] +=
                weights[tap] * in[tap * stride + k] + weights[tap + 1] * in[(tap + 1) * stride + k];
}

static void NN(resample_many)(MT_REAL *out, const MT_REAL *in, const mt_resampling *table,
                              int64_t first, int64_t end, int64_t width, int64_t stride)
{
    for (int64_t k = first; k < end; k++) {
        const MT_REAL *window = in + table->starts[k] * stride;
        const MT_REAL *weights = (const MT_REAL *)table->weights + k * table->taps;
        if (stride == 1)
            out[k] = NN(sum_many)(window, weights, NN(taps_of)(table, k), 1);
        else
            NN(sum_many_rows)
        (out + k * stride, window, weights, NN(taps_of)(table, k), width, stride);
    }
}

static void NN(resample)(void *out, const void *in, const mt_resampling *table, int64_t first,
                         int64_t end, int64_t width, int64_t stride)
{
    int64_t taps = table->taps;
    if (taps > LONG_SUM)
        NN(resample_many)(out, in, table, first, end, width, stride);
    else if (stride == 1 && taps == 2 && !table->counts)
        NN(resample_line)(out, in, table, first, end, true);
    else if (stride == 1)
        NN(resample_line)(out, in, table, first, end, false);
    else
        for (int64_t k = first; k < end; k++)
            NN(blend_rows)
    ((MT_REAL *)out + k * stride, (const MT_REAL *)in + table->starts[k] * stride,
     (const MT_REAL *)table->weights + k * taps, NN(taps_of)(table, k), width, stride);
}

#undef LONG_SUM
#undef SUMMED_COLUMNS
