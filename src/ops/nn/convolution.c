/* conv2d. An item of work is one tile of one image's output, for some filters of one group. It
 * stages the tile's input a few channels at a time, so scratch space does not grow with the image.
 * The kernel treats the tile as one run at the staged pitch, and the surplus columns are dropped.
 */
#include "ops/nn/convolution.h"
#include "ops/nn/common.h"

#include "core/rearrange.h"
#include "ops/copy/copy.h"

#include <string.h>

#define FILTERS_PER_ITEM 96
#define TAPS_PER_PASS 288     /* so that what one strip of outputs reads stays in the first cache */
#define CHANNELS_PER_PASS 96  /* likewise for filters of one element */
#define STAGED_PER_PASS 65536 /* elements */
#define TILE_WIDTH 256
#define FEW_PIXELS 16
#define LONG_SUM 65536 /* a sum of more terms than this would drift in float32 */

/* With few filters a tile is larger, so that its border is staged less often. */
#define TILE_SIZE(filters) ((filters) < 8 ? 2048 : 480)

enum {
    DOWN,
    ACROSS
};

typedef struct plan {
    const mt_nn_routines *routines;
    const mt_window *windows;
    const void *image, *weights, *bias;
    char *result;
    int64_t item_size, image_bytes;
    int64_t groups, channels, filters, taps; /* the last three are per group, and per channel */
    int64_t lengths[2], tile[2], tiles[2];   /* of the output */
    int64_t filters_per_item, filter_blocks, channels_per_pass;
    int64_t sums_stride, staged_bytes;
    mt_staging staging;
    int64_t *offsets;
} plan;

static int64_t even_share(int64_t total, int64_t most)
{
    return mt_divide_up(total, mt_divide_up(total, mt_max(most, 1)));
}

/* Taps whose distance is a multiple of the stride can share a phase, which is then longer than the
 * tile. Where that would be mostly waste, each tap gets its own. */
static void plan_axis(mt_staged_axis *axis, const mt_window *window, int64_t tile, bool is_pitch)
{
    int64_t span = (window->size - 1) * window->dilation, reach = span / window->stride;
    int64_t phases = mt_min(window->stride, span + 1);
    bool shares = mt_saturating_multiply(phases, tile + reach) <= window->size * tile &&
                  !(is_pitch && window->dilation > 1 && reach > tile / 2);
    axis->stride = window->stride;
    axis->phases = shares ? phases : window->size;
    axis->phase_step = shares ? 1 : window->dilation;
    axis->extent = shares ? tile + reach : tile;
}

/* Where a tap starts within a channel, given the elements from one phase and one place to the next.
 */
static int64_t tap_offset(const mt_staged_axis *axis, int64_t distance, int64_t tile,
                          int64_t per_phase, int64_t per_place)
{
    if (axis->extent == tile)
        return distance / axis->phase_step * per_phase;
    return distance % axis->stride * per_phase + distance / axis->stride * per_place;
}

static mt_status list_offsets(mt_context *context, const plan *p)
{
    const mt_staged_axis *down = &p->staging.rows, *across = &p->staging.columns;
    const mt_window *windows = p->windows;
    int64_t plane = down->extent * across->extent, *next = p->offsets;
    for (int64_t i = 0; i < windows[DOWN].size; i++) {
        int64_t row = tap_offset(down, i * windows[DOWN].dilation, p->tile[DOWN],
                                 across->phases * plane, across->extent);
        for (int64_t j = 0; j < windows[ACROSS].size; j++)
            *next++ =
                row + tap_offset(across, j * windows[ACROSS].dilation, p->tile[ACROSS], plane, 1);
        MT_TRY(mt_poll(context, windows[ACROSS].size));
    }
    for (int64_t k = p->taps; k < p->channels_per_pass * p->taps; k++)
        p->offsets[k] = p->offsets[k - p->taps] + p->staging.channel_size;
    return MT_OK;
}

