#include "ops/linalg/dense.h"

#include "kernel/columns.h"
#include "kernel/gemm.h"

#include <float.h>
#include <string.h>

#define LONG_COLUMN 16 /* from this many elements, a kernel is worth its call */

void mt_dense_add_scaled(double *to, mt_complex128 factor, const double *from, int64_t count,
                         int parts)
{
    if (parts == 2)
        mt_columns()->add_complex(to, factor.re, factor.im, from, count);
    else if (count >= LONG_COLUMN)
        mt_columns()->add_real(to, factor.re, from, count);
    else
        for (int64_t at = 0; at < count; at++)
            to[at] += factor.re * from[at];
}

void mt_dense_divide(double *values, mt_complex128 divisor, int64_t count, int parts)
{
    if (parts == 1 || divisor.im == 0) {
        for (int64_t at = 0; at < count * parts; at++)
            values[at] /= divisor.re;
        return;
    }
    /* Squaring the divisor as it is could overflow. */
    double scale = fmax(fabs(divisor.re), fabs(divisor.im));
    double re = divisor.re / scale, im = divisor.im / scale, square = re * re + im * im;
    for (double *value = values; value < values + 2 * count; value += 2) {
        mt_complex128 product = mt_dense_times((mt_complex128){value[0], value[1]},
                                               (mt_complex128){re / square, -im / square});
        value[0] = product.re / scale;
        value[1] = product.im / scale;
    }
}

static double real_dot(const double *a, const double *b, int64_t count)
{
    double sum = 0;
    if (count >= LONG_COLUMN)
        mt_gemm_table()->f64.gemv.dot_rows(&(mt_gemv){
            (char *)&sum, (const char *)a, (const char *)b, .rows = 1, .columns = count});
    else
        for (int64_t at = 0; at < count; at++)
            sum += a[at] * b[at];
    return sum;
}

mt_complex128 mt_dense_dot(const double *a, const double *b, int64_t count, int parts)
{
    return (mt_complex128){real_dot(a, b, count * parts),
                           parts == 2 ? mt_columns()->imaginary_dot(a, b, count) : 0};
}

double mt_dense_largest(const double *values, int64_t count, int parts)
{
    double largest = 0;
    for (int64_t at = 0; at < count * parts; at++)
        if (!(fabs(values[at]) <= largest)) {
            largest = fabs(values[at]);
            if (isnan(largest))
                break;
        }
    return largest;
}

double mt_dense_norm(const double *values, int64_t count, int parts)
{
    double squares = real_dot(values, values, count * parts);
    if (squares > DBL_MIN / DBL_EPSILON && squares <= DBL_MAX)
        return sqrt(squares);
    double largest = mt_dense_largest(values, count, parts);
    if (largest == 0 || !isfinite(largest))
        return largest;
    squares = 0;
    for (int64_t at = 0; at < count * parts; at++)
        squares += (values[at] / largest) * (values[at] / largest);
    return largest * sqrt(squares);
}

/* It takes two parts at a time, which compilers turn into vectors even at -O2. */
void mt_dense_copy(const mt_dense *to, const mt_dense *from, mt_complex128 signs)
{
    int64_t count = from->rows * from->parts;
    double second_sign = from->parts == 2 ? signs.im : signs.re;
    for (int64_t column = 0; column < from->columns; column++) {
        double *target = mt_dense_at(to, 0, column);
        const double *source = mt_dense_at(from, 0, column);
        int64_t at = 0;
        for (; at + 1 < count; at += 2) {
            double first = source[at], second = source[at + 1];
            target[at] = signs.re * first;
            target[at + 1] = second_sign * second;
        }
        if (at < count)
            target[at] = signs.re * source[at];
    }
}

void mt_dense_shift(const mt_dense *matrix, int exponent)
{
    for (int64_t column = 0; exponent != 0 && column < matrix->columns; column++) {
        double *values = mt_dense_at(matrix, 0, column);
        for (int64_t at = 0; at < matrix->rows * matrix->parts; at++)
            values[at] = ldexp(values[at], exponent);
    }
}

static void clear_rows(const mt_dense *matrix, int64_t column, int64_t first, int64_t end)
{
    if (first < end)
        memset(mt_dense_at(matrix, first, column), 0,
               (size_t)((end - first) * matrix->parts) * sizeof(double));
}

void mt_dense_clear(const mt_dense *matrix)
{
    for (int64_t column = 0; matrix->rows > 0 && column < matrix->columns; column++)
        clear_rows(matrix, column, 0, matrix->rows);
}

void mt_dense_clear_above_diagonal(const mt_dense *matrix)
{
    for (int64_t column = 1; column < matrix->columns; column++)
        clear_rows(matrix, column, 0, mt_min(column, matrix->rows));
}

void mt_dense_clear_below_diagonal(const mt_dense *matrix)
{
    for (int64_t column = 0; column < mt_min(matrix->rows, matrix->columns); column++)
        clear_rows(matrix, column, column + 1, matrix->rows);
}
