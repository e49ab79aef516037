/* exp, and the functions that are built on it. */

/* 2^n for a whole n in the range of normal exponents. */
MT_INLINE MT_VF MT_F(power_of_two)(MT_VF n)
{
    return MT_FROM_BITS(MT_TO_BITS(n + MT_K(MT_ROUNDER + MT_EXPONENT_BIAS)) << MT_FRACTION_BITS);
}

/* x * 2^n for x near 1 and a whole n of up to twice that range. */
MT_INLINE MT_VF MT_F(scale)(MT_VF x, MT_VF n)
{
#ifdef MT_USE_AVX512
    return MT_BY_WIDTH(_mm512_scalef_ps(x, n), _mm512_scalef_pd(x, n));
#else
    if (MT_LIKELY(!MT_LANES_ABOVE(MT_F(abs)(n), MT_K(MT_EXPONENT_BIAS - 1))))
        return x * MT_F(power_of_two)(n);
    MT_VF half = MT_FMA(n, MT_K(0.5), MT_K(MT_ROUNDER)) - MT_K(MT_ROUNDER);
    return x * MT_F(power_of_two)(half) * MT_F(power_of_two)(n - half);
#endif
}

/* Splits x into n ln 2 + r, with n whole and r within ln 2 / 2 of zero, and returns r. */
MT_INLINE MT_VF MT_F(exp_reduce)(MT_VF x, MT_VF *n)
{
    *n = MT_FMA(x, MT_K(MT_LOG2_E), MT_K(MT_ROUNDER)) - MT_K(MT_ROUNDER);
    return MT_FMA(*n, MT_K(-MT_LN2_LOW), MT_FMA(*n, MT_K(-MT_LN2_HIGH), x));
}

MT_INLINE MT_VF MT_F(exp_near_zero)(MT_VF r)
{
#if MT_HAS_FMA
    return MT_FMA(MT_FMA(MT_POLYNOMIAL(exp, r), r, MT_K(1)), r, MT_K(1));
#else
    return MT_POLYNOMIAL(exp, r) * (r * r) + r + MT_K(1);
#endif
}

MT_INLINE MT_VF MT_F(exp)(MT_VF x)
{
    /* Past these the result is zero or infinity. With x second, a NaN gets through. */
    MT_VF limit = MT_K(MT_BY_WIDTH(105, 750)), n;
    MT_VF r = MT_F(exp_reduce)(MT_F(min)(limit, MT_F(max)(-limit, x)), &n);
    return MT_F(scale)(MT_F(exp_near_zero)(r), n);
}

/* exp for x up to 0, giving 0 in place of most subnormal results. The floor makes the power of two
 * exactly zero, so that masked scores take no slow path. */
MT_INLINE MT_VF MT_F(decay)(MT_VF x)
{
    MT_VF n, r = MT_F(exp_reduce)(MT_F(max)(MT_K(MT_BY_WIDTH(-88, -709)), x), &n);
    return MT_F(exp_near_zero)(r) * MT_F(power_of_two)(n);
}

/* tanh |x| = q / (q + 2) with q = expm1 2|x|, which cancels nowhere. */
MT_INLINE MT_VF MT_F(tanh)(MT_VF x)
{
    MT_VF size = MT_F(min)(MT_K(MT_BY_WIDTH(10, 20)), MT_F(abs)(x)), n;
    MT_VF r = MT_F(exp_reduce)(size + size, &n);
    MT_VF small = MT_FMA(MT_POLYNOMIAL(expm1, r), r * r, r);
    MT_VF power = MT_F(power_of_two)(n);
    MT_VF q = MT_FMA(small, power, power - MT_K(1));
    return MT_F(copysign)(q / (q + MT_K(2)), x);
}

MT_INLINE MT_VF MT_F(erf)(MT_VF x)
{
    MT_VF size = MT_F(min)(MT_K(MT_BY_WIDTH(4, 6)), MT_F(abs)(x));
    MT_VF result = MT_FMA(MT_POLYNOMIAL(erf_near, size * size), size, size);
    if (MT_LANES_ABOVE(size, MT_K(1))) {
        MT_VF n, r = MT_F(exp_reduce)(MT_POLYNOMIAL(erf_far, size - MT_K(1)), &n);
        MT_VF far = MT_FMA(MT_F(exp_near_zero)(r), -MT_F(power_of_two)(n), MT_K(1));
        result = MT_SELECT(size > MT_K(1), far, result);
    }
    return MT_F(copysign)(result, x);
}
