#include "ops/statistics.h"

#include "base/checked.h"
#include "core/scalar.h"
#include "kernel/convolve.h"
#include "ops/walk/pack.h"
#include "ops/reduce/reduce.h"
#include "ops/sort/search.h"

#include <math.h>
#include <string.h>

enum {
    STRETCH = 1024,
    CONVOLVED = 256 /* results that are worked on together */
};

static mt_tile stretch_of(const mt_view *line, int64_t first)
{
    mt_tile all = {line->data, line->dtype, 1, line->shape[0], 0, line->strides[0]};
    return mt_tile_part(&all, 0, first, 1, STRETCH);
}

static mt_status refuse_index(mt_context *context, mt_scalar value, int base)
{
    bool is_zero = mt_scalar_to_double(value) == 0;
    return mt_fail(context, MT_INVALID, "x must hold whole numbers from %d up, got %s%s", base,
                   mt_scalar_text(value).text, is_zero ? "; to count zeros pass {base = 0}" : "");
}

/* The length that the greatest index needs. */
static mt_status count_bins(mt_context *context, int64_t *bins, const mt_view *indices, int base)
{
    *bins = 0;
    if (indices->shape[0] == 0)
        return MT_OK;
    mt_reducer_choice max;
    mt_element element;
    MT_TRY(mt_choose_reducer(context, &max, MT_MAX, indices->dtype, MT_NO_DTYPE, MT_NO_DTYPE));
    MT_TRY(mt_op_reduce_all(context, &element, indices, &max));
    mt_scalar greatest = mt_scalar_load(indices->dtype, &element);
    double value = mt_scalar_to_double(greatest);
    if (!(value >= base))
        return refuse_index(context, greatest, base);
    if (value > 0x1p53)
        return mt_fail(context, MT_INVALID, "x holds %s, which needs too many bins",
                       mt_scalar_text(greatest).text);
    *bins = (int64_t)value + 1 - base;
    return MT_OK;
}

/* Reads a stretch of indices, with -1 for any that is not a whole number. */
static void read_indices(int64_t *indices, const mt_tile *part)
{
    double values[STRETCH];
    mt_pack(indices, MT_INT64, part);
    if (!mt_dtype_is(part->dtype, MT_KIND_FLOAT))
        return;
    mt_pack(values, MT_FLOAT64, part);
    for (int64_t i = 0; i < part->columns; i++)
        indices[i] = values[i] == (double)indices[i] ? indices[i] : -1;
}

static mt_status tally(mt_context *context, const mt_view *result, const mt_view *source,
                       const mt_view *weights, int base)
{
    int64_t indices[STRETCH], *counts = (int64_t *)result->data;
    double amounts[STRETCH], *totals = (double *)result->data;
    const uint64_t bins = (uint64_t)result->shape[0];
    for (int64_t done = 0; done < source->shape[0]; done += STRETCH) {
        mt_tile part = stretch_of(source, done);
        read_indices(indices, &part);
        if (weights) {
            mt_tile beside = stretch_of(weights, done);
            mt_pack(amounts, MT_FLOAT64, &beside);
        }
        for (int64_t i = 0, count = part.columns; i < count; i++) {
            uint64_t bin = (uint64_t)indices[i] - (uint64_t)base;
            if (MT_UNLIKELY(bin >= bins))
                return refuse_index(
                    context, mt_scalar_load(part.dtype, part.data + i * part.column_stride), base);
            if (weights)
                totals[bin] += amounts[i];
            else
                counts[bin]++;
        }
        MT_TRY(mt_poll(context, STRETCH));
    }
    return MT_OK;
}

mt_status mt_op_bincount(mt_context *context, mt_view *result, const mt_view *indices,
                         const mt_view *weights, int64_t least_length, int base)
{
    if (indices->ndim != 1)
        return mt_fail(context, MT_INVALID, "x must have one axis, got shape %s",
                       MT_SHAPE_TEXT(indices));
    if (weights && (!mt_shape_equal(mt_shape_of(weights), mt_shape_of(indices)) ||
                    mt_dtype_is(weights->dtype, MT_KIND_COMPLEX)))
        return mt_fail(
            context, MT_INVALID, "weights must be real and of shape %s, got %s of shape %s",
            MT_SHAPE_TEXT(indices), mt_dtype_name(weights->dtype), MT_SHAPE_TEXT(weights));
    if (least_length < 0)
        return mt_fail(context, MT_INVALID, "minlength must not be negative, got %lld",
                       (long long)least_length);
    int64_t bins = 0;
    MT_TRY(count_bins(context, &bins, indices, base));
    bins = mt_max(bins, least_length);
    MT_TRY(mt_view_create_zeroed(context, result, weights ? MT_FLOAT64 : MT_INT64,
                                 (mt_shape){1, &bins}));
    return mt_view_keep_if(context, result, tally(context, result, indices, weights, base));
}

