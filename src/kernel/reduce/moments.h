/* Variances, and means that skip NaN, all in float64. A block is read twice while it is in the
 * cache, for its mean and then for the deviations from it, so a large offset cancels nothing. */
#ifndef MT_KERNEL_REDUCE_MOMENTS_H
#define MT_KERNEL_REDUCE_MOMENTS_H

#include "base/checked.h"
#include "kernel/reduce/sums.h"

enum {
    STRETCH = 1024, /* of a row, read twice at a time */
    COLUMNS = 256   /* likewise, of a block */
};

typedef struct moments {
    double count;
    mt_complex128 sum;
    double squares; /* of the distances from the mean */
} moments;

MT_INLINE double squared_distance(mt_complex128 a, mt_complex128 b)
{
    return (a.re - b.re) * (a.re - b.re) + (a.im - b.im) * (a.im - b.im);
}

MT_INLINE mt_complex128 mean_of(moments cell)
{
    return (mt_complex128){cell.sum.re / cell.count, cell.sum.im / cell.count};
}

/* The squares of a union are those of its parts, and what the gap between their means adds. */
MT_INLINE moments join_moments(moments a, moments b)
{
    double count = a.count + b.count, weight = a.count * b.count;
    double gap = weight > 0 ? squared_distance(mean_of(a), mean_of(b)) * (weight / count) : 0;
    return (moments){count, add_complex128(a.sum, b.sum), a.squares + b.squares + gap};
}

DEFINE_MERGE(moments, moments, join_moments)

MT_INLINE double count_numbers(const double *x, int64_t count)
{
    int64_t numbers = 0;
    for (int64_t i = 0; i < count; i++)
        numbers += x[i] == x[i];
    return (double)numbers;
}

MT_INLINE mt_vf64 squared_deviations(const double *x, double mean, bool skips_nan)
{
    mt_vf64 vector = mt_f64_load(x), squares = (vector - mean) * (vector - mean);
    return skips_nan ? mt_f64_select(MT_MASK64(vector == vector), squares, mt_f64_splat(0))
                     : squares;
}

MT_INLINE moments real_moments(const double *x, int64_t count, bool skips_nan)
{
    const int64_t lanes = MT_LANES64;
    moments cell = {skips_nan ? count_numbers(x, count) : (double)count, {0, 0}, 0};
    cell.sum.re = skips_nan ? nansum_float64_row(x, count) : sum_float64_row(x, count);
    double mean = cell.sum.re / cell.count;
    mt_vf64 a = mt_f64_splat(0), b = a;
    int64_t at = 0;
    for (; at + 4 * lanes <= count; at += 4 * lanes) {
        a += squared_deviations(x + at, mean, skips_nan) +
             squared_deviations(x + at + lanes, mean, skips_nan);
        b += squared_deviations(x + at + 2 * lanes, mean, skips_nan) +
             squared_deviations(x + at + 3 * lanes, mean, skips_nan);
    }
    for (; at < count; at++)
        cell.squares += skips_nan && isnan(x[at]) ? 0 : (x[at] - mean) * (x[at] - mean);
    cell.squares += mt_f64_total(a + b);
    return cell;
}

MT_INLINE moments single_moments(const float *x, int64_t count, bool skips_nan)
{
    double widened[STRETCH];
    for (int64_t i = 0; i < count; i++)
        widened[i] = x[i];
    return real_moments(widened, count, skips_nan);
}

/* What an element adds to its column's count, sum and squares. */
#define COUNTED(x) (skips_nan && (x) != (x) ? 0.0 : 1.0)
#define SUMMED(x) (skips_nan && (x) != (x) ? 0.0 : (double)(x))
#define SQUARED(x) (skips_nan && (x) != (x) ? 0.0 : ((x)-means[i]) * ((x)-means[i]))

/* Adds `term` of every row into `totals`, two rows at a time. */
#define ADD_ROWS(element, totals, term)                                     \
    for (int64_t row = 0; row < block->rows; row += 2) {                    \
        const element *a = (const element *)row_of(block, row) + first;     \
        if (row + 1 == block->rows) {                                       \
            for (int64_t i = 0; i < width; i++)                             \
                totals[i] += term(a[i]);                                    \
            break;                                                          \
        }                                                                   \
        const element *b = (const element *)row_of(block, row + 1) + first; \
        for (int64_t i = 0; i < width; i++)                                 \
            totals[i] += term(a[i]) + term(b[i]);                           \
    }

#define DEFINE_MOMENTS_DOWN(kind, element)                                                 \
    MT_INLINE void kind##_moments_down(moments *cells, const mt_reduce_block *block,       \
                                       bool skips_nan)                                     \
    {                                                                                      \
        double counts[COLUMNS], sums[COLUMNS], squares[COLUMNS], means[COLUMNS];           \
        for (int64_t first = 0; first < block->columns; first += COLUMNS) {                \
            int64_t width = mt_min(COLUMNS, block->columns - first);                       \
            for (int64_t i = 0; i < width; i++)                                            \
                counts[i] = skips_nan ? 0 : (double)block->rows, sums[i] = squares[i] = 0; \
            if (skips_nan) {                                                               \
                ADD_ROWS(element, counts, COUNTED)                                         \
            }                                                                              \
            ADD_ROWS(element, sums, SUMMED)                                                \
            for (int64_t i = 0; i < width; i++)                                            \
                means[i] = sums[i] / counts[i];                                            \
            ADD_ROWS(element, squares, SQUARED)                                            \
            for (int64_t i = 0; i < width; i++)                                            \
                cells[first + i] = (moments){counts[i], {sums[i], 0}, squares[i]};         \
        }                                                                                  \
    }

