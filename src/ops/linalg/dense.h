/* Column-major matrices of doubles, real or complex, in scratch space. An algorithm is written once
 * for both: its scalars are complex, and the loops here skip the parts that a real matrix lacks. */
#ifndef MT_OPS_LINALG_DENSE_H
#define MT_OPS_LINALG_DENSE_H

#include "core/scalar.h"
#include "ops/walk/pack.h"

#include <math.h>

MT_HIDE_BEGIN

typedef struct mt_dense {
    double *data;
    int64_t rows, columns;
    int64_t stride; /* elements from one column to the next: at least 1 */
    int parts;      /* doubles in an element: 1 or 2 */
} mt_dense;

static inline mt_dense mt_dense_of(double *data, int64_t rows, int64_t columns, int parts)
{
    return (mt_dense){data, rows, columns, mt_max(rows, 1), parts};
}

/* A matrix at `*room`, which moves on past it. */
static inline mt_dense mt_dense_take(double **room, int64_t rows, int64_t columns, int parts)
{
    mt_dense matrix = mt_dense_of(*room, rows, columns, parts);
    *room += rows * columns * parts;
    return matrix;
}

static inline double *mt_dense_at(const mt_dense *matrix, int64_t row, int64_t column)
{
    return matrix->data + (column * matrix->stride + row) * matrix->parts;
}

/* Up to `rows` by `columns` elements, from the one at `row` and `column`. */
static inline mt_dense mt_dense_part(const mt_dense *matrix, int64_t row, int64_t column,
                                     int64_t rows, int64_t columns)
{
    return (mt_dense){mt_dense_at(matrix, row, column), mt_min(rows, matrix->rows - row),
                      mt_min(columns, matrix->columns - column), matrix->stride, matrix->parts};
}

static inline mt_dense mt_dense_from(const mt_dense *matrix, int64_t row, int64_t column)
{
    return mt_dense_part(matrix, row, column, matrix->rows, matrix->columns);
}

static inline mt_tile mt_dense_tile(const mt_dense *matrix)
{
    int64_t size = matrix->parts * (int64_t)sizeof(double);
    return (mt_tile){(char *)matrix->data,
                     matrix->parts == 1 ? MT_FLOAT64 : MT_COMPLEX128,
                     matrix->rows,
                     matrix->columns,
                     size,
                     matrix->stride * size};
}

static inline mt_complex128 mt_dense_get(const mt_dense *matrix, int64_t row, int64_t column)
{
    const double *element = mt_dense_at(matrix, row, column);
    return (mt_complex128){element[0], matrix->parts == 2 ? element[1] : 0};
}

static inline void mt_dense_set(const mt_dense *matrix, int64_t row, int64_t column,
                                mt_complex128 value)
{
    double *element = mt_dense_at(matrix, row, column);
    element[0] = value.re;
    if (matrix->parts == 2)
        element[1] = value.im;
}

static inline mt_complex128 mt_dense_real(double value)
{
    return (mt_complex128){value, 0};
}

static inline mt_complex128 mt_dense_negated(mt_complex128 value)
{
    return (mt_complex128){-value.re, -value.im};
}

static inline mt_complex128 mt_dense_conjugate(mt_complex128 value)
{
    return (mt_complex128){value.re, -value.im};
}

static inline mt_complex128 mt_dense_times(mt_complex128 a, mt_complex128 b)
{
    if (a.im == 0 && b.im == 0) /* so that a real infinity gains no NaN */
        return mt_dense_real(a.re * b.re);
    return (mt_complex128){a.re * b.re - a.im * b.im, a.re * b.im + a.im * b.re};
}

/* Within a factor of 1.5 of the modulus, and quick: what LAPACK chooses pivots by. */
static inline double mt_dense_size(mt_complex128 value)
{
    return fabs(value.re) + fabs(value.im);
}

/* These take `count` contiguous elements of `parts` doubles each. */

void mt_dense_add_scaled(double *to, mt_complex128 factor, const double *from, int64_t count,
                         int parts);
void mt_dense_divide(double *values, mt_complex128 divisor, int64_t count, int parts);

/* Conjugates `a`. */
mt_complex128 mt_dense_dot(const double *a, const double *b, int64_t count, int parts);

/* Neither overflows nor underflows on the way. */
double mt_dense_norm(const double *values, int64_t count, int parts);

/* The largest magnitude of any part, or NaN if there is one. */
double mt_dense_largest(const double *values, int64_t count, int parts);

/* Copies between matrices of one shape, multiplying the real and imaginary parts by `signs`. */
void mt_dense_copy(const mt_dense *to, const mt_dense *from, mt_complex128 signs);

/* Multiplies by a power of two. */
void mt_dense_shift(const mt_dense *matrix, int exponent);

void mt_dense_clear(const mt_dense *matrix);
void mt_dense_clear_above_diagonal(const mt_dense *matrix);
void mt_dense_clear_below_diagonal(const mt_dense *matrix);

MT_HIDE_END

#endif
