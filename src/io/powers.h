/* What reading and printing floats share: powers of ten in binary, and the floats' own limits. */
#ifndef MT_IO_POWERS_H
#define MT_IO_POWERS_H

#include "core/dtype.h"

MT_HIDE_BEGIN

typedef struct mt_wide {
    uint64_t high, low;
} mt_wide;

MT_INLINE mt_wide mt_multiply_wide(uint64_t a, uint64_t b)
{
#ifdef __SIZEOF_INT128__
    __extension__ unsigned __int128 product = (unsigned __int128)a * b;
    return (mt_wide){(uint64_t)(product >> 64), (uint64_t)product};
#else
    uint64_t first = (a >> 32) * (uint32_t)b + ((uint64_t)(uint32_t)a * (uint32_t)b >> 32);
    uint64_t second = (b >> 32) * (uint32_t)a + (uint32_t)first;
    return (mt_wide){(a >> 32) * (b >> 32) + (first >> 32) + (second >> 32), a * b};
#endif
}

/* `value` is not 0. */
MT_INLINE int mt_leading_zeros(uint64_t value)
{
#ifdef __GNUC__
    return __builtin_clzll(value);
#else
    int count = 0;
    for (; value >> 63 == 0; value <<= 1)
        count++;
    return count;
#endif
}

#define MT_LEAST_POWER (-343)
#define MT_GREATEST_POWER 324
#define MT_GREATEST_EXACT_POWER 55

/* Indexed by k, the leading 128 bits of 10^k, rounded down. */
const mt_wide *mt_powers_of_ten(void);

/* floor(log2(10^k)). The bias keeps the shifted number positive. */
MT_INLINE int mt_log2_of_power(int k)
{
    return (int)((k * INT64_C(1741647) + (INT64_C(2048) << 19)) >> 19) - 2048;
}

typedef struct mt_float_format {
    int precision;      /* in bits, the hidden one included */
    int least_exponent; /* the smallest subnormal is 2 to this power */
    double largest;
} mt_float_format;

/* Any dtype that is not a real float gives float64's. */
mt_float_format mt_float_format_of(mt_dtype dtype);

MT_HIDE_END

#endif
