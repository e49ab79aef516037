/* Any convolution. An item of work is one tile of one image's output, for some filters of one
 * group. It stages the tile's input a few channels at a time, so scratch space does not grow with
 * the image. The kernel treats the tile as one run at the staged pitch, and the surplus columns are
 * dropped. Groups of one channel and one filter are taken as one group, in which each filter reads
 * only its own channel. */
#include "ops/nn/convolution_methods.h"

#include <string.h>

#define FILTERS_PER_ITEM 96
#define TAPS_PER_PASS 288     /* so that what one strip of outputs reads stays in the first cache */
#define CHANNELS_PER_PASS 96  /* likewise for filters of one element */
#define STAGED_PER_PASS 65536 /* elements */
#define DEPTHWISE_STAGED 2560 /* likewise, where each is used by one filter */
#define TILE_WIDTH 256

/* With few filters a tile is larger, so that its border is staged less often. */
#define TILE_SIZE(filters) ((filters) < 8 ? 2048 : 480)

typedef struct plan {
    const mt_convolving *work;
    const mt_nn_routines *routines;
    bool is_depthwise;
    int64_t item_size, groups, filters, taps; /* the last two are per group, and per channel */
    int64_t tile[2], tiles[2];                /* of the output */
    int64_t filters_per_item, filter_blocks, channels_per_pass;
    int64_t sums_stride, staged_bytes;
    mt_staging staging;
    int64_t *offsets;
} plan;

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
    const mt_window *windows = p->work->windows;
    int64_t plane = down->extent * across->extent, *next = p->offsets;
    for (int64_t i = 0; i < windows[MT_DOWN].size; i++) {
        int64_t row = tap_offset(down, i * windows[MT_DOWN].dilation, p->tile[MT_DOWN],
                                 across->phases * plane, across->extent);
        for (int64_t j = 0; j < windows[MT_ACROSS].size; j++)
            *next++ = row + tap_offset(across, j * windows[MT_ACROSS].dilation, p->tile[MT_ACROSS],
                                       plane, 1);
        MT_TRY(mt_poll(context, windows[MT_ACROSS].size));
    }
    for (int64_t k = p->taps; k < p->channels_per_pass * p->taps; k++)
        p->offsets[k] = p->offsets[k - p->taps] + p->staging.channel_size;
    return MT_OK;
}

static void plan_tiles(plan *p)
{
    mt_staged_axis *down = &p->staging.rows, *across = &p->staging.columns;
    const int64_t *lengths = p->work->result->shape + 2;
    p->tile[MT_ACROSS] = mt_even_share(lengths[MT_ACROSS], TILE_WIDTH);
    plan_axis(across, &p->work->windows[MT_ACROSS], p->tile[MT_ACROSS], true);
    p->tile[MT_DOWN] =
        mt_even_share(lengths[MT_DOWN], TILE_SIZE(p->work->filters) / across->extent);
    plan_axis(down, &p->work->windows[MT_DOWN], p->tile[MT_DOWN], false);
    for (int axis = MT_DOWN; axis <= MT_ACROSS; axis++)
        p->tiles[axis] = mt_divide_up(lengths[axis], p->tile[axis]);
    int64_t staged =
        mt_saturating_multiply(down->phases * down->extent, across->phases * across->extent);
    p->staging.channel_size = mt_odd_lines(staged, p->item_size);
    int64_t run = (p->tile[MT_DOWN] - 1) * across->extent + p->tile[MT_ACROSS];
    p->sums_stride = mt_odd_lines(run + MT_CONVOLVE_SLACK, p->item_size);
}

static void plan_passes(plan *p)
{
    int64_t channel_size = p->staging.channel_size;
    p->channels_per_pass = mt_even_share(
        mt_max(p->work->channels, 1),
        mt_min(mt_min(TAPS_PER_PASS / p->taps, CHANNELS_PER_PASS), STAGED_PER_PASS / channel_size));
    p->filters_per_item =
        p->is_depthwise
            ? mt_even_share(p->filters, DEPTHWISE_STAGED / channel_size)
            : mt_min(p->filters, mt_round_up(mt_even_share(p->filters, FILTERS_PER_ITEM), 4));
    p->filter_blocks = mt_divide_up(p->filters, p->filters_per_item);
    int64_t staged = p->is_depthwise ? p->filters_per_item : p->channels_per_pass;
    p->staged_bytes = mt_scratch_bytes(staged * channel_size + MT_CONVOLVE_SLACK, p->item_size);
}

