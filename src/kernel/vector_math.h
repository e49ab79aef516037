/* Elementary functions on vectors, for any kernel family. With WIDTH 32 or 64:
 *
 *     mt_fWIDTH_abs, _copysign, _sqrt, _floor, _ceil, _trunc, _rint     exact
 *     mt_fWIDTH_exp, _log, _sin, _cos, _erf                            within 2 ULP
 *     mt_fWIDTH_tanh                                                   within 3 ULP
 *
 * They follow C99 for zeros, subnormals, infinities and NaN, and no lane affects another's result.
 * Levels with and without fused multiply-add may differ in the last place. */
#ifndef MT_KERNEL_VECTOR_MATH_H
#define MT_KERNEL_VECTOR_MATH_H

#include "kernel/simd.h"
#include "kernel/circular.h"
#include "kernel/math/coefficients.h"
#include "kernel/math/width.h"

#define MT_BITS 32
#include "kernel/math/functions.h"
#undef MT_BITS

#define MT_BITS 64
#include "kernel/math/functions.h" /* NOLINT(readability-duplicate-include) */
#undef MT_BITS

#endif
