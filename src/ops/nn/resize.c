/* Resampling along one axis, from a table of weights for each output. */
#include "ops/nn/common.h"

#include <math.h>
#include <string.h>

#define PRODUCTS_PER_ITEM (1 << 15)

/* The inputs from `first` up to `end` that make one output, before they are clamped to the axis. */
typedef struct footprint {
    int64_t first, end;
    double centre;
} footprint;

typedef struct plan {
    const mt_resizing *resizing;
    const mt_nn_routines *routines;
    mt_resampling table;
    const void *in;
    char *out;
    mt_dtype dtype;
    int64_t length, inner; /* of the input's axis, and the elements after it */
    double stretch;        /* how much wider the filter is for antialiasing */
    int64_t outputs_per_item, width_per_item, items_down, items_across;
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

static footprint footprint_of(const plan *p, int64_t output)
{
    const mt_resizing *r = p->resizing;
    double k = (double)output, length = (double)p->length, outputs = (double)r->length;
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
    *start = clamp(f.first, p->length - taps);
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

static void resample_items(const void *job, int64_t item, int64_t end, char *scratch)
{
    (void)scratch;
    const plan *p = job;
    int64_t size = mt_dtype_size(p->dtype), outputs = p->resizing->length;
    for (; item < end; item++) {
        int64_t first = item % p->items_down * p->outputs_per_item, rest = item / p->items_down;
        int64_t column = rest % p->items_across * p->width_per_item, outer = rest / p->items_across;
        p->routines->resample(p->out + (outer * outputs * p->inner + column) * size,
                              (const char *)p->in + (outer * p->length * p->inner + column) * size,
                              &p->table, first, mt_min(outputs, first + p->outputs_per_item),
                              mt_min(p->width_per_item, p->inner - column), p->inner);
    }
}

static mt_status resample(mt_context *context, plan *p, int64_t outer)
{
    int64_t outputs = p->resizing->length, taps = p->table.taps;
    MT_TRY(mt_run_items(context, tabulate_items, p, outputs, 32 * taps, taps * 8));
    p->width_per_item = mt_min(p->inner, mt_max(256, PRODUCTS_PER_ITEM / taps));
    p->outputs_per_item =
        mt_min(outputs, mt_divide_up(PRODUCTS_PER_ITEM, p->width_per_item * taps));
    p->items_down = mt_divide_up(outputs, p->outputs_per_item);
    p->items_across = mt_divide_up(p->inner, p->width_per_item);
    return mt_run_items(context, resample_items, p, outer * p->items_down * p->items_across,
                        p->outputs_per_item * p->width_per_item * taps, 0);
}

static int64_t widest_footprint(const plan *p)
{
    int64_t outputs = p->resizing->length;
    if (p->resizing->filter == MT_FILTER_AREA)
        return mt_divide_up(p->length, outputs) + (p->length % outputs != 0);
    return (int64_t)ceil(2 * radius(p));
}

static mt_status resize(mt_context *context, mt_holdings *holdings, const mt_view *result,
                        const mt_view *x, const mt_resizing *resizing)
{
    int64_t size = mt_dtype_size(x->dtype), outputs = resizing->length;
    plan p = {.resizing = resizing,
              .routines = mt_nn_for(x->dtype),
              .out = result->data,
              .dtype = x->dtype,
              .length = x->shape[resizing->axis],
              .inner = result->strides[resizing->axis] / size,
              .stretch = resizing->antialiases && resizing->step > 1 ? resizing->step : 1};
    MT_TRY(mt_hold_contiguous(context, holdings, &p.in, x, x->dtype));
    p.table.taps = mt_min(widest_footprint(&p), p.length);
    int64_t start_bytes = mt_scratch_bytes(outputs, 8);
    char *table =
        mt_allocate(context, start_bytes + mt_scratch_bytes(outputs, p.table.taps * size));
    if (table == NULL)
        return MT_NO_MEMORY;
    p.table.starts = (const int64_t *)table;
    p.table.weights = table + start_bytes;
    mt_status status = resample(context, &p, mt_view_size(result) / outputs / p.inner);
    mt_deallocate(context, table);
    return status;
}

mt_status mt_op_resize(mt_context *context, mt_output *output, const mt_view *x,
                       const mt_resizing *resizing)
{
    const mt_view *result = &output->view;
    mt_view resized;
    mt_view_alias(&resized, x);
    resized.shape[resizing->axis] = resizing->length;
    MT_TRY(mt_output_begin(context, output, x->dtype, x->dtype, mt_shape_of(&resized)));
    mt_holdings holdings = {0};
    mt_status status =
        mt_view_size(result) > 0 ? resize(context, &holdings, result, x, resizing) : MT_OK;
    mt_release_holdings(context, &holdings);
    return mt_output_finish(context, output, status);
}
