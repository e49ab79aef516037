/* Exact comparisons between int64, uint64 and float64, none of which holds another's values. */

#define MIXED_CHUNK 256
#define ORDER(a, b) ((float)(((a) > (b)) - ((a) < (b))))

MT_INLINE float signed_to_unsigned(int64_t a, uint64_t b)
{
    return a < 0 ? -1 : ORDER((uint64_t)a, b);
}

/* Rounding keeps order, so only a tie after rounding needs a closer look. */
MT_INLINE float signed_to_float(int64_t a, double b)
{
    if ((double)a != b)
        return isnan(b) ? NAN : ORDER((double)a, b);
    return b == 0x1p63 ? -1 : ORDER(a, (int64_t)b);
}

MT_INLINE float unsigned_to_float(uint64_t a, double b)
{
    if ((double)a != b)
        return isnan(b) ? NAN : ORDER((double)a, b);
    return b == 0x1p64 ? -1 : ORDER(a, (uint64_t)b);
}

#define DEFINE_COMPARISON(name, first, second, order)                                            \
    static void name(void *const *operands, int64_t count, const void *parameters)               \
    {                                                                                            \
        const mt_kernel *compare = parameters;                                                   \
        static const float zeros[MIXED_CHUNK] = {0};                                             \
        float orders[MIXED_CHUNK];                                                               \
        const first *as = operands[1];                                                           \
        const second *bs = operands[2];                                                          \
        for (int64_t done = 0; done < count; done += MIXED_CHUNK) {                              \
            int64_t length = SMALLER(MIXED_CHUNK, count - done);                                 \
            for (int64_t i = 0; i < length; i++) {                                               \
                first a = as[done + i];                                                          \
                second b = bs[done + i];                                                         \
                orders[i] = order;                                                               \
            }                                                                                    \
            (*compare)((void *[]){(uint8_t *)operands[0] + done, orders, (void *)zeros}, length, \
                       NULL);                                                                    \
        }                                                                                        \
    }

DEFINE_COMPARISON(signed_with_unsigned, int64_t, uint64_t, signed_to_unsigned(a, b))
DEFINE_COMPARISON(unsigned_with_signed, uint64_t, int64_t, -signed_to_unsigned(b, a))
DEFINE_COMPARISON(signed_with_float, int64_t, double, signed_to_float(a, b))
DEFINE_COMPARISON(float_with_signed, double, int64_t, -signed_to_float(b, a))
DEFINE_COMPARISON(unsigned_with_float, uint64_t, double, unsigned_to_float(a, b))
DEFINE_COMPARISON(float_with_unsigned, double, uint64_t, -unsigned_to_float(b, a))