static void plan_tiles(plan *p)
{
    mt_staged_axis *down = &p->staging.rows, *across = &p->staging.columns;
    p->tile[ACROSS] = even_share(p->lengths[ACROSS], TILE_WIDTH);
    plan_axis(across, &p->windows[ACROSS], p->tile[ACROSS], true);
    p->tile[DOWN] = even_share(p->lengths[DOWN], TILE_SIZE(p->filters) / across->extent);
    plan_axis(down, &p->windows[DOWN], p->tile[DOWN], false);
    for (int axis = DOWN; axis <= ACROSS; axis++)
        p->tiles[axis] = mt_divide_up(p->lengths[axis], p->tile[axis]);

    /* An odd number of cache lines keeps the channels from competing for the same few sets. */
    int64_t staged =
        mt_saturating_multiply(down->phases * down->extent, across->phases * across->extent);
    p->staging.channel_size =
        (mt_scratch_bytes(staged, p->item_size) | MT_ALIGNMENT) / p->item_size;
    p->channels_per_pass = even_share(mt_max(p->channels, 1),
                                      mt_min(mt_min(TAPS_PER_PASS / p->taps, CHANNELS_PER_PASS),
                                             STAGED_PER_PASS / p->staging.channel_size));
    p->staged_bytes = mt_scratch_bytes(
        p->channels_per_pass * p->staging.channel_size + MT_CONVOLVE_SLACK, p->item_size);
    int64_t run = (p->tile[DOWN] - 1) * across->extent + p->tile[ACROSS];
    p->sums_stride =
        (mt_scratch_bytes(run + MT_CONVOLVE_SLACK, p->item_size) | MT_ALIGNMENT) / p->item_size;
    p->filters_per_item =
        mt_min(p->filters, mt_divide_up(even_share(p->filters, FILTERS_PER_ITEM), 4) * 4);
    p->filter_blocks = mt_divide_up(p->filters, p->filters_per_item);
}

typedef struct item {
    int64_t image, group, block, tile[2];
} item;

static item item_at(const plan *p, int64_t index)
{
    item at;
    int64_t *places[] = {&at.block, &at.tile[ACROSS], &at.tile[DOWN], &at.group};
    int64_t counts[] = {p->filter_blocks, p->tiles[ACROSS], p->tiles[DOWN], p->groups};
    for (int k = 0; k < MT_COUNT_OF(counts); k++) {
        *places[k] = index % counts[k];
        index /= counts[k];
    }
    at.image = index;
    return at;
}

static void convolve_item(const plan *p, item at, char *scratch)
{
    int64_t size = p->item_size, pitch = p->staging.columns.extent;
    int64_t y = at.tile[DOWN] * p->tile[DOWN], x = at.tile[ACROSS] * p->tile[ACROSS];
    int64_t rows = mt_min(p->tile[DOWN], p->lengths[DOWN] - y);
    int64_t columns = mt_min(p->tile[ACROSS], p->lengths[ACROSS] - x);
    int64_t filter = at.group * p->filters + at.block * p->filters_per_item;
    mt_taps taps = {
        .sums = scratch + p->staged_bytes,
        .staged = scratch,
        .bias = p->bias ? (const char *)p->bias + filter * size : NULL,
        .offsets = p->offsets,
        .filters = mt_min(p->filters_per_item, p->filters - at.block * p->filters_per_item),
        .count = (rows - 1) * pitch + columns,
        .sums_stride = p->sums_stride,
        .weights_stride = p->channels * p->taps,
    };
    for (int64_t done = 0; done < p->channels || !taps.continues; taps.continues = true) {
        int64_t channels = mt_min(p->channels_per_pass, p->channels - done);
        if (channels > 0)
            p->routines->stage(scratch,
                               (const char *)p->image + at.image * p->image_bytes +
                                   (at.group * p->channels + done) * p->staging.channel_bytes,
                               channels, &p->staging,
                               y * p->windows[DOWN].stride - p->windows[DOWN].before,
                               x * p->windows[ACROSS].stride - p->windows[ACROSS].before);
        taps.weights = (const char *)p->weights + (filter * p->channels + done) * p->taps * size;
        taps.taps = channels * p->taps;
        p->routines->convolve(&taps);
        done += channels;
    }
    for (int64_t k = 0; k < taps.filters; k++) {
        int64_t plane = at.image * p->groups * p->filters + filter + k;
        p->routines->copy_rows(p->result +
                                   ((plane * p->lengths[DOWN] + y) * p->lengths[ACROSS] + x) * size,
                               p->lengths[ACROSS], (char *)taps.sums + k * p->sums_stride * size,
                               pitch, rows, columns);
    }
}

