/* pow for float32, as 2 to the b log2 a. In float64 that needs no care over rounding, and few terms
 * of either series. The result is within 0.51 ULP, or 1 if it is subnormal. */

#if MT_HAS_VECTORS
typedef double widened __attribute__((vector_size(2 * MT_VECTOR_BYTES)));
#else
typedef double widened;
#endif

/* For a positive normal `a` and a finite `b`. */
MT_INLINE mt_vf32 positive_power(mt_vf32 a, mt_vf32 b)
{
    const double rounder = 0x1.8p52;
    mt_vf32 exponent, fraction = mt_f32_log_reduce(a, &exponent);
    /* ln (1 + f) = 2 atanh s */
    widened f = MT_CONVERT(fraction, widened), s = f / (f + 2), z = s * s, zz = z * z;
    widened atanh = 1 + z * (1. / 3) + zz * (1. / 5 + z * (1. / 7)) +
                    zz * zz * (1. / 9 + z * (1. / 11) + zz * (1. / 13));
    widened t =
        MT_CONVERT(b, widened) * (MT_CONVERT(exponent, widened) + s * (2 * MT_LOG2_E) * atanh);
    widened whole = t + rounder - rounder, r = (t - whole) * MT_LN2, rr = r * r;
    widened exp =
        1 + r + rr * (1. / 2 + r * (1. / 6)) +
        rr * rr *
            (1. / 24 + r * (1. / 120) + rr * (1. / 720 + r * (1. / 5040) + rr * (1. / 40320)));
    /* Past these the result is zero or infinity, and `exp` may be anything. */
    mt_vf32 limit = mt_f32_splat(200), n = MT_CONVERT(whole, mt_vf32);
    mt_vi32 is_in_range = MT_MASK32(mt_f32_abs(n) < limit);
    return mt_f32_scale(mt_f32_select(is_in_range, MT_CONVERT(exp, mt_vf32), mt_f32_splat(1)),
                        mt_f32_min(limit, mt_f32_max(-limit, n)));
}

/* Sets the lanes of `is_done` that it computes: those of a normal `a`, and a finite `b` that is
 * whole if `a` is negative. */
MT_INLINE mt_vf32 normal_power(mt_vf32 a, mt_vf32 b, mt_vi32 *is_done)
{
    const mt_vf32 zero = mt_f32_splat(0), infinity = mt_f32_splat(INFINITY);
    mt_vf32 size = mt_f32_abs(a), half = b * 0.5F, result = positive_power(size, b);
    mt_vi32 is_negative = MT_MASK32(a < zero);
    *is_done = MT_MASK32(size >= mt_f32_splat(FLT_MIN)) & MT_MASK32(size < infinity) &
               MT_MASK32(mt_f32_abs(b) < infinity);
    if (!mt_mask32_bits(is_negative))
        return result;
    *is_done &= ~is_negative | MT_MASK32(mt_f32_floor(b) == b);
    return mt_f32_select(is_negative & MT_MASK32(mt_f32_floor(half) != half), -result, result);
}
