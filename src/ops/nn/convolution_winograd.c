/* 3x3 filters by Winograd's F(2x2, 3x3), which takes 16 multiplications for a tile of four outputs
 * and not 36. Weights and pixels are transformed to 16 points (kernel/nn/winograd.h), each point
 * has its own matrix product over the channels, and the sums are transformed back. An item of work
 * is a block of tiles for some filters, and transforms what it needs as it goes.
 *
 * The transforms subtract, so an infinity would become NaN. A result that is not finite is
 * therefore computed again, directly. */
#include "ops/nn/convolution_methods.h"

#include "base/prefetch.h"
#include "kernel/gemm.h"

#include <stdatomic.h>

#define LEAST_CHANNELS 16 /* and filters, and tiles, to repay the transforms */
#define TILES_PER_ITEM 112
#define FILTERS_PER_ITEM 128
#define FILTERS_PER_STEP 12
#define POINTS_PER_PASS 4096 /* channels times tiles, so that they stay in the second cache */
#define ROW_UNIT 16
#define SIZE ((int64_t)sizeof(float))

typedef struct plan {
    const mt_convolving *work;
    const mt_nn_routines *routines;
    const mt_winograd_routines *transforms;
    const mt_gemm_loops *products;
    int64_t block[2], blocks[2]; /* of tiles */
    int64_t filters_per_item, filter_blocks, channels_per_pass;
    mt_staging staging;
    mt_points weights, image, sums; /* without their data */
    int64_t staged_size;
    atomic_bool *has_overflowed;
} plan;

/* One item's share of the work, and its scratch space. */
typedef struct item {
    int64_t image, filter, channel, y, x, down, across;
    float *staged;
    mt_points weights, pixels, sums;
} item;

static int64_t tiles_along(const mt_convolving *work, int axis)
{
    return mt_divide_up(work->result->shape[2 + axis], 2);
}

bool mt_winograd_suits(const mt_convolving *work)
{
    for (int axis = MT_DOWN; axis <= MT_ACROSS; axis++) {
        const mt_window *window = &work->windows[axis];
        if (window->size != 3 || window->stride != 1 || window->dilation != 1 ||
            tiles_along(work, axis) < 3)
            return false;
    }
    int64_t tiles = tiles_along(work, MT_DOWN) * tiles_along(work, MT_ACROSS);
    return work->x->dtype == MT_FLOAT32 &&
           mt_min(tiles, mt_min(work->channels, work->filters)) >= LEAST_CHANNELS;
}

static mt_points points_of(int64_t rows, int64_t columns)
{
    int64_t stride = mt_round_up(columns, ROW_UNIT);
    return (mt_points){NULL, rows, stride, mt_odd_lines(rows * stride + ROW_UNIT, SIZE)};
}

static void plan_items(plan *p)
{
    const mt_convolving *w = p->work;
    mt_staged_axis *axes[] = {&p->staging.rows, &p->staging.columns};
    p->block[MT_ACROSS] = mt_even_share(tiles_along(w, MT_ACROSS), TILES_PER_ITEM / 2);
    p->block[MT_DOWN] =
        mt_even_share(tiles_along(w, MT_DOWN), TILES_PER_ITEM / p->block[MT_ACROSS]);
    for (int axis = MT_DOWN; axis <= MT_ACROSS; axis++) {
        p->blocks[axis] = mt_divide_up(tiles_along(w, axis), p->block[axis]);
        axes[axis]->stride = axes[axis]->phases = axes[axis]->phase_step = 1;
        axes[axis]->extent = 2 * p->block[axis] + 2;
    }
    int64_t tiles = p->block[MT_DOWN] * p->block[MT_ACROSS];
    int64_t most = mt_min(mt_max(POINTS_PER_PASS / tiles, 64), 128);
    p->channels_per_pass = mt_round_up(mt_even_share(w->channels, most), ROW_UNIT);
    p->filters_per_item = mt_even_share(w->filters, FILTERS_PER_ITEM);
    p->filter_blocks = mt_divide_up(w->filters, p->filters_per_item);
    p->staging.channel_size = axes[MT_DOWN]->extent * axes[MT_ACROSS]->extent;
    p->staged_size =
        mt_odd_lines(p->channels_per_pass * p->staging.channel_size + MT_CONVOLVE_SLACK, SIZE);
    p->weights = points_of(FILTERS_PER_STEP, p->channels_per_pass);
    p->image = points_of(p->channels_per_pass, tiles);
    p->sums = points_of(p->filters_per_item, tiles);
}

static item item_at(const plan *p, int64_t index, float *scratch)
{
    const mt_convolving *w = p->work;
    mt_convolution_item at = mt_convolution_item_at(index, w->groups, p->blocks, p->filter_blocks);
    int64_t y = at.tile[MT_DOWN] * p->block[MT_DOWN], x = at.tile[MT_ACROSS] * p->block[MT_ACROSS];
    item it = {.image = at.image,
               .filter = at.group * w->filters + at.block * p->filters_per_item,
               .channel = at.group * w->channels,
               .y = 2 * y,
               .x = 2 * x,
               .down = mt_min(p->block[MT_DOWN], tiles_along(w, MT_DOWN) - y),
               .across = mt_min(p->block[MT_ACROSS], tiles_along(w, MT_ACROSS) - x),
               .staged = scratch,
               .weights = p->weights,
               .pixels = p->image,
               .sums = p->sums};
    it.weights.data = scratch + p->staged_size;
    it.pixels.data = it.weights.data + MT_WINOGRAD_POINTS * it.weights.point_stride;
    it.sums.data = it.pixels.data + MT_WINOGRAD_POINTS * it.pixels.point_stride;
    it.sums.rows = mt_min(p->filters_per_item, w->filters - at.block * p->filters_per_item);
    return it;
}