static void convolve_items(const void *job, int64_t first, int64_t end, char *scratch)
{
    const plan *p = job;
    /* What is never staged reaches only dropped sums, but a stray subnormal there would be slow. */
    memset(scratch, 0, (size_t)p->staged_bytes);
    for (int64_t index = first; index < end; index++)
        convolve_item(p, item_at(p, index), scratch);
}

static mt_status run_plan(mt_context *context, plan *p, int64_t images)
{
    plan_tiles(p);
    p->offsets = mt_allocate(context, mt_scratch_bytes(p->channels_per_pass * p->taps, 8));
    if (p->offsets == NULL)
        return MT_NO_MEMORY;
    int64_t sums = p->filters_per_item * p->sums_stride;
    mt_status status = list_offsets(context, p);
    if (status == MT_OK)
        status =
            mt_run_items(context, convolve_items, p,
                         images * p->groups * p->tiles[DOWN] * p->tiles[ACROSS] * p->filter_blocks,
                         mt_saturating_multiply(sums, p->channels * p->taps / 4 + 2),
                         p->staged_bytes + sums * p->item_size);
    mt_deallocate(context, p->offsets);
    return status;
}

static mt_status convolve(mt_context *context, mt_holdings *holdings, const mt_view *result,
                          const mt_view *x, const mt_convolution *convolution)
{
    mt_dtype dtype = result->dtype;
    const mt_view *weight = convolution->weight;
    int last = x->ndim - 1;
    plan p = {.routines = mt_nn_for(dtype),
              .windows = convolution->windows,
              .image = x->data,
              .result = result->data,
              .item_size = mt_dtype_size(dtype),
              .groups = convolution->groups,
              .channels = weight->shape[1],
              .filters = weight->shape[0] / convolution->groups,
              .taps = weight->shape[2] * weight->shape[3],
              .lengths = {result->shape[last - 1], result->shape[last]}};
    MT_TRY(mt_hold_contiguous(context, holdings, &p.weights, weight, dtype));
    MT_TRY(mt_hold_contiguous(context, holdings, &p.bias, convolution->bias, dtype));
    if (x->dtype != dtype) {
        MT_TRY(mt_hold_contiguous(context, holdings, &p.image, x, dtype));
        x = &holdings->views[holdings->count - 1];
    }
    p.image_bytes = x->strides[0];
    p.staging.channel_bytes = x->strides[last - 2];
    p.staging.rows =
        (mt_staged_axis){.length = x->shape[last - 1], .byte_stride = x->strides[last - 1]};
    p.staging.columns = (mt_staged_axis){.length = x->shape[last], .byte_stride = x->strides[last]};
    return run_plan(context, &p, x->ndim == 4 ? x->shape[0] : 1);
}

/* For images too small to fill a vector: the batch becomes the last axis of one image. */
static mt_status convolve_across_batch(mt_context *context, mt_holdings *holdings,
                                       const mt_view *out, const mt_view *in,
                                       const mt_convolution *convolution)
{
    static const int order[] = {2, 1, 3, 0};
    mt_view image, target, sums;
    mt_view_permute(&image, in, order);
    mt_view_permute(&target, out, order);
    MT_TRY(mt_view_create(context, &sums, target.dtype, mt_shape_of(&target)));
    mt_status status = convolve(context, holdings, &sums, &image, convolution);
    if (status == MT_OK)
        status = mt_op_assign(context, &target, &sums, NULL);
    mt_view_release(context, &sums);
    return status;
}

