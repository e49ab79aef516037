#include "base/unfused.h"

#include "ops/generate.h"
#include "base/checked.h"
#include "ops/walk/pack.h"

#include <float.h>
#include <inttypes.h>
#include <math.h>

#define BLOCK 512

static mt_status store_block(mt_context *context, const mt_view *target, int64_t first,
                             const void *block, mt_dtype dtype)
{
    int64_t count = mt_min(BLOCK, target->shape[0] - first);
    mt_tile tile = {
        target->data + first * target->strides[0], target->dtype, 1, count, 0, target->strides[0]};
    mt_unpack(&tile, block, dtype);
    return mt_poll(context, count);
}

/* Element k is `unit` * (start + k * step), except that the last is `*last` if that is given. An
 * integer dtype takes the floor. */
typedef struct progression {
    double start, step, unit;
    const double *last;
} progression;

static double value_at(const progression *values, const mt_view *target, int64_t k)
{
    double value = values->last && k == target->shape[0] - 1
                       ? *values->last
                       : values->unit * (values->start + (k == 0 ? 0 : (double)k * values->step));
    return mt_dtype_is(target->dtype, MT_KIND_INTEGER) ? floor(value) : value;
}

static mt_status fill_floats(mt_context *context, const mt_view *target, progression values)
{
    int64_t length = target->shape[0];
    double block[BLOCK], start = values.start, step = values.step, unit = values.unit;
    mt_element end;
    for (int k = 0; k < 2 && length > 0; k++)
        MT_TRY(mt_scalar_store(context,
                               mt_scalar_of_double(value_at(&values, target, k * (length - 1))),
                               target->dtype, &end));
    for (int64_t first = 0; first < target->shape[0]; first += BLOCK) {
        int count = (int)mt_min(BLOCK, target->shape[0] - first);
        for (int k = 0; k < count; k++)
            block[k] = start + ((double)first + k) * step;
        block[0] = first == 0 ? start : block[0]; /* even when the step is infinite */
        for (int k = 0; unit != 1 && k < count; k++)
            block[k] *= unit;
        if (values.last && first + count == length)
            block[count - 1] = *values.last;
        for (int k = 0; mt_dtype_is(target->dtype, MT_KIND_INTEGER) && k < count; k++)
            block[k] = floor(block[k]);
        MT_TRY(store_block(context, target, first, block, MT_FLOAT64));
    }
    return MT_OK;
}

static mt_status fill_integers(mt_context *context, const mt_view *target, uint64_t start,
                               uint64_t step)
{
    uint64_t block[BLOCK];
    for (int64_t first = 0; first < target->shape[0]; first += BLOCK) {
        int count = (int)mt_min(BLOCK, target->shape[0] - first);
        for (int k = 0; k < count; k++, start += step)
            block[k] = start;
        MT_TRY(store_block(context, target, first, block, MT_UINT64));
    }
    return MT_OK;
}

static bool is_negative(mt_scalar value)
{
    return mt_scalar_to_double(value) < 0;
}

/* The value modulo 2^64, if it is whole and within 64 bits. */
static bool to_bits(mt_context *context, mt_scalar value, uint64_t *bits)
{
    mt_dtype dtype = is_negative(value) ? MT_INT64 : MT_UINT64;
    return mt_scalar_fits(value, dtype) && mt_scalar_store(context, value, dtype, bits) == MT_OK;
}

static uint64_t magnitude_of(mt_scalar value, uint64_t bits)
{
    return is_negative(value) ? 0 - bits : bits;
}

/* Exactly, since doubles cannot tell large 64-bit bounds apart. False if one is not whole, or if
 * they are 2^64 apart, which no integer dtype spans. */
static bool count_exactly(mt_context *context, const mt_scalar bounds[3], bool is_inclusive,
                          double *count)
{
    uint64_t bits[3];
    for (int k = 0; k < 3; k++)
        if (!to_bits(context, bounds[k], &bits[k]))
            return false;
    int low = is_negative(bounds[2]), high = !low;
    bool crosses_zero = is_negative(bounds[low]) != is_negative(bounds[high]);
    uint64_t distance = bits[high] - bits[low];
    if (crosses_zero ? is_negative(bounds[high]) : bits[high] < bits[low]) {
        *count = 0;
        return true;
    }
    if (crosses_zero && distance <= bits[high])
        return false;
    uint64_t step = magnitude_of(bounds[2], bits[2]), whole_steps = distance / step;
    *count = (double)whole_steps + (is_inclusive || distance % step != 0);
    return true;
}

/* A bound on the error of (stop - start) / step, whose operands are rounded too. */
static double rounding_in_steps(double start, double stop, double step)
{
    return fmin(4 * DBL_EPSILON * fmax(fabs(start / step), fabs(stop / step)), 0.25);
}

/* `reaches_stop` tells whether the last value is `stop`, but for rounding. */
static mt_status count_range(mt_context *context, const mt_scalar bounds[3], bool is_inclusive,
                             int64_t *result, bool *reaches_stop)
{
    double start = mt_scalar_to_double(bounds[0]);
    double stop = mt_scalar_to_double(bounds[1]);
    double step = mt_scalar_to_double(bounds[2]);
    if (step == 0)
        return mt_fail(context, MT_INVALID, "step must not be 0");
    double steps = (stop - start) / step, slack = rounding_in_steps(start, stop, step);
    double count = is_inclusive ? floor(steps + slack) + 1 : ceil(steps);
    *reaches_stop = is_inclusive && count > 1 && fabs(steps - (count - 1)) <= slack;
    bool starts_at_stop = start == stop || (is_inclusive && fabs(steps) < slack);
    if (!count_exactly(context, bounds, is_inclusive, &count) && !starts_at_stop)
        count = (stop > start) == (step > 0) ? (count < 1 ? 1 : count) : count * 0;
    if (!(count < 0x1p62) || !isfinite(start))
        return mt_fail(context, MT_INVALID, "cannot count from %s to %s in steps of %s",
                       mt_scalar_text(bounds[0]).text, mt_scalar_text(bounds[1]).text,
                       mt_scalar_text(bounds[2]).text);
    *result = (int64_t)count;
    return MT_OK;
}

