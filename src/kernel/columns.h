/* The loops of the factorisations, over columns of doubles. A complex number is two of them. */
#ifndef MT_KERNEL_COLUMNS_H
#define MT_KERNEL_COLUMNS_H

#include "kernel/dispatch.h"

MT_HIDE_BEGIN

#define MT_STRIP_ROWS 16

/* Turns the columns x and y, at `first` and `second`, into c x + s y and c y - s x. */
typedef struct mt_rotation {
    double cosine, sine;
    int32_t first, second;
} mt_rotation;

typedef struct mt_column_kernels {
    /* Both add (re + i im) times `from` to `to`, and round as a plain loop does. */
    void (*add_real)(double *to, double re, const double *from, int64_t count);
    void (*add_complex)(double *to, double re, double im, const double *from, int64_t count);
    /* The imaginary part of the dot product of `a`, conjugated, and `b`. */
    double (*imaginary_dot)(const double *a, const double *b, int64_t count);
    /* A strip has contiguous columns of MT_STRIP_ROWS. */
    void (*rotate)(double *strip, const mt_rotation *rotations, int64_t count);
} mt_column_kernels;

MT_DECLARE_KERNELS(mt_column_kernels, mt_columns);

MT_HIDE_END

#endif