static bool is_pointwise(const mt_window *window)
{
    return window->size == 1 && window->stride == 1 && window->before + window->after == 0;
}

/* Views each image as one row, in a batch. */
static bool flatten_images(mt_view *result, const mt_view *x)
{
    const int64_t *image = x->shape + x->ndim - 3;
    int64_t lengths[] = {x->ndim == 4 ? x->shape[0] : 1, image[0], 1, image[1] * image[2]};
    return mt_view_reshape(result, x, (mt_shape){4, lengths});
}

/* Filters of one element do not care how the pixels are arranged. */
static mt_status convolve_arranged(mt_context *context, mt_holdings *holdings,
                                   const mt_view *result, const mt_view *x,
                                   const mt_convolution *convolution)
{
    const mt_window *windows = convolution->windows;
    mt_view in, out;
    if (!is_pointwise(&windows[DOWN]) || !is_pointwise(&windows[ACROSS]) ||
        !flatten_images(&in, x) || !flatten_images(&out, result))
        return convolve(context, holdings, result, x, convolution);
    if (in.shape[3] < mt_min(FEW_PIXELS, in.shape[0]))
        return convolve_across_batch(context, holdings, &out, &in, convolution);
    return convolve(context, holdings, &out, &in, convolution);
}

static mt_status check_channels(mt_context *context, const mt_view *x,
                                const mt_convolution *convolution)
{
    const mt_view *weight = convolution->weight, *bias = convolution->bias;
    int64_t groups = convolution->groups, channels = x->shape[x->ndim - 3];
    if (groups < 1 || channels % groups != 0 || weight->shape[0] % groups != 0)
        return mt_fail(context, MT_INVALID,
                       "%" PRId64 " channels and %" PRId64 " filters do not divide into %" PRId64
                       " groups",
                       channels, weight->shape[0], groups);
    if (channels / groups != weight->shape[1])
        return mt_fail(context, MT_INVALID,
                       "a weight of shape %s needs %" PRId64 " channels in a group, but x of shape "
                       "%s has %" PRId64,
                       MT_SHAPE_TEXT(weight), weight->shape[1], MT_SHAPE_TEXT(x),
                       channels / groups);
    if (bias && !mt_shape_equal(mt_shape_of(bias), (mt_shape){1, weight->shape}))
        return mt_fail(context, MT_INVALID, "bias must have shape (%" PRId64 "), got %s",
                       weight->shape[0], MT_SHAPE_TEXT(bias));
    return MT_OK;
}

mt_status mt_op_conv2d(mt_context *context, mt_output *output, const mt_view *x,
                       const mt_convolution *convolution)
{
    const mt_view *result = &output->view;
    const mt_view *operands[] = {x, convolution->weight, convolution->bias};
    mt_dtype dtype;
    mt_dims shape;
    MT_TRY(mt_nn_dtype(context, output, &dtype, operands, MT_COUNT_OF(operands)));
    MT_TRY(mt_windowed_shape(context, &shape, x, convolution->windows, false));
    MT_TRY(check_channels(context, x, convolution));
    shape.at[shape.count - 3] = convolution->weight->shape[0];
    bool is_long = mt_view_size(convolution->weight) / LONG_SUM > convolution->weight->shape[0];
    MT_TRY(mt_output_begin(context, output, dtype, is_long ? MT_FLOAT64 : mt_dtype_widened(dtype),
                           mt_shape_of_dims(&shape)));
    mt_holdings holdings = {0};
    mt_status status = mt_view_size(result) > 0
                           ? convolve_arranged(context, &holdings, result, x, convolution)
                           : MT_OK;
    mt_release_holdings(context, &holdings);
    return mt_output_finish(context, output, status);
}
