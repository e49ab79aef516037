#include "ops/nn/filters.h"

#include <math.h>
#include <string.h>

/* With more bits of fraction than this, a weighted sum of bytes could overflow 32. */
#define LARGEST_SHIFT 22

/* The inputs from `first` up to `end` that make one output, before they are clamped to the axis. */
typedef struct footprint {
    int64_t first, end;
    double centre;
} footprint;

typedef struct plan {
    const mt_resizing *resizing;
    mt_resampling table;
    mt_dtype dtype; /* of the weights */
    int64_t length; /* of the input */
    double stretch; /* how much wider the filter is for antialiasing */
} plan;

static double radius(const plan *p)
{
    return (p->resizing->filter == MT_FILTER_CUBIC ? 2 : 1) * p->stretch;
}

/* Keys's cubic convolution, whose free parameter PyTorch sets as Pillow does when antialiasing. */
static double cubic(double x, double a)
{
    return x < 1   ? ((a + 2) * x - (a + 3)) * x * x + 1
           : x < 2 ? a * (((x - 5) * x + 8) * x - 4)
                   : 0;
}

static double weight_at(const plan *p, double distance)
{
    double x = fabs(distance) / p->stretch;
    if (p->resizing->filter == MT_FILTER_CUBIC)
        return cubic(x, p->resizing->antialiases ? -0.5 : -0.75);
    return p->resizing->filter == MT_FILTER_AREA ? 1 : x < 1 ? 1 - x : 0;
}

/* As take_nearest in lua/moontensor/functions/nn/resizing.lua, which has the other dtypes. */
static footprint nearest(const plan *p, int64_t output)
{
    const mt_resizing *r = p->resizing;
    double k = (double)output + (r->filter == MT_FILTER_NEAREST_CENTRE ? 0.5 : 0);
    float rounded = (float)k * (float)r->step;
    int64_t input = (int64_t)(mt_max(p->length, r->length) < 1 << 22 ? rounded : k * r->step);
    return (footprint){input, input + 1, (double)input};
}

static footprint footprint_of(const plan *p, int64_t output)
{
    const mt_resizing *r = p->resizing;
    double k = (double)output, length = (double)p->length, outputs = (double)r->length;
    if (r->filter >= MT_FILTER_NEAREST)
        return nearest(p, output);
    if (r->filter == MT_FILTER_AREA)
        return (footprint){(int64_t)floor(k * length / outputs),
                           (int64_t)ceil((k + 1) * length / outputs), 0};
    double centre = r->aligns_corners && !r->antialiases ? k * r->step : (k + 0.5) * r->step - 0.5;
    footprint f = {(int64_t)floor(centre - radius(p)) + 1, (int64_t)floor(centre + radius(p)) + 1,
                   centre};
    /* Antialiasing leaves out what is past an edge; the plain filters repeat the edge. */
    if (r->antialiases) {
        f.first = mt_max(f.first, 0);
        f.end = mt_min(f.end, p->length);
    }
    return f;
}

static int64_t clamp(int64_t value, int64_t highest)
{
    return mt_max(0, mt_min(value, highest));
}

/* `sums` has room for a row of weights. */
static void tabulate(const plan *p, int64_t output, int64_t *start, char *weights, double *sums)
{
    int64_t taps = p->table.taps;
    footprint f = footprint_of(p, output);
    double total = 0;
    *start = clamp(f.first, p->length - (p->table.counts ? 1 : taps));
    if (p->table.counts)
        ((int64_t *)p->table.counts)[output] = clamp(f.end - *start - 1, taps - 1) + 1;
    memset(sums, 0, (size_t)taps * sizeof *sums);
    for (int64_t input = f.first; input < f.end; input++) {
        double weight = weight_at(p, (double)input - f.centre);
        sums[clamp(input - *start, taps - 1)] += weight;
        total += weight;
    }
    for (int64_t tap = 0; tap < taps; tap++) {
        double weight = total != 0 ? sums[tap] / total : 0;
        if (p->dtype == MT_FLOAT32)
            ((float *)weights)[tap] = (float)weight;
        else
            ((double *)weights)[tap] = weight;
    }
}