DEFINE_MOMENTS_DOWN(single, float)
DEFINE_MOMENTS_DOWN(real, double)

static moments strided_moments(const char *data, int64_t count, int64_t stride, bool skips_nan)
{
    moments cell = {0, {0, 0}, 0};
    for (int64_t i = 0; i < count; i++) {
        mt_complex128 z = *(const mt_complex128 *)(data + i * stride);
        if (!skips_nan || !(isnan(z.re) || isnan(z.im))) {
            cell.count++;
            cell.sum = add_complex128(cell.sum, z);
        }
    }
    mt_complex128 mean = mean_of(cell);
    for (int64_t i = 0; i < count; i++) {
        mt_complex128 z = *(const mt_complex128 *)(data + i * stride);
        if (!skips_nan || !(isnan(z.re) || isnan(z.im)))
            cell.squares += squared_distance(z, mean);
    }
    return cell;
}

MT_NOINLINE static moments complex_moments(const mt_complex128 *x, int64_t count, bool skips_nan)
{
    if (count <= MT_MAX_DOWN)
        return strided_moments((const char *)x, count, sizeof *x, skips_nan);
    return join_moments(complex_moments(x, count / 2, skips_nan),
                        complex_moments(x + count / 2, count - count / 2, skips_nan));
}

MT_INLINE void complex_moments_down(moments *cells, const mt_reduce_block *block, bool skips_nan)
{
    for (int64_t i = 0; i < block->columns; i++)
        cells[i] = strided_moments(block->data + i * (int64_t)sizeof(mt_complex128), block->rows,
                                   block->row_stride, skips_nan);
}

static void finish_variance(void *results, const void *cells, int64_t count,
                            const mt_reduce_ending *ending)
{
    const moments *cell = cells;
    double correction = ending->correction;
    MT_INDEPENDENT_LOOP
    for (int64_t i = 0; i < count; i++) {
        double freedom = cell[i].count - correction;
        ((double *)results)[i] = cell[i].squares / (freedom > 0 ? freedom : NAN);
    }
}

static void finish_deviation(void *results, const void *cells, int64_t count,
                             const mt_reduce_ending *ending)
{
    finish_variance(results, cells, count, ending);
    for (int64_t i = 0; i < count; i++)
        ((double *)results)[i] = sqrt(((double *)results)[i]);
}

static void finish_real_mean(void *results, const void *cells, int64_t count,
                             const mt_reduce_ending *ending)
{
    (void)ending;
    for (int64_t i = 0; i < count; i++)
        ((double *)results)[i] = mean_of(((const moments *)cells)[i]).re;
}

static void finish_complex_mean(void *results, const void *cells, int64_t count,
                                const mt_reduce_ending *ending)
{
    (void)ending;
    for (int64_t i = 0; i < count; i++)
        ((mt_complex128 *)results)[i] = mean_of(((const moments *)cells)[i]);
}

#define MOMENTS(loops, finish, dtype)                                               \
    {                                                                               \
        loops##_across, loops##_down, moments_merge, finish, sizeof(moments), dtype \
    }

#define DEFINE_MOMENTS(var, std, element, kind, skips_nan)                                       \
    static moments var##_row(const element *x, int64_t count)                                    \
    {                                                                                            \
        moments cell = {0, {0, 0}, 0};                                                           \
        for (int64_t at = 0; at < count; at += STRETCH)                                          \
            cell = join_moments(cell,                                                            \
                                kind##_moments(x + at, mt_min(STRETCH, count - at), skips_nan)); \
        return cell;                                                                             \
    }                                                                                            \
    DEFINE_ACROSS(var, moments)                                                                  \
    static void var##_down(void *cells, const mt_reduce_block *block)                            \
    {                                                                                            \
        kind##_moments_down(cells, block, skips_nan);                                            \
    }                                                                                            \
    static const mt_reducer var = MOMENTS(var, finish_variance, MT_FLOAT64);                     \
    static const mt_reducer std = MOMENTS(var, finish_deviation, MT_FLOAT64);

DEFINE_MOMENTS(var_float32, std_float32, float, single, false)
DEFINE_MOMENTS(var_float64, std_float64, double, real, false)
DEFINE_MOMENTS(nanvar_float64, nanstd_float64, double, real, true)
DEFINE_MOMENTS(var_complex128, std_complex128, mt_complex128, complex, false)
DEFINE_MOMENTS(nanvar_complex128, nanstd_complex128, mt_complex128, complex, true)

static const mt_reducer nanmean_float64 = MOMENTS(nanvar_float64, finish_real_mean, MT_FLOAT64);
static const mt_reducer nanmean_complex128 =
    MOMENTS(nanvar_complex128, finish_complex_mean, MT_COMPLEX128);

#endif
