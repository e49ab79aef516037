#include "core/scalar.h"
#include "core/minifloat.h"

#include <inttypes.h>
#include <math.h>

#define TWO_TO_THE_63 9223372036854775808.0

static mt_scalar of_natural(uint64_t value)
{
    if (value <= INT64_MAX)
        return mt_scalar_of_integer((int64_t)value);
    return (mt_scalar){.kind = MT_KIND_UNSIGNED, .natural = value};
}

static mt_scalar of_complex(double re, double im)
{
    return (mt_scalar){.kind = MT_KIND_COMPLEX, .re = re, .im = im};
}

/* How each kind of dtype reads the element at `at`. A kind that is missing does not compile. */
#define LOAD_BOOL(dtype, at) \
    ((mt_scalar){.kind = MT_KIND_BOOL, .integer = *(const uint8_t *)(at) != 0})
#define LOAD_SIGNED(dtype, at) mt_scalar_of_integer(*(at))
#define LOAD_UNSIGNED(dtype, at) of_natural(*(at))
#define LOAD_FLOAT8(dtype, at) mt_scalar_of_double(mt_minifloat_decode(dtype, (uint16_t)(at)[0]))
#define LOAD_FLOAT(dtype, at) \
    (sizeof *(at) == 2 ? LOAD_FLOAT8(dtype, at) : mt_scalar_of_double(*(at)))
#define LOAD_COMPLEX(dtype, at) of_complex((at)[0], (at)[1])

MT_HOT mt_scalar mt_scalar_load(mt_dtype dtype, const void *element)
{
    switch (dtype) {
#define DTYPE(dtype, name, kind, type, ...) \
    case dtype:                             \
        return LOAD_##kind(dtype, (const type *)element);
#include "core/dtype_rows.h"
    default: /* not a dtype, so there is nothing to read */
        return mt_scalar_of_double(NAN);
    }
}

static bool is_integer(mt_scalar value)
{
    return (value.kind & (MT_KIND_BOOL | MT_KIND_INTEGER)) != 0;
}

static double imaginary_part(mt_scalar value)
{
    return value.kind == MT_KIND_COMPLEX ? value.im : 0;
}

double mt_scalar_to_double(mt_scalar value)
{
    if (value.kind == MT_KIND_UNSIGNED)
        return (double)value.natural;
    return is_integer(value) ? (double)value.integer : value.re;
}

/* The same value with an integer's kind, if it is whole and within 64 bits. */
static mt_scalar as_integer_if_whole(mt_scalar value)
{
    if (is_integer(value) || imaginary_part(value) != 0)
        return value;
    if (value.re >= TWO_TO_THE_63 && value.re < 2 * TWO_TO_THE_63)
        return of_natural((uint64_t)value.re);
    if (value.re >= -TWO_TO_THE_63 && value.re < TWO_TO_THE_63 &&
        (double)(int64_t)value.re == value.re)
        return mt_scalar_of_integer((int64_t)value.re);
    return value;
}

bool mt_scalar_is_exact_double(mt_scalar value)
{
    if (!is_integer(value))
        return true;
    mt_scalar back = as_integer_if_whole(mt_scalar_of_double(mt_scalar_to_double(value)));
    return is_integer(back) && back.natural == value.natural;
}

static bool is_in_range(mt_scalar whole, mt_dtype dtype)
{
    if (!is_integer(whole))
        return false;
    if (whole.kind == MT_KIND_SIGNED && whole.integer < 0)
        return whole.integer >= mt_dtype_lowest(dtype);
    return whole.natural <= mt_dtype_highest(dtype);
}

/* Whether a finite part would round to an infinity, or to NaN in a dtype that has none. */
MT_INLINE bool overflows(double part, mt_dtype dtype)
{
    if (!(fabs(part) > mt_float_formats[dtype].largest) || isinf(part))
        return false;
    if (dtype == MT_FLOAT32 || dtype == MT_COMPLEX64)
        return isinf((float)part);
    return !isfinite(mt_minifloat_decode(dtype, mt_minifloat_encode(dtype, part)));
}

