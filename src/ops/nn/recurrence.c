/* The steps in time of an LSTM or a GRU.
 *
 * Sequences do not depend on each other, so a task takes a group of them through some steps. Every
 * step multiplies by the same weights. If that is often enough they are first laid out as the
 * product's kernel reads them. They are taken in blocks, in the opposite order on alternate steps,
 * so that the blocks that the cache still holds come first. */
#include "ops/nn/common.h"

#include "ops/copy/copy.h"
#include "ops/matmul/gemm.h"

#include <string.h>

#define PRODUCTS_PER_TASK (1 << 25)
#define BLOCK_BYTES (1 << 16)
#define LARGEST_GROUP 48

/* A weight of shape (outputs, inputs). */
typedef struct matrix {
    mt_tile transposed;
    char *panels;  /* or NULL */
    int64_t block; /* outputs */
} matrix;

typedef struct plan {
    const mt_recurrence *layer;
    const mt_gemm_loops *loops;
    void (*cell)(const mt_cell *cell);
    const mt_view *out;
    const void *inputs, *bias;
    char *memory; /* a copy of the layer's, which must not change unless all goes well */
    matrix weight, projection;
    int64_t size, units, gates; /* the bytes of an element, and the cells and sums of a step */
    int64_t group, first_step, end_step;
    char *scratch; /* for each worker: sums, outputs to project, and room for a product */
    int64_t sums_size, outputs_size, scratch_size;
} plan;

static mt_status open_matrix(mt_context *context, const plan *p, matrix *m, const mt_view *weight,
                             bool is_reused)
{
    int64_t outputs = weight->shape[0], depth = weight->shape[1], width = p->loops->panel_columns;
    int64_t panel_size = mt_scratch_bytes(depth, width * p->size);
    m->transposed = (mt_tile){weight->data, weight->dtype,      depth,
                              outputs,      weight->strides[1], weight->strides[0]};
    m->block = mt_divide_up(BLOCK_BYTES, panel_size) * width;
    if (!is_reused)
        return MT_OK;
    m->panels = mt_allocate(context, mt_scratch_bytes(mt_divide_up(outputs, width), panel_size));
    if (m->panels == NULL)
        return MT_NO_MEMORY;
    for (int64_t first = 0; first < outputs; first += width) {
        mt_tile part = mt_tile_part(&m->transposed, 0, first, depth, width);
        mt_tile panel = {m->panels + first * depth * p->size,
                         p->out->dtype,
                         depth,
                         part.columns,
                         width * p->size,
                         p->size};
        if (part.columns < width)
            memset(panel.data, 0, (size_t)(depth * width * p->size));
        mt_tile_copy(&panel, &part);
        MT_TRY(mt_poll(context, depth * width));
    }
    return MT_OK;
}

static void multiply_panels(const plan *p, const mt_product *product, const char *panels)
{
    const mt_tile *c = &product->c, *a = &product->a;
    int64_t row_size = p->loops->panel_columns * p->size;
    p->loops->multiply(&(mt_gemm_block){.c = c->data,
                                        .a = a->data,
                                        .b = panels,
                                        .rows = c->rows,
                                        .columns = c->columns,
                                        .depth = a->columns,
                                        .c_row_stride = c->row_stride,
                                        .a_row_stride = a->row_stride,
                                        .a_column_stride = p->size,
                                        .b_row_stride = row_size,
                                        .b_panel_stride = a->columns * row_size});
}

static void multiply(const plan *p, const mt_tile *c, const mt_tile *a, const matrix *m,
                     int64_t step, char *scratch)
{
    int64_t blocks = mt_divide_up(c->columns, m->block);
    for (int64_t k = 0; k < blocks; k++) {
        int64_t first = (step % 2 ? blocks - 1 - k : k) * m->block;
        mt_product product = {mt_tile_part(c, 0, first, c->rows, m->block), *a,
                              mt_tile_part(&m->transposed, 0, first, a->columns, m->block),
                              c->dtype, false};
        if (m->panels)
            multiply_panels(p, &product, m->panels + first * a->columns * p->size);
        else
            mt_gemm(&product, scratch);
    }
}

