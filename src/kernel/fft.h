/* The loops of the Fourier transforms. They work on many transforms side by side: a line holds one
 * element of each, so every lane does the same arithmetic and any length vectorises. A line is a
 * whole number of chunks. Complex numbers stay interleaved. */
#ifndef MT_KERNEL_FFT_H
#define MT_KERNEL_FFT_H

#include "core/scalar.h"
#include "kernel/dispatch.h"

MT_HIDE_BEGIN

#define MT_FFT_CHUNK 64     /* bytes */
#define MT_FFT_MAX_RADIX 97 /* for larger prime factors a convolution is quicker */

/* The powers of a root of unity, each the product of two table entries. */
typedef struct mt_roots {
    int64_t order;
    int sign; /* of the exponent */
    int shift;
    mt_complex128 *coarse, *fine;
} mt_roots;

/* `power` is from 0 up to, but not including, the order. */
MT_INLINE mt_complex128 mt_root(const mt_roots *roots, int64_t power)
{
    mt_complex128 a = roots->coarse[power >> roots->shift];
    mt_complex128 b = roots->fine[power & ((INT64_C(1) << roots->shift) - 1)];
    return (mt_complex128){a.re * b.re - a.im * b.im, a.re * b.im + a.im * b.re};
}

/* One stage of Stockham's algorithm, which splits transforms of radix * groups elements. */
typedef struct mt_fft_pass {
    int radix; /* 2, 4, 8, or odd */
    int sign;
    int64_t groups;
    const void *twiddles; /* radix - 1 for each group but the first */
    const void *circle;   /* for an odd radix, its roots of unity */
} mt_fft_pass;

/* Pairs the elements k and half - k of a row, for k from `first` up to but not including `end`,
 * which lie in 1 to half / 2: the step between a real transform and a complex one half as long. */
typedef struct mt_fft_fold {
    const void *factors; /* by k */
    int64_t half, first, end;
} mt_fft_fold;

typedef struct mt_fft_loops {
    /* `run` is the bytes in a line times the radixes of the earlier passes. */
    void (*pass)(void *to, const void *from, int64_t run, const mt_fft_pass *pass);
    /* Multiplies the element of line k and transform t by root k * (first + t). Chunk k of `steps`
     * holds those roots for the first chunk of transforms. */
    void (*twist)(void *lines, int64_t count, int64_t line_bytes, const void *steps,
                  const mt_roots *roots, int64_t first);
    void (*scale)(void *lines, int64_t bytes, double factor);
    /* `to` may be `from`. */
    void (*fold)(void *to, const void *from, const mt_fft_fold *fold);
    mt_kernel multiply;
} mt_fft_loops;

typedef struct mt_fft_kernels {
    mt_fft_loops narrow, wide;
} mt_fft_kernels;

MT_DECLARE_KERNELS(mt_fft_kernels, mt_ffts);

static inline const mt_fft_loops *mt_fft_loops_for(mt_dtype complex_dtype)
{
    return complex_dtype == MT_COMPLEX64 ? &mt_ffts()->narrow : &mt_ffts()->wide;
}

MT_HIDE_END

#endif