static void tabulate_items(const void *job, int64_t first, int64_t end, char *scratch)
{
    const plan *p = job;
    for (int64_t k = first; k < end; k++)
        tabulate(p, k, (int64_t *)p->table.starts + k,
                 (char *)p->table.weights + k * p->table.taps * mt_dtype_size(p->dtype),
                 (double *)scratch);
}

static int64_t widest_footprint(const plan *p)
{
    int64_t outputs = p->resizing->length;
    if (p->resizing->filter == MT_FILTER_AREA)
        return mt_divide_up(p->length, outputs) + (p->length % outputs != 0);
    return p->resizing->filter >= MT_FILTER_NEAREST ? 1 : (int64_t)ceil(2 * radius(p));
}

/* Rounding the running total, and not each weight, keeps the sum at exactly 1. */
static void round_weights(int16_t *rounded, const float *weights, int64_t taps, int shift)
{
    double total = 0, unit = (double)(1 << shift);
    int64_t done = 0;
    for (int64_t tap = 0; tap < taps; tap++) {
        total += weights[tap];
        int64_t due = tap < taps - 1 ? (int64_t)floor(total * unit + 0.5) : 1 << shift;
        rounded[tap] = (int16_t)(due - done);
        done = due;
    }
}

/* Replaces the float32 weights by fixed-point ones in `rounded`. */
static mt_status fix_point(mt_context *context, mt_resampling *table, int64_t outputs,
                           int16_t *rounded)
{
    const float *weights = table->weights;
    int64_t taps = table->taps, padded = mt_divide_up(taps, 4) * 4;
    float largest = 0;
    for (int64_t k = 0; k < outputs * taps; k++)
        largest = fabsf(weights[k]) > largest ? fabsf(weights[k]) : largest;
    table->shift = LARGEST_SHIFT;
    while (table->shift > 1 && largest * (float)(1 << table->shift) > INT16_MAX - 8)
        table->shift--;
    table->weights = rounded;
    table->taps = padded;
    for (int64_t k = 0; k < outputs; k++, rounded += padded) {
        memset(rounded + padded - 4, 0, 4 * sizeof *rounded);
        round_weights(rounded, weights + k * taps, taps, table->shift);
        MT_TRY(mt_poll(context, 8 * taps));
    }
    return MT_OK;
}

mt_status mt_filter_tabulate(mt_context *context, mt_resampling *table, int64_t *taps,
                             const mt_resizing *resizing, int64_t length, mt_dtype dtype)
{
    bool is_fixed = dtype == MT_UINT8;
    plan p = {.resizing = resizing,
              .dtype = is_fixed ? MT_FLOAT32 : dtype,
              .length = length,
              .stretch = resizing->antialiases && resizing->step > 1 ? resizing->step : 1};
    *taps = p.table.taps = mt_min(widest_footprint(&p), length);
    int64_t outputs = resizing->length, column = mt_scratch_bytes(outputs, 8);
    int64_t weights =
        mt_scratch_bytes(outputs, mt_saturating_multiply(*taps, mt_dtype_size(p.dtype)));
    int64_t rest = is_fixed ? weights / 2 + column : column;
    char *memory = mt_allocate(context, column + weights + rest);
    table->starts = p.table.starts = (const int64_t *)memory;
    if (memory == NULL)
        return MT_NO_MEMORY;
    char *last = memory + column + weights;
    p.table.weights = memory + column;
    /* These footprints vary in width, and a weight of 0 would still spread a NaN. */
    if (!is_fixed && (resizing->antialiases || resizing->filter == MT_FILTER_AREA))
        p.table.counts = (const int64_t *)last;
    *table = p.table;
    MT_TRY(mt_run_items(context, tabulate_items, &p, outputs, mt_saturating_multiply(*taps, 32),
                        mt_scratch_bytes(*taps, 8)));
    return is_fixed ? fix_point(context, table, outputs, (int16_t *)last) : MT_OK;
}