static int64_t time_of(const plan *p, int64_t step)
{
    return p->layer->is_reversed ? p->out->shape[1] - 1 - step : step;
}

/* What a group puts out at a step, which is the initial state before the first. */
static mt_tile outputs_at(const plan *p, int64_t first, int64_t step)
{
    const mt_view *out = p->out, *view = step < 0 ? p->layer->hidden : out;
    char *data = view->data + (step < 0 ? 0 : time_of(p, step) * out->strides[1]);
    mt_tile all = {data, out->dtype, out->shape[0], out->shape[2], view->strides[0], p->size};
    return mt_tile_part(&all, first, 0, p->group, all.columns);
}

static void take_step(const plan *p, int64_t first, int64_t step, char *scratch)
{
    mt_tile before = outputs_at(p, first, step - 1), after = outputs_at(p, first, step);
    mt_tile sums = mt_tile_dense(scratch, after.dtype, after.rows, p->gates);
    mt_tile made = p->layer->projection
                       ? mt_tile_dense(scratch + p->sums_size, after.dtype, after.rows, p->units)
                       : after;
    scratch += p->sums_size + p->outputs_size;
    multiply(p, &sums, &before, &p->weight, step, scratch);
    for (int64_t row = 0; row < after.rows; row++) {
        int64_t place = (first + row) * p->out->shape[1] + time_of(p, step);
        p->cell(
            &(mt_cell){.after = made.data + row * made.row_stride,
                       .memory = p->memory ? p->memory + (first + row) * p->units * p->size : NULL,
                       .before = before.data + row * before.row_stride,
                       .from_input = (const char *)p->inputs + place * sums.row_stride,
                       .from_state = sums.data + row * sums.row_stride,
                       .bias = p->bias,
                       .size = p->units});
    }
    if (p->layer->projection)
        multiply(p, &after, &made, &p->projection, step, scratch);
}

static void take_steps(void *job, int64_t group, int worker)
{
    const plan *p = job;
    int64_t first = group * p->group;
    for (int64_t step = p->first_step; step < p->end_step; step++)
        take_step(p, first, step, p->scratch + worker * p->scratch_size);
}

static mt_status run_steps(mt_context *context, plan *p)
{
    int64_t batch = p->out->shape[0], steps = p->out->shape[1];
    int64_t depth = mt_max(p->out->shape[2], p->units);
    int64_t products = mt_saturating_multiply(p->gates, p->out->shape[2] + 32);
    int workers = mt_workers_for(context, mt_saturating_multiply(batch * steps, products) / 8);
    /* Only the panels give one result however the rows are grouped. */
    p->group = p->weight.panels ? mt_max(mt_divide_up(batch, workers), 6) : batch;
    p->group = mt_min(mt_min(p->group, batch), LARGEST_GROUP);
    int64_t groups = mt_divide_up(batch, p->group);
    workers = (int)mt_min(workers, groups);
    p->sums_size = mt_scratch_bytes(p->gates, p->group * p->size);
    p->outputs_size = mt_scratch_bytes(p->units, p->group * p->size);
    p->scratch_size = p->sums_size + p->outputs_size +
                      (p->weight.panels ? 0
                                        : mt_gemm_scratch_size(p->out->dtype, p->group,
                                                               mt_max(p->gates, depth), depth));
    p->scratch = mt_allocate(context, workers * p->scratch_size);
    if (p->scratch == NULL)
        return MT_NO_MEMORY;
    int64_t at_once = mt_max(PRODUCTS_PER_TASK / p->group / products, 1);
    for (p->first_step = 0; p->first_step < steps; p->first_step = p->end_step) {
        p->end_step = mt_min(p->first_step + at_once, steps);
        MT_TRY(mt_parallel(context, groups, workers, take_steps, p));
        MT_TRY(mt_poll(context, (p->end_step - p->first_step) * products));
    }
    return MT_OK;
}

