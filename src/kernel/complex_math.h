/* Elementary functions of one complex number. Branch cuts, signed zeros, infinities and NaN follow
 * the array API standard, which takes them from C99. C's own complex types are optional in C11. */
#ifndef MT_KERNEL_COMPLEX_MATH_H
#define MT_KERNEL_COMPLEX_MATH_H

#include "core/scalar.h"

MT_HIDE_BEGIN

mt_complex128 mt_complex_sign(mt_complex128 z);
mt_complex128 mt_complex_sqrt(mt_complex128 z);
mt_complex128 mt_complex_exp(mt_complex128 z);
mt_complex128 mt_complex_exp2(mt_complex128 z);
mt_complex128 mt_complex_expm1(mt_complex128 z);
mt_complex128 mt_complex_log(mt_complex128 z);
mt_complex128 mt_complex_log2(mt_complex128 z);
mt_complex128 mt_complex_log10(mt_complex128 z);
mt_complex128 mt_complex_log1p(mt_complex128 z);
mt_complex128 mt_complex_sin(mt_complex128 z);
mt_complex128 mt_complex_cos(mt_complex128 z);
mt_complex128 mt_complex_tan(mt_complex128 z);
mt_complex128 mt_complex_asin(mt_complex128 z);
mt_complex128 mt_complex_acos(mt_complex128 z);
mt_complex128 mt_complex_atan(mt_complex128 z);
mt_complex128 mt_complex_sinh(mt_complex128 z);
mt_complex128 mt_complex_cosh(mt_complex128 z);
mt_complex128 mt_complex_tanh(mt_complex128 z);
mt_complex128 mt_complex_asinh(mt_complex128 z);
mt_complex128 mt_complex_acosh(mt_complex128 z);
mt_complex128 mt_complex_atanh(mt_complex128 z);
mt_complex128 mt_complex_pow(mt_complex128 base, mt_complex128 exponent);

MT_HIDE_END

#endif
