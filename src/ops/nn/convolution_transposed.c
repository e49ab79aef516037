/* A transposed convolution. The product of the weights and a tile of the input gives, for each
 * filter and tap, a tile that is added to the result a stride apart. Neighbouring tiles add to the
 * same elements, so they run one after another. Within a tile an item of work is some filters of
 * one group of one image. */
#include "ops/nn/convolution_methods.h"

#include "ops/copy/copy.h"
#include "ops/matmul/gemm.h"

#define TILE_PIXELS 256
#define ROWS_PER_PRODUCT 384 /* filters times taps */

typedef struct plan {
    const mt_convolving *work;
    const mt_nn_routines *routines;
    int64_t item_size, taps, filters_per_item, filter_blocks, product_bytes;
    int64_t corner[2], tile[2]; /* of the input, in this round: whole rows, or part of one */
} plan;

/* Which of the tile's elements along `axis` land inside the result by one tap. Sets `place` to
 * where the first of them lands. */
static mt_span landing(const plan *p, int axis, int64_t tap, int64_t *place)
{
    const mt_window *window = &p->work->windows[axis];
    int64_t origin = p->corner[axis] * window->stride - window->before + tap * window->dilation;
    mt_span span =
        mt_span_inside(origin, window->stride, p->tile[axis], p->work->result->shape[2 + axis]);
    *place = origin + span.first * window->stride;
    return span;
}

static void scatter_tap(const plan *p, char *plane, int64_t tap, const char *addends)
{
    const mt_window *windows = p->work->windows;
    int64_t y, x, width = p->work->result->shape[3], pitch = p->tile[MT_ACROSS];
    mt_span rows = landing(p, MT_DOWN, tap / windows[MT_ACROSS].size, &y);
    mt_span columns = landing(p, MT_ACROSS, tap % windows[MT_ACROSS].size, &x);
    if (rows.count > 0 && columns.count > 0)
        p->routines->scatter_rows(plane + (y * width + x) * p->item_size,
                                  rows.count > 1 ? width * windows[MT_DOWN].stride : 0,
                                  windows[MT_ACROSS].stride,
                                  addends + (rows.first * pitch + columns.first) * p->item_size,
                                  pitch, rows.count, columns.count);
}

static void convolve_item(const plan *p, mt_convolution_item at, char *scratch)
{
    const mt_convolving *w = p->work;
    mt_dtype dtype = w->x->dtype;
    int64_t size = p->item_size, pixels = p->tile[MT_DOWN] * p->tile[MT_ACROSS];
    int64_t corner = p->corner[MT_DOWN] * w->x->shape[3] + p->corner[MT_ACROSS];
    int64_t per_channel = w->filters * p->taps, per_item = p->filters_per_item * p->taps;
    mt_tile image = {mt_plane_of(w->x, at.image, at.group * w->channels) + corner * size,
                     dtype,
                     w->channels,
                     pixels,
                     w->x->strides[1],
                     size};
    mt_tile weights =
        mt_tile_dense((char *)w->weights + at.group * w->channels * per_channel * size, dtype,
                      w->channels, per_channel);
    int64_t end = mt_min((at.block + 1) * per_item, per_channel);
    for (int64_t first = at.block * per_item; first < end; first += ROWS_PER_PRODUCT) {
        int64_t rows = mt_min(ROWS_PER_PRODUCT, end - first);
        mt_tile part = mt_tile_part(&weights, 0, first, w->channels, rows);
        mt_gemm(&(mt_product){mt_tile_dense(scratch, dtype, rows, pixels),
                              mt_tile_transposed(&part), image, dtype, false},
                scratch + p->product_bytes);
        for (int64_t row = first; row < first + rows; row++)
            scatter_tap(p, mt_plane_of(w->result, at.image, at.group * w->filters + row / p->taps),
                        row % p->taps, scratch + (row - first) * pixels * size);
    }
}

static void convolve_items(const void *job, int64_t index, int64_t end, char *scratch)
{
    static const int64_t one_tile[] = {1, 1};
    const plan *p = job;
    for (; index < end; index++)
        convolve_item(p, mt_convolution_item_at(index, p->work->groups, one_tile, p->filter_blocks),
                      scratch);
}

static mt_status convolve_tile(mt_context *context, plan *p)
{
    const mt_convolving *w = p->work;
    int64_t pixels = p->tile[MT_DOWN] * p->tile[MT_ACROSS];
    int64_t per_item = p->filters_per_item * p->taps, rows = mt_min(per_item, ROWS_PER_PRODUCT);
    int64_t cost = mt_saturating_multiply(per_item * pixels, w->channels / 4 + 2);
    p->product_bytes = mt_scratch_bytes(rows * pixels, p->item_size);
    MT_TRY(mt_run_items(
        context, convolve_items, p, w->x->shape[0] * w->groups * p->filter_blocks, cost,
        p->product_bytes + mt_gemm_scratch_size(w->x->dtype, rows, pixels, w->channels)));
    return mt_poll(context, cost);
}

static mt_status fill_with_bias(mt_context *context, const mt_convolving *work)
{
    double zero = 0;
    int64_t lengths[] = {work->bias ? work->result->shape[1] : 1, 1, 1};
    mt_view bias;
    mt_view_of_memory(&bias, work->bias ? (void *)work->bias : &zero, work->result->dtype,
                      (mt_shape){3, lengths});
    return mt_op_assign(context, work->result, &bias, NULL);
}

mt_status mt_convolve_transposed(mt_context *context, const mt_convolving *work)
{
    plan p = {.work = work,
              .routines = mt_nn_for(work->x->dtype),
              .item_size = mt_dtype_size(work->x->dtype),
              .taps = work->windows[MT_DOWN].size * work->windows[MT_ACROSS].size};
    p.filters_per_item = mt_even_share(work->filters, ROWS_PER_PRODUCT / p.taps);
    p.filter_blocks = mt_divide_up(work->filters, p.filters_per_item);
    MT_TRY(fill_with_bias(context, work));
    /* With few channels a tile is larger, so that it is worth planning. */
    int64_t pixels = work->channels < 16 ? 4 * TILE_PIXELS : TILE_PIXELS;
    int64_t height = work->channels > 0 ? work->x->shape[2] : 0, width = work->x->shape[3];
    int64_t down = mt_even_share(work->x->shape[2], pixels / width);
    for (p.corner[MT_DOWN] = 0; p.corner[MT_DOWN] < height; p.corner[MT_DOWN] += down)
        for (p.corner[MT_ACROSS] = 0; p.corner[MT_ACROSS] < width; p.corner[MT_ACROSS] += pixels) {
            p.tile[MT_DOWN] = mt_min(down, height - p.corner[MT_DOWN]);
            p.tile[MT_ACROSS] = mt_min(pixels, width - p.corner[MT_ACROSS]);
            MT_TRY(convolve_tile(context, &p));
        }
    return MT_OK;
}
