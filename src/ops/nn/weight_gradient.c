/* The gradient of a convolution's weight. Each tile of each image adds one product to it: that of
 * the result's gradient and the patches under the tile. An item of work is some filters and some
 * channels of one group. The tiles are taken in order, a few to a round, so the number of threads
 * cannot change a sum. */
#include "ops/nn/convolution_methods.h"
#include "ops/nn/gradients.h"

#include "core/extent.h"
#include "ops/matmul/gemm.h"

#include <string.h>

#define TILE_PIXELS 256
#define PATCH_ELEMENTS (1 << 16)
#define MOST_FILTERS 192
#define MOST_COLUMNS 192 /* channels times taps */
#define WORK_PER_ROUND (1 << 21)

typedef struct plan {
    const mt_view *result, *x, *gradient;
    const mt_window *windows;
    const mt_nn_routines *routines;
    int64_t item_size, groups, channels, filters, taps;
    int64_t channels_per_item, filters_per_item, channel_blocks, filter_blocks;
    int64_t tile[2], tiles[2]; /* a tile is whole rows, or part of one */
    int64_t first, end;        /* the tiles of this round, counted through the batch */
    int64_t patch_bytes;
} plan;

static void lay_out(mt_staged_axis *axis, const mt_window *window, int64_t extent)
{
    axis->stride = window->stride;
    axis->phases = window->size;
    axis->phase_step = window->dilation;
    axis->extent = extent;
}

static void add_tile(const plan *p, int64_t item, int64_t tile, char *scratch)
{
    mt_convolution_item at = mt_convolution_item_at(tile, 1, p->tiles, 1);
    int64_t group = item / p->channel_blocks / p->filter_blocks;
    int64_t filter = item / p->channel_blocks % p->filter_blocks * p->filters_per_item;
    int64_t channel = item % p->channel_blocks * p->channels_per_item;
    int64_t filters = mt_min(p->filters_per_item, p->filters - filter);
    int64_t channels = mt_min(p->channels_per_item, p->channels - channel);
    int64_t y = at.tile[MT_DOWN] * p->tile[MT_DOWN], x = at.tile[MT_ACROSS] * p->tile[MT_ACROSS];
    const mt_window *down = &p->windows[MT_DOWN], *across = &p->windows[MT_ACROSS];
    const int64_t *lengths = p->gradient->shape + 2;

    mt_staging staging = mt_staging_of(p->x);
    lay_out(&staging.rows, down, mt_min(p->tile[MT_DOWN], lengths[MT_DOWN] - y));
    lay_out(&staging.columns, across, mt_min(p->tile[MT_ACROSS], lengths[MT_ACROSS] - x));
    int64_t pixels = staging.rows.extent * staging.columns.extent, size = p->item_size;
    staging.channel_size = p->taps * pixels;
    p->routines->stage(scratch, mt_plane_of(p->x, at.image, group * p->channels + channel),
                       channels, &staging, y * down->stride - down->before,
                       x * across->stride - across->before);

    mt_dtype dtype = p->result->dtype;
    filter += group * p->filters;
    char *corner = mt_plane_of(p->gradient, at.image, filter) + (y * lengths[MT_ACROSS] + x) * size;
    mt_tile gradient = {corner, dtype, filters, pixels, p->gradient->strides[1], size};
    mt_tile patches = mt_tile_dense(scratch, dtype, channels * p->taps, pixels);
    mt_tile sums = {mt_plane_of(p->result, filter, channel),
                    dtype,
                    filters,
                    patches.rows,
                    p->channels * p->taps * size,
                    size};
    mt_gemm(&(mt_product){sums, gradient, mt_tile_transposed(&patches), dtype, true},
            scratch + p->patch_bytes);
}

static void add_items(const void *job, int64_t item, int64_t end, char *scratch)
{
    const plan *p = job;
    for (; item < end; item++)
        for (int64_t tile = p->first; tile < p->end; tile++)
            add_tile(p, item, tile, scratch);
}

