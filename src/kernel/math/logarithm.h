/* The natural logarithm. */

/* Splits a positive normal x into 2^k (1 + f), with 1 + f within a factor of sqrt 2 of 1, and
 * returns f. */
MT_INLINE MT_VF MT_F(log_reduce)(MT_VF x, MT_VF *k)
{
    MT_VU lowest = MT_TO_BITS(MT_K(0.70710678118654752440));
    MT_VU moved = MT_TO_BITS(x) + (MT_TO_BITS(MT_K(1)) - lowest);
    MT_VU exponent = moved >> MT_FRACTION_BITS | MT_TO_BITS(MT_K(MT_ALL_WHOLE));
    *k = MT_FROM_BITS(exponent) - MT_K(MT_ALL_WHOLE + MT_EXPONENT_BIAS);
    MT_VU fraction = moved & ~MT_TO_BITS(MT_K(-INFINITY));
    return MT_FROM_BITS(fraction + lowest) - MT_K(1);
}

/* k ln 2 + log1p f */
MT_INLINE MT_VF MT_F(log_combine)(MT_VF f, MT_VF k)
{
#if MT_BITS == 32
    return MT_FMA(k, MT_K(MT_LN2), MT_FMA(MT_POLYNOMIAL(log, f), f * f, f));
#else
    /* log1p f = 2 atanh s, where 2 s = f - s f. Only small terms carry the rounding of s. */
    MT_VF s = f / (f + MT_K(2)), z = s * s, half_square = MT_K(0.5) * f * f;
    MT_VF small = MT_FMA(s, MT_FMA(MT_POLYNOMIAL(log, z), z, half_square), k * MT_K(MT_LN2_LOW));
    return MT_FMA(k, MT_K(MT_LN2_HIGH), f - (half_square - small));
#endif
}

MT_INLINE MT_VF MT_F(log)(MT_VF x)
{
    MT_VF smallest = MT_K(MT_BY_WIDTH(FLT_MIN, DBL_MIN)), infinity = MT_K(INFINITY), k;
    if (MT_LIKELY((MT_LANES_ABOVE(x, smallest) & MT_LANES_ABOVE(infinity, x)) == MT_ALL_LANES)) {
        MT_VF f = MT_F(log_reduce)(x, &k);
        return MT_F(log_combine)(f, k);
    }
    MT_VF f = MT_F(log_reduce)(MT_SELECT(x < smallest, x * MT_K(MT_ALL_WHOLE), x), &k);
    MT_VF result = MT_F(log_combine)(f, MT_SELECT(x < smallest, k - MT_K(MT_FRACTION_BITS), k));
    result = MT_SELECT(x < infinity, result, x);
    result = MT_SELECT(x < MT_K(0), MT_K(NAN), result);
    return MT_SELECT(x == MT_K(0), -infinity, result);
}