/* Adds the staged channels, which start at `channel`, to the sums of a few filters. Meanwhile it
 * fetches the weights of the next few. */
static void multiply_step(const plan *p, item *it, int64_t first, int64_t channel)
{
    int64_t stride = 9 * p->work->channels, depth = it->pixels.rows;
    const float *weights = (const float *)p->work->weights + (it->filter + first) * stride;
    it->weights.rows = mt_min(FILTERS_PER_STEP, it->sums.rows - first);
    p->transforms->from_weights(&it->weights, weights + 9 * channel, stride, depth);
    mt_gemm_block block = {.rows = it->weights.rows,
                           .columns = mt_round_up(it->down * it->across, p->products->lanes),
                           .depth = depth,
                           .c_row_stride = it->sums.row_stride * SIZE,
                           .a_row_stride = it->weights.row_stride * SIZE,
                           .a_column_stride = SIZE,
                           .b_row_stride = it->pixels.row_stride * SIZE,
                           .b_panel_stride = p->products->panel_columns * SIZE,
                           .accumulate = channel > 0};
    float *sums = it->sums.data + first * it->sums.row_stride;
    for (int64_t point = 0; point < MT_WINOGRAD_POINTS; point++) {
        if (point < FILTERS_PER_STEP)
            mt_prefetch_span(weights + 9 * channel,
                             (uintptr_t)((FILTERS_PER_STEP + point) * stride * SIZE),
                             (size_t)(9 * depth * SIZE));
        block.c = (char *)(sums + point * it->sums.point_stride);
        block.a = (const char *)(it->weights.data + point * it->weights.point_stride);
        block.b = (const char *)(it->pixels.data + point * it->pixels.point_stride);
        p->products->multiply(&block);
    }
}

/* The pixels pass through the space of the image's points, which is free by now. */
static void store_results(const plan *p, const item *it)
{
    const mt_convolving *w = p->work;
    int64_t width = w->result->shape[3], pitch = 2 * it->sums.row_stride;
    int64_t rows = mt_min(2 * it->down, w->result->shape[2] - it->y);
    int64_t columns = mt_min(2 * it->across, width - it->x);
    for (int64_t k = 0; k < it->sums.rows; k++) {
        float bias = w->bias ? ((const float *)w->bias)[it->filter + k] : 0;
        float *to = (float *)mt_plane_of(w->result, it->image, it->filter + k) + it->y * width;
        if (!p->transforms->to_image(it->pixels.data, pitch, &it->sums, k, bias,
                                     it->down * it->across))
            atomic_store(p->has_overflowed, true);
        for (int64_t lower = 0; lower < mt_min(rows, 2); lower++)
            p->routines->copy_rows(to + lower * width + it->x, 2 * width,
                                   it->pixels.data + lower * pitch, 2 * it->across,
                                   (rows + 1 - lower) / 2, columns);
    }
}

static void convolve_items(const void *job, int64_t index, int64_t end, char *scratch)
{
    const plan *p = job;
    const mt_convolving *w = p->work;
    for (; index < end && !atomic_load(p->has_overflowed); index++) {
        item it = item_at(p, index, (float *)scratch);
        for (int64_t done = 0; done < w->channels; done += p->channels_per_pass) {
            it.pixels.rows = mt_min(p->channels_per_pass, w->channels - done);
            p->routines->stage(it.staged, mt_plane_of(w->x, it.image, it.channel + done),
                               it.pixels.rows, &p->staging, it.y - w->windows[MT_DOWN].before,
                               it.x - w->windows[MT_ACROSS].before);
            p->transforms->from_image(&it.pixels, it.staged, &p->staging, it.down, it.across);
            for (int64_t first = 0; first < it.sums.rows; first += FILTERS_PER_STEP)
                multiply_step(p, &it, first, done);
        }
        store_results(p, &it);
    }
}

mt_status mt_convolve_by_winograd(mt_context *context, const mt_convolving *work)
{
    atomic_bool has_overflowed = false;
    plan p = {.work = work,
              .routines = mt_nn_for(MT_FLOAT32),
              .transforms = mt_nn()->winograd,
              .products = mt_gemm_loops_for(MT_FLOAT32),
              .staging = mt_staging_of(work->x),
              .has_overflowed = &has_overflowed};
    plan_items(&p);
    int64_t per_image = work->groups * p.blocks[MT_DOWN] * p.blocks[MT_ACROSS] * p.filter_blocks;
    int64_t points = p.weights.point_stride + p.image.point_stride + p.sums.point_stride;
    MT_TRY(mt_run_items(context, convolve_items, &p, work->x->shape[0] * per_image,
                        4 * p.sums.point_stride * work->channels,
                        (p.staged_size + MT_WINOGRAD_POINTS * points) * SIZE));
    return atomic_load(&has_overflowed) ? mt_convolve_directly(context, work) : MT_OK;
}
