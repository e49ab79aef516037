/* Signs, roots and rounding, and the pieces that the approximations share. */

MT_INLINE MT_VF MT_F(abs)(MT_VF x)
{
    return MT_FROM_BITS(MT_TO_BITS(x) & ~MT_SIGN_BIT);
}

MT_INLINE MT_VF MT_F(copysign)(MT_VF magnitude, MT_VF sign)
{
    return MT_FROM_BITS((MT_TO_BITS(magnitude) & ~MT_SIGN_BIT) | (MT_TO_BITS(sign) & MT_SIGN_BIT));
}

/* Replaces the chosen lanes of `result` by `function` of those of `x`. */
MT_INLINE MT_VF MT_F(patch)(MT_VF result, unsigned lanes, MT_REAL (*function)(MT_REAL), MT_VF x)
{
    MT_REAL from[MT_LANES], to[MT_LANES];
    MT_F(store)(from, x);
    MT_F(store)(to, result);
    for (int lane = 0; lanes != 0; lane++, lanes >>= 1)
        if (lanes & 1)
            to[lane] = function(from[lane]);
    return MT_F(load)(to);
}

MT_INLINE MT_VF MT_F(sqrt)(MT_VF x)
{
#if defined(MT_X86)
    return MT_BY_WIDTH(MT_X86(sqrt_ps), MT_X86(sqrt_pd))(x);
#elif defined(MT_USE_NEON)
    return MT_BY_WIDTH(vsqrtq_f32(x), vsqrtq_f64(x));
#else
    return MT_F(patch)(x, MT_ALL_LANES, MT_LIBM(sqrt), x);
#endif
}

#if defined(MT_USE_AVX512)
#define MT_ROUND(x, mode, neon) \
    MT_BY_WIDTH(_mm512_roundscale_ps(x, mode), _mm512_roundscale_pd(x, mode))
#elif defined(MT_USE_AVX2)
#define MT_ROUND(x, mode, neon) MT_BY_WIDTH(_mm256_round_ps(x, mode), _mm256_round_pd(x, mode))
#elif defined(MT_USE_NEON)
#define MT_ROUND(x, mode, neon) MT_BY_WIDTH(neon##_f32(x), neon##_f64(x))
#endif

/* Ties go to the even neighbour. */
MT_INLINE MT_VF MT_F(rint)(MT_VF x)
{
#ifdef MT_ROUND
    return MT_ROUND(x, _MM_FROUND_TO_NEAREST_INT, vrndnq);
#else
    MT_VF size = MT_F(abs)(x);
    MT_VF whole = size + MT_K(MT_ALL_WHOLE) - MT_K(MT_ALL_WHOLE);
    return MT_SELECT(size < MT_K(MT_ALL_WHOLE), MT_F(copysign)(whole, x), x);
#endif
}

MT_INLINE MT_VF MT_F(floor)(MT_VF x)
{
#ifdef MT_ROUND
    return MT_ROUND(x, _MM_FROUND_TO_NEG_INF, vrndmq);
#else
    MT_VF nearest = MT_F(rint)(x);
    return MT_SELECT(nearest > x, nearest - MT_K(1), nearest);
#endif
}

MT_INLINE MT_VF MT_F(ceil)(MT_VF x)
{
#ifdef MT_ROUND
    return MT_ROUND(x, _MM_FROUND_TO_POS_INF, vrndpq);
#else
    return -MT_F(floor)(-x);
#endif
}

MT_INLINE MT_VF MT_F(trunc)(MT_VF x)
{
#ifdef MT_ROUND
    return MT_ROUND(x, _MM_FROUND_TO_ZERO, vrndq);
#else
    return MT_F(copysign)(MT_F(floor)(MT_F(abs)(x)), x);
#endif
}

#undef MT_ROUND

MT_INLINE MT_VF MT_F(polynomial)(MT_VF x, const MT_REAL *terms, int count)
{
    MT_VF sum = MT_K(terms[count - 1]);
#if defined(__GNUC__) && !defined(__clang__)
#pragma GCC unroll 32
#endif
    for (int power = count - 2; power >= 0; power--)
        sum = MT_FMA(sum, x, MT_K(terms[power]));
    return sum;
}
