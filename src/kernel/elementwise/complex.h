/* The kernels of the complex dtype whose parts have MT_BITS bits. */

#define T C
#define R MT_REAL
#define TYPED(name) MT_JOIN(name, _c, MT_BITS)
#define COLUMN(boolean, natural, integer, real, pair) pair

MT_INLINE mt_complex128 TYPED(widen)(T a)
{
    return (mt_complex128){a.re, a.im};
}

MT_INLINE T TYPED(narrow)(mt_complex128 a)
{
    return PAIR((R)a.re, (R)a.im);
}

MT_INLINE T TYPED(product)(T a, T b)
{
    return PAIR(a.re * b.re - a.im * b.im, a.re * b.im + a.im * b.re);
}

/* Smith's method: dividing through by the divisor's larger part avoids squaring it. */
MT_INLINE T TYPED(quotient)(T a, T b)
{
    bool is_steep = MT_LIBM(fabs)(b.re) < MT_LIBM(fabs)(b.im);
    bool is_zero = (b.re == 0) & (b.im == 0);
    R large = is_steep ? b.im : b.re, small = is_steep ? b.re : b.im;
    R ratio = small / large, scale = is_zero ? 0 : large + small * ratio;
    R re = is_steep ? a.re * ratio + a.im : a.re + a.im * ratio;
    R im = is_steep ? a.im * ratio - a.re : a.im - a.re * ratio;
    return PAIR((is_zero ? a.re : re) / scale, (is_zero ? a.im : im) / scale);
}

MT_INLINE bool TYPED(is_close)(T a, T b, R relative, R absolute, R nans_match)
{
    if (isnan(b.re) || isnan(b.im))
        return nans_match != 0 && (isnan(a.re) || isnan(a.im));
    if (!isfinite(b.re) || !isfinite(b.im))
        return a.re == b.re && a.im == b.im;
    return hypot((double)a.re - b.re, (double)a.im - b.im) <=
           absolute + relative * hypot(b.re, b.im);
}

KERNEL_HEAD(TYPED(magnitudes))
{
    enum {
        CHUNK = 256
    };
    R re[CHUNK], im[CHUNK];
    for (int64_t done = 0; done < count; done += CHUNK) {
        const T *from = (const T *)operands[1] + done;
        int64_t length = SMALLER(CHUNK, count - done);
        for (int64_t i = 0; i < length; i++) {
            re[i] = from[i].re;
            im[i] = from[i].im;
        }
        PART(hypot_loop)((void *[]){(R *)operands[0] + done, re, im}, length, parameters);
    }
}

/* As mt_f32_lerp. */
MT_INLINE T TYPED(between)(T a, T b, T weight)
{
    bool is_near_a = weight.re * weight.re + weight.im * weight.im < (R)0.25;
    T part = PAIR(is_near_a ? weight.re : weight.re - 1, weight.im);
    T step = TYPED(product)(part, PAIR(b.re - a.re, b.im - a.im));
    return PAIR((is_near_a ? a.re : b.re) + step.re, (is_near_a ? a.im : b.im) + step.im);
}

MT_INLINE T TYPED(inverse_root)(T a)
{
    return TYPED(quotient)(PAIR(1, 0), TYPED(narrow)(mt_complex_sqrt(TYPED(widen)(a))));
}

#include "kernel/elementwise/column.h"