static mt_status recur(mt_context *context, mt_holdings *holdings, plan *p)
{
    const mt_recurrence *layer = p->layer;
    mt_dtype dtype = p->out->dtype;
    p->loops = mt_gemm_loops_for(dtype);
    p->cell = layer->memory ? mt_nn_for(dtype)->lstm_cell : mt_nn_for(dtype)->gru_cell;
    p->size = mt_dtype_size(dtype);
    p->gates = layer->weight->shape[0];
    p->units = p->gates / (layer->memory ? 4 : 3);
    MT_TRY(mt_hold_contiguous(context, holdings, &p->inputs, layer->inputs, dtype));
    MT_TRY(mt_hold_contiguous(context, holdings, &p->bias, layer->bias, dtype));
    if (layer->memory) {
        MT_TRY(mt_op_copy(context, &holdings->views[holdings->count], layer->memory));
        p->memory = holdings->views[holdings->count++].data;
    }
    bool is_reused = p->out->shape[0] > 2 && p->out->shape[1] > 2;
    MT_TRY(open_matrix(context, p, &p->weight, layer->weight, is_reused));
    if (layer->projection)
        MT_TRY(open_matrix(context, p, &p->projection, layer->projection, is_reused));
    return run_steps(context, p);
}

static bool is_matrix(const mt_view *view, mt_dtype dtype, int64_t rows, int64_t columns)
{
    return view->dtype == dtype && view->ndim == 2 && view->shape[0] == rows &&
           view->shape[1] == columns;
}

static bool is_state(const mt_view *view, const mt_view *inputs, int64_t columns)
{
    return is_matrix(view, inputs->dtype, inputs->shape[0], columns) && mt_view_is_contiguous(view);
}

static bool fits_together(const mt_recurrence *layer)
{
    const mt_view *inputs = layer->inputs, *bias = layer->bias;
    mt_dtype dtype = inputs->dtype;
    if (inputs->ndim != 3 || layer->hidden->ndim != 2 ||
        (dtype != MT_FLOAT32 && dtype != MT_FLOAT64))
        return false;
    int64_t gates = inputs->shape[2], count = layer->memory ? 4 : 3, units = gates / count;
    int64_t width = layer->hidden->shape[1];
    return units > 0 && width > 0 && gates % count == 0 && is_state(layer->hidden, inputs, width) &&
           is_matrix(layer->weight, dtype, gates, width) &&
           (!bias || mt_view_size(bias) == gates) &&
           (!layer->memory || is_state(layer->memory, inputs, units)) &&
           (layer->projection ? layer->memory && is_matrix(layer->projection, dtype, width, units)
                              : width == units);
}

mt_status mt_op_recur(mt_context *context, mt_output *output, const mt_recurrence *layer)
{
    const mt_view *inputs = layer->inputs;
    if (!fits_together(layer))
        return mt_fail(context, MT_INVALID, "the inputs, weights and state do not fit together");
    int64_t lengths[] = {inputs->shape[0], inputs->shape[1], layer->hidden->shape[1]};
    MT_TRY(mt_output_begin(context, output, inputs->dtype, inputs->dtype, (mt_shape){3, lengths}));
    plan p = {.layer = layer, .out = &output->view};
    mt_holdings holdings = {0};
    mt_status status = mt_view_size(p.out) > 0 ? recur(context, &holdings, &p) : MT_OK;
    status = mt_output_finish(context, output, status);
    if (status == MT_OK && p.memory)
        memcpy(layer->memory->data, p.memory, (size_t)mt_view_bytes(layer->memory));
    mt_release_holdings(context, &holdings);
    mt_deallocate(context, p.weight.panels);
    mt_deallocate(context, p.projection.panels);
    mt_deallocate(context, p.scratch);
    return status;
}
