/* Resampling floats along one axis, from a table of weights for each output. */
#include "ops/nn/filters.h"
#include "ops/nn/gradients.h"

#include "ops/copy/copy.h"

#define PRODUCTS_PER_ITEM (1 << 15)

typedef struct plan {
    const mt_resizing *resizing;
    const mt_nn_routines *routines;
    mt_resampling table;
    const void *in;
    char *out;
    mt_dtype dtype;
    int64_t length, inner; /* of the input's axis, and the elements after it */
    int64_t outputs_per_item, width_per_item, items_down, items_across;
} plan;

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
    p->width_per_item = mt_min(p->inner, mt_max(256, PRODUCTS_PER_ITEM / taps));
    p->outputs_per_item =
        mt_min(outputs, mt_divide_up(PRODUCTS_PER_ITEM, p->width_per_item * taps));
    p->items_down = mt_divide_up(outputs, p->outputs_per_item);
    p->items_across = mt_divide_up(p->inner, p->width_per_item);
    return mt_run_items(context, resample_items, p, outer * p->items_down * p->items_across,
                        p->outputs_per_item * p->width_per_item * taps, 0);
}

static mt_status resize(mt_context *context, mt_holdings *holdings, const mt_view *result,
                        const mt_view *x, const mt_resizing *resizing)
{
    int64_t size = mt_dtype_size(result->dtype), outputs = resizing->length;
    plan p = {.resizing = resizing,
              .routines = mt_nn_for(result->dtype),
              .out = result->data,
              .dtype = result->dtype,
              .length = x->shape[resizing->axis],
              .inner = result->strides[resizing->axis] / size};
    MT_TRY(mt_hold_contiguous(context, holdings, &p.in, x, p.dtype));
    int64_t taps;
    mt_status status = mt_filter_tabulate(context, &p.table, &taps, resizing, p.length, p.dtype);
    if (status == MT_OK)
        status = resample(context, &p, mt_view_size(result) / outputs / p.inner);
    mt_filter_free(context, &p.table);
    return status;
}

mt_status mt_op_resize(mt_context *context, mt_output *output, const mt_view *x,
                       const mt_resizing *resizing)
{
    const mt_view *result = &output->view;
    mt_dtype dtype;
    MT_TRY(mt_nn_dtype(context, output, &dtype, &x, 1));
    mt_view resized;
    mt_view_alias(&resized, x);
    resized.shape[resizing->axis] = resizing->length;
    MT_TRY(mt_output_begin(context, output, dtype, mt_dtype_widened(dtype), mt_shape_of(&resized)));
    mt_holdings holdings = {0};
    mt_status status =
        mt_view_size(result) > 0 ? resize(context, &holdings, result, x, resizing) : MT_OK;
    mt_release_holdings(context, &holdings);
    return mt_output_finish(context, output, status);
}

static mt_status copy_table(mt_context *context, mt_view results[2], const mt_resampling *table,
                            int64_t outputs)
{
    mt_view starts, weights;
    int64_t lengths[] = {outputs, table->taps};
    mt_view_of_memory(&starts, (void *)table->starts, MT_INT64, (mt_shape){1, lengths});
    mt_view_of_memory(&weights, (void *)table->weights, MT_FLOAT64, (mt_shape){2, lengths});
    MT_TRY(mt_op_copy(context, &results[0], &starts));
    return mt_view_keep_if(context, &results[0], mt_op_copy(context, &results[1], &weights));
}

mt_status mt_op_filter_table(mt_context *context, mt_view results[2], const mt_resizing *resizing,
                             int64_t length)
{
    mt_resampling table;
    int64_t taps;
    mt_status status = mt_filter_tabulate(context, &table, &taps, resizing, length, MT_FLOAT64);
    if (status == MT_OK)
        status = copy_table(context, results, &table, resizing->length);
    mt_filter_free(context, &table);
    return status;
}
