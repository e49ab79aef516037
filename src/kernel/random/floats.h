/* Uniform, exponential and normal numbers, for each MT_BITS. Nothing here may fuse a multiply with
 * an add. */

MT_INLINE MT_VU NAME(load_bits)(const char *from)
{
    return MT_BY_WIDTH(mt_u32_load, mt_u64_load)(from);
}

/* From 1 up to, but not including, 2: by the leading bits. */
MT_INLINE MT_VF NAME(one_to_two)(MT_VU bits)
{
    return MT_FROM_BITS(bits >> (MT_BITS - MT_FRACTION_BITS) | MT_TO_BITS(MT_K(1)));
}

static void NAME(uniform)(void *to, const void *bits, int64_t bytes, const mt_spread *spread)
{
    const MT_VF offset = MT_K(spread->offset), scale = MT_K(spread->scale);
    const MT_VF least = MT_K(spread->least), most = MT_K(spread->most);
    for (int64_t at = 0; at < bytes; at += sizeof(MT_VF)) {
        MT_VF fraction = NAME(one_to_two)(NAME(load_bits)((const char *)bits + at)) - MT_K(1);
        MT_F(store)((char *)to + at, MT_F(max)(MT_F(min)(offset + scale * fraction, most), least));
    }
}

/* The first `count` terms of a power series. */
MT_INLINE MT_VF NAME(series)(MT_VF x, const double *terms, int count)
{
    MT_VF sum = MT_K(terms[count - 1]);
    for (int power = count - 2; power >= 0; power--)
        sum = sum * x + MT_K(terms[power]);
    return sum;
}

/* For a positive normal x = m * 2^e, with m within a factor of the square root of 2 from 1,
 * log(x) = e log(2) + 2 atanh((m - 1) / (m + 1)). */
MT_INLINE MT_VF NAME(minus_two_log)(MT_VF x)
{
    const MT_VU one = MT_TO_BITS(MT_K(1)), root_half = MT_TO_BITS(MT_K(0.70710678118654752440));
    MT_VU biased = (MT_TO_BITS(x) + (one - root_half)) >> MT_FRACTION_BITS;
    MT_VF m = MT_FROM_BITS(MT_TO_BITS(x) - (biased << MT_FRACTION_BITS) + one);
    MT_VF minus_e = MT_K(MT_ALL_WHOLE + MT_EXPONENT_BIAS) -
                    MT_FROM_BITS(biased | MT_TO_BITS(MT_K(MT_ALL_WHOLE)));
    MT_VF s = (MT_K(1) - m) / (MT_K(1) + m);
    MT_VF tail = NAME(series)(s * s, four_atanh_terms, MT_BY_WIDTH(5, 10));
    return minus_e * MT_K(2 * MT_LN2) + s * tail;
}

/* Above 0 and up to 1. A float32 takes 31 bits, so that its tails reach beyond six deviations. */
MT_INLINE MT_VF NAME(above_zero)(MT_VU bits)
{
#if MT_BITS == 32
    return (MT_CONVERT((MT_VI)(bits >> 1), MT_VF) + MT_K(0.5)) * MT_K(0x1p-31);
#else
    return MT_K(2) - NAME(one_to_two)(bits);
#endif
}

static void NAME(exponential)(void *to, const void *bits, int64_t bytes, const mt_spread *spread)
{
    const MT_VF scale = MT_K(spread->scale);
    for (int64_t at = 0; at < bytes; at += sizeof(MT_VF)) {
        MT_VF uniform = NAME(above_zero)(NAME(load_bits)((const char *)bits + at));
        MT_F(store)((char *)to + at, NAME(minus_two_log)(uniform) * MT_K(0.5) * scale);
    }
}

/* Box and Muller's method. The angle lies within an eighth of a turn from 0, and its word's last
 * two bits reflect the point into the other three quarters. */
static void NAME(normal)(void *to, const void *bits, int64_t bytes, const mt_spread *spread)
{
    const MT_VF offset = MT_K(spread->offset), scale = MT_K(spread->scale);
    const int half = MT_NORMAL_GROUP / 2;
    /* Two loops, since in one the long chains of dependent steps would leave the processor idle. */
    for (int64_t group = 0; group < bytes; group += MT_NORMAL_GROUP) {
        for (int64_t at = group; at < group + half; at += sizeof(MT_VF)) {
            MT_VF uniform = NAME(above_zero)(NAME(load_bits)((const char *)bits + at));
            MT_F(store)((char *)to + at, NAME(minus_two_log)(uniform));
        }
    }
    for (int64_t group = 0; group < bytes; group += MT_NORMAL_GROUP) {
        for (int64_t at = group; at < group + half; at += sizeof(MT_VF)) {
            MT_VF radius = MT_F(sqrt)(MT_F(load)((char *)to + at)) * scale;
            MT_VU word = NAME(load_bits)((const char *)bits + at + half);
            MT_VF angle = (NAME(one_to_two)(word) - MT_K(1.5)) * MT_K(1.57079632679489661923);
            MT_VF y = angle * NAME(series)(angle * angle, sine_terms, MT_BY_WIDTH(5, 9));
            MT_VF x = NAME(series)(angle * angle, cosine_terms, MT_BY_WIDTH(5, 9));
            MT_VU x_bits = MT_TO_BITS(x) ^ word << (MT_BITS - 1), y_bits = MT_TO_BITS(y);
            MT_VU swap = (x_bits ^ y_bits) & (0 - (word >> 1 & 1));
            MT_F(store)((char *)to + at, offset + radius * MT_FROM_BITS(x_bits ^ swap));
            MT_F(store)((char *)to + at + half, offset + radius * MT_FROM_BITS(y_bits ^ swap));
        }
    }
}
