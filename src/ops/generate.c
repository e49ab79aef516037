#include "base/unfused.h"

#include "ops/generate.h"
#include "base/checked.h"
#include "ops/pack.h"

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

static mt_status fill_floats(mt_context *context, const mt_view *target, double start, double step)
{
    double block[BLOCK];
    for (int64_t first = 0; first < target->shape[0]; first += BLOCK) {
        int count = (int)mt_min(BLOCK, target->shape[0] - first);
        for (int k = 0; k < count; k++)
            block[k] = start + ((double)first + k) * step;
        block[0] = first == 0 ? start : block[0]; /* even when the step is infinite */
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

static mt_status count_range(mt_context *context, const mt_scalar bounds[3], bool is_inclusive,
                             int64_t *result)
{
    double start = mt_scalar_to_double(bounds[0]);
    double stop = mt_scalar_to_double(bounds[1]);
    double step = mt_scalar_to_double(bounds[2]);
    if (step == 0)
        return mt_fail(context, MT_INVALID, "step must not be 0");
    double count = is_inclusive ? floor((stop - start) / step) + 1 : ceil((stop - start) / step);
    if (!count_exactly(context, bounds, is_inclusive, &count) && start != stop)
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
    MT_TRY(count_range(context, bounds, is_inclusive, &count));
    if (is_integer)
        MT_TRY(plan_integers(context, dtype, bounds, count, &start_bits, &step_bits));
    MT_TRY(mt_view_create(context, result, dtype, (mt_shape){1, &count}));
    return mt_view_keep_if(context, result,
                           is_integer ? fill_integers(context, result, start_bits, step_bits)
                                      : fill_floats(context, result, mt_scalar_to_double(start),
                                                    mt_scalar_to_double(step)));
}

static mt_status fill_between(mt_context *context, const mt_view *target, double start, double stop,
                              bool is_inclusive)
{
    int64_t count = target->shape[0];
    MT_TRY(fill_floats(context, target, start,
                       (stop - start) / (double)mt_max(count - is_inclusive, 1)));
    if (!is_inclusive || count < 2)
        return MT_OK;
    return mt_scalar_store(context, mt_scalar_of_double(stop), target->dtype,
                           target->data + (count - 1) * target->strides[0]);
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
    if (!mt_dtype_is(dtype, MT_KIND_INEXACT))
        return mt_fail(context, MT_INVALID,
                       "dtype must be a float or complex dtype, got %s; convert with astype",
                       mt_dtype_name(dtype));
    if (count < 0)
        return mt_fail(context, MT_INVALID, "num must not be negative, got %" PRId64, count);
    MT_TRY(mt_view_create(context, result, dtype, (mt_shape){1, &count}));
    return mt_view_keep_if(context, result, fill_parts(context, result, start, stop, is_inclusive));
}
