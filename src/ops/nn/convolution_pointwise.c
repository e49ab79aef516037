/* Filters of one element: the product of the weights and a matrix of channels by pixels, which
 * starts from the bias. An item of work is a run of pixels for some filters of one group. */
#include "ops/nn/convolution_methods.h"

#include "ops/matmul/gemm.h"

#define FILTERS_PER_ITEM 192
#define RUN_UNIT 64        /* pixels: whole panels at every vector width */
#define PANEL_BYTES 131072 /* for the channels of one pass, if a run of RUN_UNIT allows */
#define LONGEST_RUN 1024

typedef struct plan {
    const mt_convolving *work;
    const mt_gemm_loops *loops;
    int64_t item_size, run, runs[2], filters_per_item, filter_blocks, channels_per_pass;
} plan;

static void multiply_panels(const plan *p, const mt_product *product, const char *bias,
                            char *panels)
{
    const mt_tile *a = &product->a, *b = &product->b;
    int64_t panel_bytes = p->loops->panel_columns * p->item_size;
    for (int64_t done = 0; done < b->rows; done += p->channels_per_pass) {
        int64_t depth = mt_min(p->channels_per_pass, b->rows - done);
        p->loops->make_panels(panels, b->data + done * b->row_stride, b->row_stride, depth,
                              b->columns);
        p->loops->multiply(&(mt_gemm_block){.c = product->c.data,
                                            .a = a->data + done * p->item_size,
                                            .b = panels,
                                            .rows = a->rows,
                                            .columns = b->columns,
                                            .depth = depth,
                                            .c_row_stride = product->c.row_stride,
                                            .a_row_stride = a->row_stride,
                                            .a_column_stride = p->item_size,
                                            .b_row_stride = panel_bytes,
                                            .b_panel_stride = panel_bytes * depth,
                                            .accumulate = done > 0,
                                            .addends = done > 0 ? NULL : bias});
    }
}

/* Images of 7x7 and 14x14 leave a few pixels after their last panel. Those are quicker as dot
 * products, which this takes off the end of `product`. */
static void multiply_last_pixels(const plan *p, mt_product *product, const char *bias,
                                 char *scratch)
{
    int64_t count = product->c.columns % p->loops->lanes;
    if (count == 0 || count > MT_GEMM_THIN || product->a.columns < 32)
        return;
    mt_product last = *product;
    product->c.columns = product->b.columns -= count;
    last.c = mt_tile_part(&last.c, 0, product->c.columns, last.c.rows, count);
    last.b = mt_tile_part(&last.b, 0, product->c.columns, last.b.rows, count);
    last.accumulate = bias != NULL;
    if (bias)
        mt_tile_copy(&last.c,
                     &(mt_tile){(char *)bias, last.dtype, last.c.rows, count, p->item_size, 0});
    mt_gemm_by(MT_GEMM_BY_ROWS, &last, scratch);
}

static void convolve_items(const void *job, int64_t index, int64_t end, char *scratch)
{
    const plan *p = job;
    const mt_convolving *w = p->work;
    mt_dtype dtype = w->x->dtype;
    for (int64_t size = p->item_size, pixels = w->x->shape[3]; index < end; index++) {
        mt_convolution_item at =
            mt_convolution_item_at(index, w->groups, p->runs, p->filter_blocks);
        int64_t first = at.tile[MT_ACROSS] * p->run, count = mt_min(p->run, pixels - first);
        int64_t filter = at.group * w->filters + at.block * p->filters_per_item;
        int64_t filters = mt_min(p->filters_per_item, w->filters - at.block * p->filters_per_item);
        const char *bias = w->bias ? w->bias + filter * size : NULL;
        mt_product product = {
            .c = {mt_plane_of(w->result, at.image, filter) + first * size, dtype, filters, count,
                  pixels * size, size},
            .a = mt_tile_dense((char *)w->weights + filter * w->channels * size, dtype, filters,
                               w->channels),
            .b = {mt_plane_of(w->x, at.image, at.group * w->channels) + first * size, dtype,
                  w->channels, count, w->x->strides[1], size},
            .dtype = dtype,
        };
        multiply_last_pixels(p, &product, bias, scratch);
        if (product.c.columns > 0)
            multiply_panels(p, &product, bias, scratch);
    }
}

mt_status mt_convolve_pointwise(mt_context *context, const mt_convolving *work)
{
    mt_dtype dtype = work->x->dtype;
    int64_t size = mt_dtype_size(dtype), pixels = work->x->shape[3];
    plan p = {.work = work, .loops = mt_gemm_loops_for(dtype), .item_size = size};
    p.channels_per_pass = mt_even_share(work->channels, MT_GEMM_SLICE);
    int64_t longest = mt_min(PANEL_BYTES / size / p.channels_per_pass, LONGEST_RUN);
    p.run = mt_round_up(mt_even_share(pixels, longest), RUN_UNIT);
    p.runs[MT_DOWN] = 1;
    p.runs[MT_ACROSS] = mt_divide_up(pixels, p.run);
    p.filters_per_item = mt_round_up(mt_even_share(work->filters, FILTERS_PER_ITEM), 12);
    p.filter_blocks = mt_divide_up(work->filters, p.filters_per_item);
    int64_t for_dots = mt_gemm_scratch_size_by(MT_GEMM_BY_ROWS, dtype, p.filters_per_item,
                                               MT_GEMM_THIN, work->channels);
    return mt_run_items(context, convolve_items, &p,
                        work->x->shape[0] * work->groups * p.runs[MT_ACROSS] * p.filter_blocks,
                        p.filters_per_item * p.run * (work->channels / 4 + 1),
                        mt_max(p.channels_per_pass * p.run * size, for_dots));
}
