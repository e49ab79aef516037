#include "kernel/columns.h"
#include "kernel/simd.h"

#define STRIP_VECTORS (MT_STRIP_ROWS / MT_LANES64)

static void add_real(double *to, double re, const double *from, int64_t count)
{
    int64_t at = 0;
    for (; at + MT_LANES64 <= count; at += MT_LANES64)
        mt_f64_store(to + at, mt_f64_load(to + at) + re * mt_f64_load(from + at));
    for (; at < count; at++)
        to[at] += re * from[at];
}

#if MT_HAS_VECTORS
MT_INLINE mt_vf64 with_parts_swapped(mt_vf64 vector)
{
    mt_vf64 swapped = vector;
    for (int lane = 0; lane < MT_LANES64; lane++)
        swapped[lane] = vector[lane ^ 1];
    return swapped;
}

MT_INLINE mt_vf64 alternating(double value)
{
    mt_vf64 vector = mt_f64_splat(value);
    for (int lane = 0; lane < MT_LANES64; lane += 2)
        vector[lane] = -value;
    return vector;
}
#endif

static void add_complex(double *to, double re, double im, const double *from, int64_t count)
{
    int64_t at = 0;
#if MT_HAS_VECTORS
    for (mt_vf64 across = alternating(im); at + MT_LANES64 <= 2 * count; at += MT_LANES64) {
        mt_vf64 x = mt_f64_load(from + at);
        mt_f64_store(to + at, mt_f64_load(to + at) + (re * x + across * with_parts_swapped(x)));
    }
#endif
    for (; at < 2 * count; at++)
        to[at] += re * from[at] + (at % 2 == 0 ? -im : im) * from[at ^ 1];
}

static double imaginary_dot(const double *a, const double *b, int64_t count)
{
    int64_t at = 0;
    double sum = 0;
#if MT_HAS_VECTORS
    mt_vf64 sums[2] = {0};
    for (; at + 2 * MT_LANES64 <= 2 * count; at += 2 * MT_LANES64)
        for (int64_t k = 0; k < 2; k++)
            sums[k] += with_parts_swapped(mt_f64_load(a + at + k * MT_LANES64)) *
                       mt_f64_load(b + at + k * MT_LANES64);
    sum = mt_f64_total((sums[0] + sums[1]) * alternating(1));
#endif
    for (; at < 2 * count; at += 2)
        sum += a[at] * b[at + 1] - a[at + 1] * b[at];
    return sum;
}

/* Applies rotations for as long as each starts at the column where the last one ended, which
 * therefore stays in registers. Returns the next rotation. */
MT_INLINE const mt_rotation *rotate_chain(double *strip, const mt_rotation *next,
                                          const mt_rotation *end)
{
    int64_t column = next->first;
    mt_vf64 x[STRIP_VECTORS];
    for (int64_t k = 0; k < STRIP_VECTORS; k++)
        x[k] = mt_f64_load(strip + column * MT_STRIP_ROWS + k * MT_LANES64);
    for (; next < end && next->first == column; next++) {
        mt_vf64 cosine = mt_f64_splat(next->cosine), sine = mt_f64_splat(next->sine);
        double *first = strip + column * MT_STRIP_ROWS;
        column = next->second;
        for (int64_t k = 0; k < STRIP_VECTORS; k++) {
            mt_vf64 y = mt_f64_load(strip + column * MT_STRIP_ROWS + k * MT_LANES64);
            mt_f64_store(first + k * MT_LANES64, mt_f64_fma(cosine, x[k], sine * y));
            x[k] = mt_f64_fma(-sine, x[k], cosine * y);
        }
    }
    for (int64_t k = 0; k < STRIP_VECTORS; k++)
        mt_f64_store(strip + column * MT_STRIP_ROWS + k * MT_LANES64, x[k]);
    return next;
}

static void rotate(double *strip, const mt_rotation *rotations, int64_t count)
{
    for (const mt_rotation *next = rotations; next < rotations + count;)
        next = rotate_chain(strip, next, rotations + count);
}

const mt_column_kernels MT_AT_LEVEL(mt_columns) = {add_real, add_complex, imaginary_dot, rotate};