bool mt_scalar_fits(mt_scalar value, mt_dtype dtype)
{
    if (mt_dtype_is(dtype, MT_KIND_INTEGER))
        return is_in_range(as_integer_if_whole(value), dtype);
    return !overflows(mt_scalar_to_double(value), dtype) &&
           !overflows(imaginary_part(value), dtype);
}

static void store_bits(uint64_t bits, mt_dtype dtype, void *element)
{
    switch (mt_dtype_size(dtype)) {
    case 1:
        *(uint8_t *)element = (uint8_t)bits;
        break;
    case 2:
        *(uint16_t *)element = (uint16_t)bits;
        break;
    case 4:
        *(uint32_t *)element = (uint32_t)bits;
        break;
    default:
        *(uint64_t *)element = bits;
    }
}

void mt_scalar_round(mt_scalar value, mt_dtype dtype, void *element)
{
    double re = mt_scalar_to_double(value), im = imaginary_part(value);
    if (dtype == MT_FLOAT64)
        *(double *)element = re;
    else if (dtype == MT_FLOAT32)
        *(float *)element = (float)re;
    else if (dtype == MT_COMPLEX64)
        *(mt_complex64 *)element = (mt_complex64){(float)re, (float)im};
    else if (dtype == MT_COMPLEX128)
        *(mt_complex128 *)element = (mt_complex128){re, im};
    else if (dtype == MT_BOOL)
        *(uint8_t *)element = re != 0 || im != 0;
    else
        store_bits(mt_minifloat_encode(dtype, re), dtype, element);
}

mt_status mt_scalar_store(mt_context *context, mt_scalar value, mt_dtype dtype, void *element)
{
    if (!mt_dtype_is(dtype, MT_KIND_INTEGER)) {
        if (MT_UNLIKELY(dtype != MT_FLOAT64 && !mt_scalar_fits(value, dtype)))
            return mt_fail(context, MT_INVALID,
                           "%s does not fit %s, which holds numbers up to %s; convert with astype",
                           mt_scalar_text(value).text, mt_dtype_name(dtype),
                           mt_double_text(mt_float_formats[dtype].largest).text);
        mt_scalar_round(value, dtype, element);
        return MT_OK;
    }
    mt_scalar whole = as_integer_if_whole(value);
    if (!is_in_range(whole, dtype))
        return mt_fail(context, MT_INVALID,
                       "%s does not fit %s, which holds whole numbers from %" PRId64 " to %" PRIu64
                       "; convert with astype",
                       mt_scalar_text(value).text, mt_dtype_name(dtype), mt_dtype_lowest(dtype),
                       mt_dtype_highest(dtype));
    store_bits(whole.natural, dtype, element);
    return MT_OK;
}

bool mt_scalar_parse_integer(const char *text, size_t length, mt_scalar *value)
{
    bool is_negative = length > 0 && text[0] == '-';
    size_t at = is_negative || (length > 0 && text[0] == '+');
    uint64_t magnitude = 0;
    if (at == length)
        return false;
    for (; at < length; at++) {
        unsigned digit = (unsigned)(text[at] - '0');
        if (digit > 9 || magnitude > (UINT64_MAX - digit) / 10)
            return false;
        magnitude = magnitude * 10 + digit;
    }
    if (is_negative && magnitude > (uint64_t)INT64_MAX + 1)
        return false;
    *value = is_negative ? mt_scalar_of_integer((int64_t)(0 - magnitude)) : of_natural(magnitude);
    return true;
}

mt_text mt_scalar_text(mt_scalar value)
{
    switch (value.kind) {
    case MT_KIND_BOOL:
        return mt_text_of(value.integer ? "true" : "false");
    case MT_KIND_SIGNED:
        return mt_text_of("%" PRId64, value.integer);
    case MT_KIND_UNSIGNED:
        return mt_text_of("%" PRIu64, value.natural);
    case MT_KIND_COMPLEX:
        return mt_text_of("%s%s%si", mt_double_text(value.re).text,
                          signbit(value.im) && !isnan(value.im) ? "" : "+",
                          mt_double_text(value.im).text);
    default:
        return mt_double_text(value.re);
    }
}
