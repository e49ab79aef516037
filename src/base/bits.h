/* What processors do in one instruction and C11 cannot say. */
#ifndef MT_BASE_BITS_H
#define MT_BASE_BITS_H

#include "base/compiler.h"

#include <stdint.h>

/* `value` is not 0, here and below. */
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

MT_INLINE int mt_lowest_bit(uint64_t value)
{
#ifdef __GNUC__
    return __builtin_ctzll(value);
#else
    return 63 - mt_leading_zeros(value & (0 - value));
#endif
}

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

#endif
