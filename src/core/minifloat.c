#include "core/minifloat.h"

#include <math.h>
#include <string.h>

static unsigned sign_bit_of(mt_dtype dtype)
{
    return 1U << (8 * mt_dtype_size(dtype) - 1);
}

static float decode_magnitude(const mt_float_format *format, unsigned bits)
{
    if (bits >= format->overflow)
        return bits == format->overflow && bits != format->nan ? INFINITY : NAN;
    int fraction_bits = format->precision - 1, exponent = (int)(bits >> fraction_bits);
    unsigned leading_one = 1U << fraction_bits;
    unsigned significand = exponent == 0 ? bits : (bits & (leading_one - 1)) | leading_one;
    return ldexpf((float)significand, (exponent == 0 ? 0 : exponent - 1) + format->least_exponent);
}

float mt_minifloat_decode(mt_dtype dtype, uint16_t bits)
{
    const mt_float_format *format = &mt_float_formats[dtype];
    if (bits == format->nan)
        return NAN;
    float magnitude = decode_magnitude(format, bits & (sign_bit_of(dtype) - 1));
    return bits & sign_bit_of(dtype) ? -magnitude : magnitude;
}

/* `value` is not NaN. A carry out of the fraction lands in the exponent, where it belongs. */
static unsigned encode_magnitude(const mt_float_format *format, double value)
{
    int fraction_bits = format->precision - 1, bias = 1 - fraction_bits - format->least_exponent;
    uint64_t bits = 0;
    memcpy(&bits, &value, sizeof bits);
    int exponent = (int)(bits >> 52 & 0x7FF) - 1023 + bias;
    uint64_t significand = (bits & ((UINT64_C(1) << 52) - 1)) | UINT64_C(1) << 52;
    int dropped = 52 - fraction_bits + (exponent < 1 ? 1 - exponent : 0);
    if (dropped > 53)
        return 0;
    uint64_t to_even = (UINT64_C(1) << (dropped - 1)) - 1 + (significand >> dropped & 1);
    uint64_t rounded = (significand + to_even) >> dropped;
    rounded += (uint64_t)(exponent < 1 ? 0 : exponent - 1) << fraction_bits;
    return rounded < format->overflow ? (unsigned)rounded : format->overflow;
}

uint16_t mt_minifloat_encode(mt_dtype dtype, double value)
{
    const mt_float_format *format = &mt_float_formats[dtype];
    unsigned magnitude = isnan(value) ? format->nan : encode_magnitude(format, value);
    unsigned bits = magnitude | (signbit(value) ? sign_bit_of(dtype) : 0);
    /* A format may spend the bits of -0 on its NaN. */
    return (uint16_t)(magnitude == 0 && bits == format->nan ? 0 : bits);
}
