/* Checking the parameters of a distribution. */
#include "core/minifloat.h"
#include "ops/random.h"

#include <math.h>

static double rounded(mt_dtype dtype, double value)
{
    if (mt_dtype_size(dtype) == 2)
        return mt_minifloat_decode(dtype, mt_minifloat_encode(dtype, value));
    return dtype == MT_FLOAT32 ? (float)value : value;
}

/* The next value of `dtype` after one that it holds; `direction` is 1 or -1. */
static double neighbour(mt_dtype dtype, double value, int direction)
{
    if (dtype == MT_FLOAT64)
        return nextafter(value, direction * HUGE_VAL);
    if (dtype == MT_FLOAT32)
        return nextafterf((float)value, (float)direction * HUGE_VALF);
    if (value == 0)
        return direction * (double)mt_minifloat_decode(dtype, 1);
    int outwards = value > 0 ? direction : -direction;
    return mt_minifloat_decode(dtype, (uint16_t)(mt_minifloat_encode(dtype, value) + outwards));
}

static mt_status check_float(mt_context *context, mt_dtype dtype, const char *name, double value)
{
    if (!mt_dtype_is(dtype, MT_KIND_FLOAT))
        return mt_fail(context, MT_INVALID,
                       "dtype must be float16, bfloat16, float32 or float64, got %s",
                       mt_dtype_name(dtype));
    if (!isfinite(rounded(dtype, value)))
        return mt_fail(context, MT_INVALID, "%s must be finite in %s, got %s", name,
                       mt_dtype_name(dtype), mt_double_text(value).text);
    return MT_OK;
}

static mt_status check_integer(mt_context *context, mt_dtype dtype)
{
    if (!mt_dtype_is(dtype, MT_KIND_INTEGER))
        return mt_fail(context, MT_INVALID, "dtype must be an integer dtype, got %s",
                       mt_dtype_name(dtype));
    return MT_OK;
}

static mt_status check_not_negative(mt_context *context, const char *name, double value)
{
    if (value < 0)
        return mt_fail(context, MT_INVALID, "%s must not be negative, got %s", name,
                       mt_double_text(value).text);
    return MT_OK;
}

mt_status mt_distribution_uniform(mt_context *context, mt_distribution *result, mt_dtype dtype,
                                  double low, double high)
{
    MT_TRY(check_float(context, dtype, "low", low));
    MT_TRY(check_float(context, dtype, "high", high));
    if (low > high)
        return mt_fail(context, MT_INVALID, "low must not be above high, got %s and %s",
                       mt_double_text(low).text, mt_double_text(high).text);
    MT_TRY(check_float(context, mt_dtype_widened(dtype), "high - low", high - low));

    /* Rounding must not carry a number out of the interval, if the dtype has any inside it. */
    double least = rounded(dtype, low), most = rounded(dtype, high);
    least = least < low ? neighbour(dtype, least, 1) : least;
    most = most >= high ? neighbour(dtype, most, -1) : most;
    if (most < least)
        least = most = rounded(dtype, low);
    *result = (mt_distribution){MT_UNIFORM, dtype, .spread = {low, high - low, least, most}};
    return MT_OK;
}

mt_status mt_distribution_normal(mt_context *context, mt_distribution *result, mt_dtype dtype,
                                 double mean, double deviation)
{
    MT_TRY(check_float(context, dtype, "mean", mean));
    MT_TRY(check_float(context, dtype, "std", deviation));
    MT_TRY(check_not_negative(context, "std", deviation));
    *result = (mt_distribution){MT_NORMAL, dtype, .spread = {.offset = mean, .scale = deviation}};
    return MT_OK;
}

mt_status mt_distribution_exponential(mt_context *context, mt_distribution *result, mt_dtype dtype,
                                      double scale)
{
    MT_TRY(check_float(context, dtype, "scale", scale));
    MT_TRY(check_not_negative(context, "scale", scale));
    *result = (mt_distribution){MT_EXPONENTIAL, dtype, .spread = {.scale = scale}};
    return MT_OK;
}

static mt_status read_bound(mt_context *context, uint64_t *bits, mt_dtype dtype, const char *name,
                            mt_scalar value)
{
    if (value.kind == MT_KIND_BOOL || !mt_scalar_fits(value, dtype))
        return mt_fail(context, MT_INVALID, "%s must be a whole number that fits %s, got %s", name,
                       mt_dtype_name(dtype), mt_scalar_text(value).text);
    return mt_scalar_store(context, value, dtype == MT_UINT64 ? MT_UINT64 : MT_INT64, bits);
}

mt_status mt_distribution_integers(mt_context *context, mt_distribution *result, mt_dtype dtype,
                                   mt_scalar first, mt_scalar last)
{
    MT_TRY(check_integer(context, dtype));
    uint64_t low = 0, high = 0;
    MT_TRY(read_bound(context, &low, dtype, "first", first));
    MT_TRY(read_bound(context, &high, dtype, "last", last));
    uint64_t sign = dtype == MT_UINT64 ? 0 : UINT64_C(1) << 63;
    if ((low ^ sign) > (high ^ sign))
        return mt_fail(context, MT_INVALID, "first must not be above last, got %s and %s",
                       mt_scalar_text(first).text, mt_scalar_text(last).text);
    *result = (mt_distribution){MT_INTEGERS, dtype, .first = low, .span = high - low};
    return MT_OK;
}

mt_status mt_distribution_poisson(mt_context *context, mt_distribution *result, mt_dtype dtype,
                                  double lam)
{
    MT_TRY(check_integer(context, dtype));
    MT_TRY(check_not_negative(context, "lam", lam));
    /* Counts are drawn as int64, and none strays as far as ten deviations. */
    double highest = (double)mt_dtype_highest(dtype == MT_UINT64 ? MT_INT64 : dtype);
    double limit = floor(highest - 10 * sqrt(highest));
    if (!(lam <= limit))
        return mt_fail(context, MT_INVALID, "lam must be at most %s for %s, got %s",
                       mt_double_text(limit).text, mt_dtype_name(dtype), mt_double_text(lam).text);
    *result = (mt_distribution){MT_POISSON, dtype, .lam = lam};
    return MT_OK;
}