static void convolve_item(const plan *p, mt_convolution_item at, char *scratch)
{
    const mt_convolving *w = p->work;
    const int64_t *lengths = w->result->shape + 2;
    int64_t size = p->item_size, pitch = p->staging.columns.extent;
    int64_t y = at.tile[MT_DOWN] * p->tile[MT_DOWN], x = at.tile[MT_ACROSS] * p->tile[MT_ACROSS];
    int64_t rows = mt_min(p->tile[MT_DOWN], lengths[MT_DOWN] - y);
    int64_t columns = mt_min(p->tile[MT_ACROSS], lengths[MT_ACROSS] - x);
    int64_t filter = at.group * p->filters + at.block * p->filters_per_item;
    int64_t channel = p->is_depthwise ? filter : at.group * w->channels;
    mt_taps taps = {
        .sums = scratch + p->staged_bytes,
        .staged = scratch,
        .bias = w->bias ? w->bias + filter * size : NULL,
        .offsets = p->offsets,
        .filters = mt_min(p->filters_per_item, p->filters - at.block * p->filters_per_item),
        .count = (rows - 1) * pitch + columns,
        .sums_stride = p->sums_stride,
        .weights_stride = w->channels * p->taps,
        .staged_stride = p->is_depthwise ? p->staging.channel_size : 0,
    };
    mt_planes planes = {
        .data = mt_plane_of(w->result, at.image, filter) + (y * lengths[MT_ACROSS] + x) * size,
        .rows = rows,
        .columns = columns,
        .pitch = pitch,
        .row_stride = lengths[MT_ACROSS],
        .plane_stride = lengths[MT_DOWN] * lengths[MT_ACROSS],
    };
    for (int64_t done = 0; done < w->channels || !taps.continues; taps.continues = true) {
        int64_t channels = mt_min(p->channels_per_pass, w->channels - done);
        if (channels > 0)
            p->routines->stage(scratch, mt_plane_of(w->x, at.image, channel + done),
                               p->is_depthwise ? taps.filters : channels, &p->staging,
                               y * w->windows[MT_DOWN].stride - w->windows[MT_DOWN].before,
                               x * w->windows[MT_ACROSS].stride - w->windows[MT_ACROSS].before);
        taps.weights = w->weights + (filter * w->channels + done) * p->taps * size;
        taps.taps = channels * p->taps;
        if (p->is_depthwise && p->taps == 9 && p->routines->convolve_nine(&taps, &planes))
            return;
        p->routines->convolve(&taps);
        done += channels;
    }
    for (int64_t k = 0; k < taps.filters; k++)
        p->routines->copy_rows((char *)planes.data + k * planes.plane_stride * size,
                               planes.row_stride, (char *)taps.sums + k * p->sums_stride * size,
                               pitch, rows, columns);
}

static void convolve_items(const void *job, int64_t first, int64_t end, char *scratch)
{
    const plan *p = job;
    /* What is never staged reaches only dropped sums, but a stray subnormal there would be slow. */
    memset(scratch, 0, (size_t)p->staged_bytes);
    for (int64_t index = first; index < end; index++)
        convolve_item(p, mt_convolution_item_at(index, p->groups, p->tiles, p->filter_blocks),
                      scratch);
}

mt_status mt_convolve_directly(mt_context *context, const mt_convolving *work)
{
    bool is_depthwise = work->channels == 1 && work->filters == 1;
    plan p = {.work = work,
              .routines = mt_nn_for(work->x->dtype),
              .is_depthwise = is_depthwise,
              .item_size = mt_dtype_size(work->x->dtype),
              .groups = is_depthwise ? 1 : work->groups,
              .filters = is_depthwise ? work->groups : work->filters,
              .taps = work->windows[MT_DOWN].size * work->windows[MT_ACROSS].size,
              .staging = mt_staging_of(work->x)};
    plan_tiles(&p);
    plan_passes(&p);
    p.offsets = mt_allocate(context, mt_scratch_bytes(p.channels_per_pass * p.taps, 8));
    if (p.offsets == NULL)
        return MT_NO_MEMORY;
    int64_t sums = p.filters_per_item * p.sums_stride;
    int64_t per_image = p.groups * p.tiles[MT_DOWN] * p.tiles[MT_ACROSS] * p.filter_blocks;
    mt_status status = list_offsets(context, &p);
    if (status == MT_OK)
        status = mt_run_items(context, convolve_items, &p, work->x->shape[0] * per_image,
                              mt_saturating_multiply(sums, work->channels * p.taps / 4 + 2),
                              p.staged_bytes + sums * p.item_size);
    mt_deallocate(context, p.offsets);
    return status;
}