static mt_status add_tiles(mt_context *context, plan *p)
{
    const int64_t *lengths = p->gradient->shape + 2;
    p->channels_per_item = mt_even_share(p->channels, MOST_COLUMNS / p->taps);
    p->filters_per_item = mt_even_share(p->filters, MOST_FILTERS);
    p->channel_blocks = mt_divide_up(p->channels, p->channels_per_item);
    p->filter_blocks = mt_divide_up(p->filters, p->filters_per_item);
    int64_t columns = p->channels_per_item * p->taps;
    int64_t most = mt_min(TILE_PIXELS, mt_divide_up(PATCH_ELEMENTS, columns));
    p->tile[MT_ACROSS] = mt_even_share(lengths[MT_ACROSS], most);
    p->tile[MT_DOWN] = mt_even_share(lengths[MT_DOWN], most / lengths[MT_ACROSS]);
    for (int axis = 0; axis < 2; axis++)
        p->tiles[axis] = mt_divide_up(lengths[axis], p->tile[axis]);

    int64_t pixels = p->tile[MT_DOWN] * p->tile[MT_ACROSS];
    p->patch_bytes = mt_scratch_bytes(columns * pixels + MT_CONVOLVE_SLACK, p->item_size);
    int64_t scratch = p->patch_bytes +
                      mt_gemm_scratch_size(p->result->dtype, p->filters_per_item, columns, pixels);
    int64_t items = p->groups * p->filter_blocks * p->channel_blocks;
    int64_t cost = columns * pixels * (p->filters_per_item / 4 + 2);
    int64_t count = p->x->shape[0] * p->tiles[MT_DOWN] * p->tiles[MT_ACROSS];
    for (p->first = 0; p->first < count; p->first = p->end) {
        p->end = mt_min(count, p->first + mt_divide_up(WORK_PER_ROUND, cost));
        MT_TRY(mt_run_items(context, add_items, p, items, cost * (p->end - p->first), scratch));
        MT_TRY(mt_poll(context, WORK_PER_ROUND));
    }
    return MT_OK;
}

static mt_status sum_tiles(mt_context *context, mt_holdings *holdings, plan *p)
{
    const void *unused;
    mt_dtype dtype = p->result->dtype;
    memset(p->result->data, 0, (size_t)mt_view_bytes(p->result));
    if (mt_view_size(p->x) == 0 || mt_view_size(p->gradient) == 0)
        return MT_OK;
    MT_TRY(mt_hold_contiguous(context, holdings, &unused, p->gradient, dtype));
    MT_TRY(mt_hold_contiguous(context, holdings, &unused, p->x, dtype));
    p->gradient = &holdings->views[0];
    p->x = &holdings->views[1];
    p->routines = mt_nn_for(dtype);
    p->item_size = mt_dtype_size(dtype);
    p->taps = p->windows[MT_DOWN].size * p->windows[MT_ACROSS].size;
    return add_tiles(context, p);
}

mt_status mt_op_weight_gradient(mt_context *context, mt_output *output, const mt_view *x,
                                const mt_view *gradient, const mt_window *windows, int64_t groups)
{
    mt_dtype dtype;
    MT_TRY(mt_nn_dtype(context, output, &dtype, (const mt_view *[]){x, gradient}, 2));
    if (x->ndim != 4 || gradient->ndim != 4 || x->shape[0] != gradient->shape[0] || groups < 1 ||
        x->shape[1] % groups != 0 || gradient->shape[1] % groups != 0)
        return mt_fail(context, MT_INVALID, "no convolution in %" PRId64 " groups turns %s into %s",
                       groups, MT_SHAPE_TEXT(x), MT_SHAPE_TEXT(gradient));
    plan p = {.result = &output->view,
              .x = x,
              .gradient = gradient,
              .windows = windows,
              .groups = groups,
              .channels = x->shape[1] / groups,
              .filters = gradient->shape[1] / groups};
    int64_t lengths[] = {gradient->shape[1], p.channels, windows[0].size, windows[1].size};
    MT_TRY(
        mt_output_begin(context, output, dtype, mt_dtype_widened(dtype), (mt_shape){4, lengths}));
    mt_holdings holdings = {0};
    mt_status status = mt_view_size(p.result) > 0 ? sum_tiles(context, &holdings, &p) : MT_OK;
    mt_release_holdings(context, &holdings);
    return mt_output_finish(context, output, status);
}
