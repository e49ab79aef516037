/* Names for code that is written once and included with MT_BITS as 32, then as 64. */
#ifndef MT_KERNEL_MATH_WIDTH_H
#define MT_KERNEL_MATH_WIDTH_H

#include <float.h>

#define MT_JOIN_NOW(a, b, c) a##b##c
#define MT_JOIN(a, b, c) MT_JOIN_NOW(a, b, c)

#define MT_BY_WIDTH_32(narrow, wide) narrow
#define MT_BY_WIDTH_64(narrow, wide) wide
#define MT_BY_WIDTH(narrow, wide) MT_JOIN(MT_BY_WIDTH_, MT_BITS, )(narrow, wide)

#define MT_REAL MT_BY_WIDTH(float, double)
#define MT_VF MT_BY_WIDTH(mt_vf32, mt_vf64)
#define MT_VI MT_BY_WIDTH(mt_vi32, mt_vi64)
#define MT_VU MT_BY_WIDTH(mt_vu32, mt_vu64)
#define MT_LANES MT_BY_WIDTH(MT_LANES32, MT_LANES64)

/* MT_F(exp) is mt_f32_exp or mt_f64_exp, and MT_LIBM(exp) is expf or exp. */
#define MT_F(name) MT_BY_WIDTH(mt_f32_##name, mt_f64_##name)
#define MT_LIBM(name) MT_BY_WIDTH(name##f, name)

/* A constant in every lane. */
#define MT_K(value) MT_F(splat)((MT_REAL)(value))
#define MT_FMA(a, b, c) MT_BY_WIDTH(mt_f32_fma(a, b, c), mt_f64_fma(a, b, c))
#define MT_POLYNOMIAL(name, x) \
    MT_F(polynomial)(x, MT_F(name##_terms), MT_COUNT_OF(MT_F(name##_terms)))

#define MT_MASK(comparison) MT_BY_WIDTH(MT_MASK32(comparison), MT_MASK64(comparison))
#define MT_SELECT(comparison, yes, no) MT_F(select)(MT_MASK(comparison), yes, no)

/* Bit k is set when lane k of `a` is above that of `b`. GCC would make a vector of AVX-512's mask
 * and then a mask of that vector. */
#ifdef MT_USE_AVX512
#define MT_LANES_ABOVE(a, b)                                     \
    ((unsigned)MT_BY_WIDTH(_mm512_cmp_ps_mask(a, b, _CMP_GT_OQ), \
                           _mm512_cmp_pd_mask(a, b, _CMP_GT_OQ)))
#else
#define MT_LANES_ABOVE(a, b) \
    MT_BY_WIDTH(mt_mask32_bits(MT_MASK((a) > (b))), mt_mask64_bits(MT_MASK((a) > (b))))
#endif
#define MT_ALL_LANES ((1u << MT_LANES) - 1)

#define MT_TO_BITS(vector) ((MT_VU)MT_F(to_bits)(vector))
#define MT_FROM_BITS(bits) MT_F(from_bits)((MT_VI)(bits))

#define MT_FRACTION_BITS MT_BY_WIDTH(23, 52)
#define MT_EXPONENT_BIAS MT_BY_WIDTH(127, 1023)
#define MT_SIGN_BIT (MT_BY_WIDTH(UINT32_C(1), UINT64_C(1)) << (MT_BITS - 1))

/* From here up every float is whole. */
#define MT_ALL_WHOLE MT_BY_WIDTH(0x1p23f, 0x1p52)

/* Adding this rounds a small number to a whole one, which the sum's low bits then hold. */
#define MT_ROUNDER MT_BY_WIDTH(0x1.8p23f, 0x1.8p52)

/* The high part is short, so that its product with an exponent is exact. */
#define MT_LN2_HIGH MT_BY_WIDTH(0x1.62ep-1, 0x1.62e42ffp-1)
#define MT_LN2_LOW MT_BY_WIDTH(0x1.0bfbe8p-15, -0x1.718432a1b0e26p-35)
#define MT_LN2 0.69314718055994530942
#define MT_LOG2_E 1.44269504088896340736
#define MT_RADIANS_PER_DEGREE 0.01745329251994329577
#define MT_DEGREES_PER_RADIAN 57.2957795130823208768

#endif