/* Checks that the first and the last value fit `dtype`. */
static mt_status plan_integers(mt_context *context, mt_dtype dtype, const mt_scalar bounds[3],
                               int64_t count, uint64_t *start, uint64_t *step)
{
    mt_element first;
    if (!to_bits(context, bounds[2], step))
        return mt_fail(context, MT_INVALID,
                       "step %s is not a whole number, as %s needs; convert with astype",
                       mt_scalar_text(bounds[2]).text, mt_dtype_name(dtype));
    if (count == 0)
        return MT_OK;
    MT_TRY(mt_scalar_store(context, bounds[0], dtype, &first));
    (void)to_bits(context, bounds[0], start);
    uint64_t room = is_negative(bounds[2]) ? *start - (uint64_t)mt_dtype_lowest(dtype)
                                           : mt_dtype_highest(dtype) - *start;
    if ((uint64_t)count - 1 > room / magnitude_of(bounds[2], *step))
        return mt_fail(
            context, MT_INVALID, "the values from %s to %s do not fit %s; convert with astype",
            mt_scalar_text(bounds[0]).text, mt_scalar_text(bounds[1]).text, mt_dtype_name(dtype));
    return MT_OK;
}

mt_status mt_op_range(mt_context *context, mt_view *result, mt_dtype dtype, mt_scalar start,
                      mt_scalar stop, mt_scalar step, bool is_inclusive)
{
    const mt_scalar bounds[3] = {start, stop, step};
    bool is_integer = mt_dtype_is(dtype, MT_KIND_INTEGER);
    int64_t count = 0;
    uint64_t start_bits = 0;
    uint64_t step_bits = 0;
    if (dtype == MT_BOOL)
        return mt_fail(context, MT_INVALID, "dtype must be a numeric dtype, got bool");
    bool reaches_stop = false;
    MT_TRY(count_range(context, bounds, is_inclusive, &count, &reaches_stop));
    double last = mt_scalar_to_double(stop);
    progression values = {mt_scalar_to_double(start), mt_scalar_to_double(step), 1, NULL};
    /* Whole numbers have not been rounded on the way. */
    if (reaches_stop && (values.start != floor(values.start) || values.step != floor(values.step)))
        values.last = &last;
    if (is_integer)
        MT_TRY(plan_integers(context, dtype, bounds, count, &start_bits, &step_bits));
    MT_TRY(mt_view_create(context, result, dtype, (mt_shape){1, &count}));
    return mt_view_keep_if(context, result,
                           is_integer ? fill_integers(context, result, start_bits, step_bits)
                                      : fill_floats(context, result, values));
}

static mt_status fill_between(mt_context *context, const mt_view *target, double start, double stop,
                              bool is_inclusive)
{
    int64_t count = target->shape[0];
    /* Halving keeps the distance finite. */
    double unit = isinf(stop - start) && isfinite(start) && isfinite(stop) ? 2 : 1;
    double step = (stop / unit - start / unit) / (double)mt_max(count - is_inclusive, 1);
    const double *last = is_inclusive && count > 1 ? &stop : NULL;
    return fill_floats(context, target, (progression){start / unit, step, unit, last});
}

static mt_status fill_parts(mt_context *context, const mt_view *target, mt_scalar start,
                            mt_scalar stop, bool is_inclusive)
{
    mt_view part;
    mt_view_derive(&part, target);
    mt_view_append_axis(&part, target->shape[0], target->strides[0]);
    part.dtype = mt_dtype_real(target->dtype);
    MT_TRY(fill_between(context, &part, mt_scalar_to_double(start), mt_scalar_to_double(stop),
                        is_inclusive));
    if (part.dtype == target->dtype || part.shape[0] == 0)
        return MT_OK;
    part.data += mt_dtype_size(part.dtype);
    return fill_between(context, &part, start.kind == MT_KIND_COMPLEX ? start.im : 0,
                        stop.kind == MT_KIND_COMPLEX ? stop.im : 0, is_inclusive);
}

mt_status mt_op_linspace(mt_context *context, mt_view *result, mt_dtype dtype, mt_scalar start,
                         mt_scalar stop, int64_t count, bool is_inclusive)
{
    bool is_complex = start.kind == MT_KIND_COMPLEX || stop.kind == MT_KIND_COMPLEX;
    if (!mt_dtype_is(dtype, MT_KIND_INEXACT | (is_complex ? 0 : MT_KIND_INTEGER)))
        return mt_fail(context, MT_INVALID,
                       "cannot compute these points in %s; convert with astype",
                       mt_dtype_name(dtype));
    for (int k = 0; k < 2 && mt_dtype_is(dtype, MT_KIND_INTEGER); k++)
        if (!mt_scalar_is_exact_double(k ? stop : start))
            return mt_fail(context, MT_INVALID, "float64 would round %s; use arange or range",
                           mt_scalar_text(k ? stop : start).text);
    if (count < 0)
        return mt_fail(context, MT_INVALID, "num must not be negative, got %" PRId64, count);
    MT_TRY(mt_view_create(context, result, dtype, (mt_shape){1, &count}));
    return mt_view_keep_if(context, result, fill_parts(context, result, start, stop, is_inclusive));
}
