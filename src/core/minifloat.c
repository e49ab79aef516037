#include "core/minifloat.h"

#include <math.h>
#include <string.h>

typedef struct format {
    int exponent_bits, fraction_bits;
    unsigned highest;  /* the bits of the largest finite value */
    unsigned overflow; /* of infinity, or of NaN where there is no infinity */
    unsigned nan;
} format;

static format format_of(mt_dtype dtype)
{
    switch (dtype) {
    case MT_FLOAT16:
        return (format){5, 10, 0x7BFF, 0x7C00, 0x7E00};
    case MT_BFLOAT16:
        return (format){8, 7, 0x7F7F, 0x7F80, 0x7FC0};
    case MT_FLOAT8_E4M3FN:
        return (format){4, 3, 0x7E, 0x7F, 0x7F};
    default:
        return (format){5, 2, 0x7B, 0x7C, 0x7E};
    }
}

static int bias_of(format type)
{
    return (1 << (type.exponent_bits - 1)) - 1;
}

static unsigned sign_bit_of(format type)
{
    return 1U << (type.exponent_bits + type.fraction_bits);
}

static float decode_magnitude(format type, unsigned bits)
{
    if (bits > type.highest)
        return bits == type.overflow && type.overflow != type.nan ? INFINITY : NAN;
    unsigned leading_one = 1U << type.fraction_bits;
    int exponent = (int)(bits >> type.fraction_bits);
    unsigned significand = exponent == 0 ? bits : (bits & (leading_one - 1)) | leading_one;
    return ldexpf((float)significand,
                  (exponent == 0 ? 1 : exponent) - bias_of(type) - type.fraction_bits);
}

float mt_minifloat_decode(mt_dtype dtype, uint16_t bits)
{
    format type = format_of(dtype);
    float magnitude = decode_magnitude(type, bits & (sign_bit_of(type) - 1));
    return bits & sign_bit_of(type) ? -magnitude : magnitude;
}

/* `value` is not NaN. A carry out of the fraction lands in the exponent, where it belongs. */
static unsigned encode_magnitude(format type, double value)
{
    uint64_t bits = 0;
    memcpy(&bits, &value, sizeof bits);
    int exponent = (int)(bits >> 52 & 0x7FF) - 1023 + bias_of(type);
    uint64_t significand = (bits & ((UINT64_C(1) << 52) - 1)) | UINT64_C(1) << 52;
    int dropped = 52 - type.fraction_bits + (exponent < 1 ? 1 - exponent : 0);
    if (dropped > 53)
        return 0;
    uint64_t to_even = (UINT64_C(1) << (dropped - 1)) - 1 + (significand >> dropped & 1);
    uint64_t rounded = (significand + to_even) >> dropped;
    rounded += (uint64_t)(exponent < 1 ? 0 : exponent - 1) << type.fraction_bits;
    return rounded > type.highest ? type.overflow : (unsigned)rounded;
}

uint16_t mt_minifloat_encode(mt_dtype dtype, double value)
{
    format type = format_of(dtype);
    unsigned sign = signbit(value) ? sign_bit_of(type) : 0;
    return (uint16_t)(sign | (isnan(value) ? type.nan : encode_magnitude(type, value)));
}
