/* Sine and cosine. Arguments too large for the quick reduction go to kernel/circular.h. */

#if MT_BITS == 32 && MT_HAS_FMA

#define MT_CIRCULAR_LIMIT 1e5

/* The sine and cosine of x - n pi/2. */
MT_INLINE void MT_F(circular_pair)(MT_VF x, MT_VF n, MT_VF *sine, MT_VF *cosine)
{
    MT_VF r = MT_FMA(n, MT_K(-0x1.921fb6p+0), x);
    r = MT_FMA(n, MT_K(0x1.ee59dap-50), MT_FMA(n, MT_K(0x1.777a5cp-25), r));
    MT_VF z = r * r;
    *sine = MT_FMA(MT_POLYNOMIAL(sin, z), z * r, r);
    *cosine = MT_FMA(MT_FMA(MT_POLYNOMIAL(cos, z), z, MT_K(-0.5)), z, MT_K(1));
}

#else

#define MT_CIRCULAR_LIMIT MT_BY_WIDTH(6e3, 1e6)

/* pi/2 is taken off in pieces so short that their products with n are exact, and `low` collects
 * what the differences round away. */
MT_INLINE void MT_F(circular_pair)(MT_VF x, MT_VF n, MT_VF *sine, MT_VF *cosine)
{
    MT_VF first = MT_FMA(n, MT_K(-MT_BY_WIDTH(0x1.922p+0, 0x1.921fb544p+0)), x);
    MT_VF piece = n * MT_K(MT_BY_WIDTH(-0x1.2aep-18, 0x1.0b4611a6p-34));
    MT_VF second = first - piece, low = first - second - piece;
    piece = n * MT_K(MT_BY_WIDTH(-0x1.deap-31, 0x1.3198a2ep-69));
    MT_VF r = second - piece;
    low +=
        MT_FMA(n, MT_K(-MT_BY_WIDTH(0x1.184698p-44, 0x1.b839a252049c1p-104)), second - r - piece);

    MT_VF z = r * r, half = MT_K(0.5) * z, rough = MT_K(1) - half;
    *sine = r + MT_FMA(MT_POLYNOMIAL(sin, z), z * r, low * rough);
    *cosine = rough + MT_FMA(MT_POLYNOMIAL(cos, z), z * z, MT_K(1) - rough - half - r * low);
}

#endif

/* sin(x + quarters pi/2) for x from 0 up to the limit. */
MT_INLINE MT_VF MT_F(shifted_sine)(MT_VF x, unsigned quarters)
{
    MT_VF rounded = MT_FMA(x, MT_K(0.63661977236758134308), MT_K(MT_ROUNDER)), sine, cosine;
    MT_F(circular_pair)(x, rounded - MT_K(MT_ROUNDER), &sine, &cosine);
    MT_VU quadrant = MT_TO_BITS(rounded) + quarters;
    MT_VF value = MT_F(select)(-(MT_VI)(quadrant & 1), cosine, sine);
    return MT_FROM_BITS(MT_TO_BITS(value) ^ (quadrant << (MT_BITS - 2) & MT_SIGN_BIT));
}

MT_INLINE MT_VF MT_F(sin)(MT_VF x)
{
    MT_VF size = MT_F(abs)(x), positive = MT_F(shifted_sine)(size, 0);
    MT_VF result = MT_FROM_BITS(MT_TO_BITS(positive) ^ (MT_TO_BITS(x) & MT_SIGN_BIT));
    unsigned large = MT_LANES_ABOVE(size, MT_K(MT_CIRCULAR_LIMIT));
    return MT_UNLIKELY(large) ? MT_F(patch)(result, large, MT_LIBM(mt_sin), x) : result;
}

MT_INLINE MT_VF MT_F(cos)(MT_VF x)
{
    MT_VF size = MT_F(abs)(x), result = MT_F(shifted_sine)(size, 1);
    unsigned large = MT_LANES_ABOVE(size, MT_K(MT_CIRCULAR_LIMIT));
    return MT_UNLIKELY(large) ? MT_F(patch)(result, large, MT_LIBM(mt_cos), x) : result;
}

#undef MT_CIRCULAR_LIMIT
