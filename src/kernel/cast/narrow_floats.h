/* float32 to and from the narrower floats, without branches so that loops of them vectorise.
 * NaNs keep their sign and leading payload and become quiet, as in the processors' own conversions.
 */
#ifndef MT_KERNEL_CAST_NARROW_FLOATS_H
#define MT_KERNEL_CAST_NARROW_FLOATS_H

#include "kernel/level_begin.h"

typedef struct float_format {
    int exponent_bits, fraction_bits;
    bool has_infinity; /* without it, only the largest code is not a number */
} float_format;

#define FLOAT16 ((float_format){5, 10, true})
#define E4M3FN ((float_format){4, 3, false})
#define E5M2 ((float_format){5, 2, true})

#define FLOAT32_INFINITY 0x7f800000
#define FLOAT32_QUIET 0x00400000

MT_INLINE uint32_t bits_of(float value)
{
    uint32_t bits;
    memcpy(&bits, &value, sizeof bits);
    return bits;
}

MT_INLINE float float_of(uint32_t bits)
{
    float value;
    memcpy(&value, &bits, sizeof value);
    return value;
}

MT_INLINE uint32_t choose(bool condition, uint32_t yes, uint32_t no)
{
    uint32_t mask = 0 - (uint32_t)condition;
    return (yes & mask) | (no & ~mask);
}

/* Drops `count` bits, rounding to nearest with ties to even. */
MT_INLINE uint32_t round_off(uint32_t bits, int count)
{
    return (bits + ((1U << (count - 1)) - 1) + (bits >> count & 1)) >> count;
}

/* What separates the format's exponent field from float32's, in float32's position. */
MT_INLINE int32_t rebias(float_format format)
{
    return (128 - (1 << (format.exponent_bits - 1))) << 23;
}

/* The least code that is not finite. */
MT_INLINE int32_t overflow_code(float_format format)
{
    int32_t all_ones = (1 << (format.exponent_bits + format.fraction_bits)) - 1;
    return format.has_infinity ? all_ones >> format.fraction_bits << format.fraction_bits
                               : all_ones;
}

MT_INLINE uint32_t encode(float value, float_format format)
{
    int width = format.exponent_bits + format.fraction_bits, dropped = 23 - format.fraction_bits;
    int32_t magnitude = (int32_t)(bits_of(value) & INT32_MAX);
    int32_t least_normal = rebias(format) + (1 << 23);

    /* Adding a float whose last place is the least subnormal makes the processor do the rounding.
     */
    uint32_t anchor = (uint32_t)(least_normal + (dropped << 23));
    uint32_t subnormal = bits_of(fabsf(value) + float_of(anchor)) - anchor;
    int32_t normal = (int32_t)round_off((uint32_t)(magnitude - rebias(format)), dropped);
    normal = normal < overflow_code(format) ? normal : overflow_code(format);

    uint32_t code = choose(magnitude < least_normal, subnormal, (uint32_t)normal);
    uint32_t payload = (uint32_t)((magnitude | FLOAT32_QUIET) & 0x7fffff) >> dropped;
    return code | choose(magnitude > FLOAT32_INFINITY, payload, 0) | bits_of(value) >> 31 << width;
}

MT_INLINE float decode(uint32_t code, float_format format)
{
    int width = format.exponent_bits + format.fraction_bits, dropped = 23 - format.fraction_bits;
    int32_t magnitude = (int32_t)code & ((1 << width) - 1);
    float least = float_of((uint32_t)(rebias(format) + (1 - format.fraction_bits) * (1 << 23)));

    uint32_t bits = (uint32_t)((magnitude << dropped) + rebias(format));
    bits = choose(magnitude < 1 << format.fraction_bits, bits_of((float)magnitude * least), bits);
    bits |= choose(magnitude >= overflow_code(format), FLOAT32_INFINITY, 0);
    bits |= choose(magnitude > overflow_code(format), FLOAT32_QUIET, 0);
    return float_of(bits | code >> width << 31);
}

MT_INLINE uint32_t encode_bfloat16(float value)
{
    uint32_t bits = bits_of(value);
    return choose(isnan(value), (bits | FLOAT32_QUIET) >> 16, round_off(bits, 16));
}

/* The neighbour whose last bit is set, unless float32 holds `value` exactly. */
MT_INLINE float float32_to_odd(double value)
{
    float nearest = (float)value;
    uint32_t truncated = bits_of(nearest) - (fabs((double)nearest) > fabs(value));
    return float_of(truncated | ((double)nearest != value));
}

/* Folds the 11 bits that float64 has no room for into the next one. */
MT_INLINE uint64_t sticky_bits(uint64_t bits)
{
    return (bits | ((bits & 0x7ff) + 0x7ff)) & ~UINT64_C(0x7ff);
}

#endif
