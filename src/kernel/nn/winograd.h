/* The transforms of Winograd's F(2x2, 3x3), each along the rows and then the columns:
 *
 *     weights   g0            g0 + g1 + g2    g0 - g1 + g2    g2
 *     image     d0 - d2       d1 + d2         d2 - d1         d1 - d3
 *     result    m0 + (m1 + m2) / 2            (m1 - m2) / 2 - m3
 *
 * where m is the product of the first two, summed over the channels. */

MT_INLINE void spread_weights(mt_vf32 *points, int64_t step, mt_vf32 g0, mt_vf32 g1, mt_vf32 g2)
{
    points[0] = g0;
    points[step] = g0 + g2 + g1;
    points[2 * step] = g0 + g2 - g1;
    points[3 * step] = g2;
}

/* A vector of channels. */
MT_INLINE void weights_to_points(float *to, int64_t point_stride, const float *weights)
{
    mt_vf32 taps[9], rows[12];
    load_columns(taps + 5, weights + 5, 9);
    load_columns(taps + 4, weights + 4, 9);
    load_columns(taps, weights, 9);
    UNROLLED
    for (int j = 0; j < 3; j++)
        spread_weights(rows + j, 3, taps[j], taps[3 + j], taps[6 + j]);
    UNROLLED
    for (int64_t i = 0; i < 4; i++) {
        mt_vf32 points[4];
        spread_weights(points, 1, rows[3 * i], rows[3 * i + 1], rows[3 * i + 2]);
        UNROLLED
        for (int j = 0; j < 4; j++, to += point_stride)
            mt_f32_store(to, points[j]);
    }
}

static void from_weights(const mt_points *given, const float *weights, int64_t stride,
                         int64_t channels)
{
    const mt_points points = *given;
    int64_t whole = channels - channels % MT_LANES32;
    for (int64_t row = 0; row < points.rows; row++) {
        float *to = points.data + row * points.row_stride;
        const float *from = weights + row * stride;
        for (int64_t k = 0; k < whole; k += MT_LANES32)
            weights_to_points(to + k, points.point_stride, from + 9 * k);
        if (whole < channels) {
            float padded[9 * MT_LANES32] = {0};
            memcpy(padded, from + 9 * whole, (size_t)(9 * (channels - whole)) * sizeof(float));
            weights_to_points(to + whole, points.point_stride, padded);
        }
    }
}

/* One row of a vector of tiles. */
MT_INLINE void spread_pixels(mt_vf32 points[4], const float *row)
{
    mt_vf32 d0 = evens_at(row), d1 = odds_at(row), d2 = evens_at(row + 2), d3 = odds_at(row + 2);
    points[0] = d0 - d2;
    points[1] = d1 + d2;
    points[2] = d2 - d1;
    points[3] = d1 - d3;
}

/* Goes down a vector of tiles, each of which shares two rows with the one above. */
MT_INLINE void tiles_to_points(float *to, int64_t point_stride, const float *from, int64_t pitch,
                               int64_t down, int64_t across)
{
    mt_vf32 d0[4], d1[4], d2[4], d3[4];
    spread_pixels(d0, from);
    spread_pixels(d1, from + pitch);
    for (int64_t y = 0; y < down; y++) {
        spread_pixels(d2, from + (2 * y + 2) * pitch);
        spread_pixels(d3, from + (2 * y + 3) * pitch);
        UNROLLED
        for (int j = 0; j < 4; j++) {
            float *column = to + y * across + j * point_stride;
            mt_f32_store(column, d0[j] - d2[j]);
            mt_f32_store(column + 4 * point_stride, d1[j] + d2[j]);
            mt_f32_store(column + 8 * point_stride, d2[j] - d1[j]);
            mt_f32_store(column + 12 * point_stride, d1[j] - d3[j]);
            d0[j] = d2[j], d1[j] = d3[j];
        }
    }
}

/* The last vector of each row of tiles goes first, since its surplus lands on the next row. */
static void from_image(const mt_points *given, const float *staged, const mt_staging *staging,
                       int64_t down, int64_t across)
{
    const mt_points points = *given;
    int64_t pitch = staging->columns.extent, count = down * across;
    for (int64_t row = 0; row < points.rows; row++) {
        float *to = points.data + row * points.row_stride;
        const float *from = staged + row * staging->channel_size;
        for (int64_t x = (across - 1) / MT_LANES32 * MT_LANES32; x >= 0; x -= MT_LANES32)
            tiles_to_points(to + x, points.point_stride, from + 2 * x, pitch, down, across);
        for (int point = 0; point < MT_WINOGRAD_POINTS && count % MT_LANES32 != 0; point++)
            mt_f32_store(to + point * points.point_stride + count, mt_f32_splat(0));
    }
}

MT_INLINE void gather_points(mt_vf32 results[2], mt_vf32 m0, mt_vf32 m1, mt_vf32 m2, mt_vf32 m3)
{
    results[0] = mt_f32_fma(m1 + m2, mt_f32_splat(0.5F), m0);
    results[1] = mt_f32_fma(m1 - m2, mt_f32_splat(0.5F), -m3);
}

/* Stores a vector of tiles, and returns the sum of each one's pixels. */
MT_INLINE mt_vf32 points_to_tiles(float *to, int64_t pitch, const float *from, int64_t point_stride,
                                  mt_vf32 bias)
{
    mt_vf32 columns[4][2], total = mt_f32_splat(0);
    UNROLLED
    for (int j = 0; j < 4; j++, from += point_stride)
        gather_points(columns[j], mt_f32_load(from), mt_f32_load(from + 4 * point_stride),
                      mt_f32_load(from + 8 * point_stride), mt_f32_load(from + 12 * point_stride));
    UNROLLED
    for (int i = 0; i < 2; i++, to += pitch) {
        mt_vf32 pair[2];
        gather_points(pair, columns[0][i], columns[1][i], columns[2][i], columns[3][i]);
        total += pair[0] + pair[1];
        mt_f32_store(to, zip_low(pair[0] + bias, pair[1] + bias));
        mt_f32_store(to + MT_LANES32, zip_high(pair[0] + bias, pair[1] + bias));
    }
    return total;
}

static bool to_image(float *pixels, int64_t pitch, const mt_points *points, int64_t row, float bias,
                     int64_t count)
{
    const float *from = points->data + row * points->row_stride;
    int64_t point_stride = points->point_stride;
    mt_vf32 total = mt_f32_splat(0);
    for (int64_t k = 0; k < count; k += MT_LANES32)
        total += points_to_tiles(pixels + 2 * k, pitch, from + k, point_stride, mt_f32_splat(bias));
    return isfinite(mt_f32_total(total));
}

static const mt_winograd_routines winograd = {from_weights, from_image, to_image};
