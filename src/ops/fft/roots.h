/* Tables of roots of unity. They cost about the square root of their order, so none is kept. */
#ifndef MT_OPS_FFT_ROOTS_H
#define MT_OPS_FFT_ROOTS_H

#include "base/context.h"
#include "kernel/fft.h"

MT_HIDE_BEGIN

/* The powers of exp(sign * 2 pi i / order). */
mt_status mt_roots_create(mt_context *context, mt_roots *roots, int64_t order, int sign);
void mt_roots_release(mt_context *context, mt_roots *roots);

/* Sets element `index` of a complex64 or complex128 array. */
static inline void mt_complex_set(void *array, mt_dtype dtype, int64_t index, mt_complex128 value)
{
    if (dtype == MT_COMPLEX64)
        ((mt_complex64 *)array)[index] = (mt_complex64){(float)value.re, (float)value.im};
    else
        ((mt_complex128 *)array)[index] = value;
}

MT_HIDE_END

#endif