/* The value at `x` between two points. An infinite end spoils the formula from that end only. */
static double between(const double *xs, const double *ys, double x)
{
    double slope = (ys[1] - ys[0]) / (xs[1] - xs[0]), y = slope * (x - xs[0]) + ys[0];
    if (MT_LIKELY(!isnan(y)))
        return y;
    if (x == xs[0] || ys[0] == ys[1])
        return ys[0];
    return slope * (x - xs[1]) + ys[1];
}

mt_status mt_op_interpolate_line(mt_context *context, mt_view *result, const mt_view *x,
                                 const mt_view *xs, const mt_view *ys, double left, double right)
{
    mt_search search = {.sorted = xs, .after_equals = true};
    MT_TRY(mt_op_searchsorted(context, result, x, &search));
    /* Each value takes the place of the number of points at or before it. */
    result->dtype = MT_FLOAT64;
    const double *at = (const double *)x->data, *across = (const double *)xs->data;
    const double *up = (const double *)ys->data;
    int64_t points = xs->shape[0], size = mt_view_size(x), before = 0;
    for (int64_t i = 0; i < size; i++) {
        memcpy(&before, result->data + i * 8, sizeof before);
        double y = left;
        if (before == points)
            y = isnan(at[i]) ? NAN : at[i] == across[points - 1] ? up[points - 1] : right;
        else if (before > 0)
            y = between(across + before - 1, up + before - 1, at[i]);
        memcpy(result->data + i * 8, &y, sizeof y);
        if (i % STRETCH == 0)
            MT_TRY(mt_view_keep_if(context, result, mt_poll(context, STRETCH)));
    }
    return MT_OK;
}

typedef struct convolution {
    mt_convolver run;
    const char *signal, *taps;
    int64_t length, tap_count, item_size;
    bool would_drift; /* float32 with many taps, whose sums then move into doubles now and again */
} convolution;

/* Adds the float32 `sums` to `totals`, and zeroes them. */
static void carry(double *totals, float *sums, int64_t count)
{
    for (int64_t i = 0; i < count; i++)
        totals[i] += sums[i], sums[i] = 0;
}

/* Adds the taps from `low` up to `high` into elements `first` up to `end`, which start at `out`. */
static void add_taps(const convolution *job, char *out, int64_t first, int64_t end, int64_t low,
                     int64_t high)
{
    job->run(out, end - first, job->signal + (first - low) * job->item_size,
             job->taps + low * job->item_size, high - low);
}

/* Tap j reaches the elements from j up to j + length. Those that reach all of a stretch go
 * together, and the others one by one: padding with zeros would turn an infinity into NaN. */
static mt_status convolve_stretch(mt_context *context, const convolution *job, char *out,
                                  int64_t first, int64_t end)
{
    double totals[CONVOLVED];
    int64_t last_tap = mt_min(job->tap_count, end) - 1, pending = 0;
    if (job->would_drift)
        memset(totals, 0, sizeof totals);
    for (int64_t tap = mt_max(0, first - job->length + 1), next = 0; tap <= last_tap; tap = next) {
        int64_t from = mt_max(first, tap), to = mt_min(end, tap + job->length);
        bool reaches_all = from == first && to == end;
        next = reaches_all ? mt_min(mt_min(first, last_tap) + 1, tap + STRETCH) : tap + 1;
        add_taps(job, out + (from - first) * job->item_size, from, to, tap, next);
        if (job->would_drift && (pending += next - tap) >= STRETCH / 4) {
            carry(totals, (float *)out, end - first);
            pending = 0;
        }
        MT_TRY(mt_poll(context, (to - from) * (next - tap)));
    }
    for (int64_t i = 0; job->would_drift && i < end - first; i++)
        ((float *)out)[i] = (float)(totals[i] + ((float *)out)[i]);
    return MT_OK;
}

mt_status mt_op_convolve(mt_context *context, mt_view *result, const mt_view *signal,
                         const mt_view *taps, int64_t first, int64_t count)
{
    const mt_convolve_kernels *kernels = mt_convolve();
    convolution job = {kernels->int64,
                       signal->data,
                       taps->data,
                       signal->shape[0],
                       taps->shape[0],
                       mt_dtype_size(signal->dtype),
                       signal->dtype == MT_FLOAT32 && taps->shape[0] > STRETCH};
    if (signal->dtype != MT_INT64)
        job.run = signal->dtype == MT_FLOAT32 ? kernels->float32 : kernels->float64;
    MT_TRY(mt_view_create(context, result, signal->dtype, (mt_shape){1, &count}));
    mt_status status = MT_OK;
    for (int64_t done = 0; done < count && status == MT_OK; done += CONVOLVED) {
        int64_t width = mt_min(CONVOLVED, count - done);
        char *out = result->data + done * job.item_size;
        memset(out, 0, (size_t)(width * job.item_size));
        status = convolve_stretch(context, &job, out, first + done, first + done + width);
    }
    return mt_view_keep_if(context, result, status);
}
