/* Resampling both axes of uint8 images, which are read where they lie, with any strides.
 *
 * An item of work is a band of the output's rows, in up to four channels. Each input row that it
 * needs is resampled across into a ring, and each output row is a blend of the ring's. So there is
 * never an intermediate image, and rows that no output needs are never read. The ring holds bytes,
 * rounded and clipped as Pillow's and PyTorch's are between their two passes. */
#include "ops/nn/filters.h"

#include "core/extent.h"
#include "ops/copy/copy.h"
#include "ops/walk/pack.h"

#include <string.h>

#define PRODUCTS_PER_ITEM (1 << 23)
#define GROUP 4 /* channels */

enum {
    DOWN,
    ACROSS
};

typedef struct plan {
    const mt_nn_kernels *kernels;
    const mt_view *in, *out;
    const char *end; /* of the input's memory */
    mt_resampling tables[2];
    int64_t taps[2];
    bool keeps_width;
    int64_t groups, bands, band_height;
    int64_t run, slot;            /* bytes in the ring for a channel of a row, and for the row */
    int64_t list_size, ring_size; /* the scratch space holds these, and then a row of pixels */
} plan;

/* `row` has a pixel in each of its rows, and a channel in each column. */
static void resample_row(const plan *p, uint8_t *slot, const mt_tile *row, char *staged)
{
    if (p->keeps_width) {
        mt_tile_copy(&(mt_tile){(char *)slot, MT_UINT8, row->rows, row->columns, 1, p->run}, row);
        return;
    }
    mt_pixels pixels = {(const uint8_t *)row->data, (int)row->row_stride, (int)row->columns};
    bool is_direct = (row->columns == 1 || row->column_stride == 1) && row->row_stride >= 1 &&
                     row->row_stride <= GROUP &&
                     p->end - row->data >= row->rows * row->row_stride + MT_PIXELS_SLACK;
    if (!is_direct) {
        mt_pack(staged, MT_UINT8, row);
        memset(staged + row->rows * row->columns, 0, MT_PIXELS_SLACK);
        pixels.data = (const uint8_t *)staged;
        pixels.stride = pixels.channels;
    }
    p->kernels->resample_pixels(slot, p->run, p->out->shape[3], &pixels, &p->tables[ACROSS]);
}

static void blend_row(const plan *p, char *out, int64_t channels, int64_t y, char *scratch)
{
    const mt_resampling *down = &p->tables[DOWN];
    const uint8_t **rows = (const uint8_t **)scratch, *ring = (uint8_t *)scratch + p->list_size;
    int64_t taps = p->taps[DOWN], even = taps + taps % 2;
    for (int64_t tap = 0, slot = down->starts[y] % taps; tap < even; tap++) {
        rows[tap] = ring + slot * p->slot;
        slot = slot + 1 < taps ? slot + 1 : 0;
    }
    for (int64_t channel = 0; channel < channels; channel++)
        p->kernels->blend_bytes((uint8_t *)out + channel * p->out->strides[1], p->out->shape[3],
                                rows, channel * p->run,
                                (const int16_t *)down->weights + y * down->taps, even, down->shift);
}

static void resample_band(const plan *p, int64_t image, int64_t channel, int64_t top, char *scratch)
{
    const int64_t *strides = p->in->strides, taps = p->taps[DOWN];
    char *in = p->in->data + image * strides[0] + channel * strides[1];
    char *out = p->out->data + image * p->out->strides[0] + channel * p->out->strides[1];
    char *ring = scratch + p->list_size;
    mt_tile row = {in,         MT_UINT8,  p->in->shape[3], mt_min(GROUP, p->in->shape[1] - channel),
                   strides[3], strides[1]};
    memset(ring, 0, (size_t)p->ring_size); /* since blending reads past the end of a run */
    for (int64_t y = top, next = 0; y < mt_min(top + p->band_height, p->out->shape[2]); y++) {
        int64_t start = p->tables[DOWN].starts[y];
        for (next = mt_max(next, start); next < start + taps; next++) {
            row.data = in + next * strides[2];
            resample_row(p, (uint8_t *)ring + next % taps * p->slot, &row, ring + p->ring_size);
        }
        blend_row(p, out + y * p->out->strides[2], row.columns, y, scratch);
    }
}

static void resample_bands(const void *job, int64_t item, int64_t end, char *scratch)
{
    const plan *p = job;
    for (; item < end; item++)
        resample_band(p, item / p->bands / p->groups, item / p->bands % p->groups * GROUP,
                      item % p->bands * p->band_height, scratch);
}

static mt_status resample(mt_context *context, plan *p, const mt_resizing *resizings)
{
    const int64_t *from = p->in->shape, *to = p->out->shape;
    p->keeps_width = from[3] == to[3] && resizings[ACROSS].step == 1;
    for (int k = DOWN; k <= (p->keeps_width ? DOWN : ACROSS); k++)
        MT_TRY(mt_filter_tabulate(context, &p->tables[k], &p->taps[k], &resizings[k], from[2 + k],
                                  MT_UINT8));
    int64_t taps = p->taps[DOWN], fresh_rows = mt_min(taps, mt_divide_up(from[2], to[2]));
    int64_t row_cost = mt_saturating_multiply(to[3], fresh_rows * p->tables[ACROSS].taps + taps);
    p->band_height = mt_min(to[2], mt_divide_up(PRODUCTS_PER_ITEM, row_cost));
    p->bands = mt_divide_up(to[2], p->band_height);
    p->groups = mt_divide_up(to[1], GROUP);
    p->run = mt_scratch_bytes(to[3], 1);
    p->slot = mt_min(to[1], GROUP) * p->run;
    p->list_size = mt_scratch_bytes(taps + 1, sizeof(void *));
    p->ring_size = mt_scratch_bytes(taps, p->slot);
    return mt_run_items(
        context, resample_bands, p, to[0] * p->groups * p->bands, p->band_height * row_cost,
        p->list_size + p->ring_size + mt_scratch_bytes(from[3], GROUP) + MT_PIXELS_SLACK);
}

static mt_status resize(mt_context *context, mt_output *output, const mt_view *x,
                        const mt_resizing *resizings)
{
    int64_t lengths[] = {x->shape[0], x->shape[1], resizings[DOWN].length,
                         resizings[ACROSS].length};
    MT_TRY(mt_output_begin(context, output, MT_UINT8, MT_UINT8, (mt_shape){4, lengths}));
    plan p = {
        .kernels = mt_nn(), .in = x, .out = &output->view, .end = x->data + mt_view_extent(x).high};
    mt_status status = mt_view_size(p.out) > 0 ? resample(context, &p, resizings) : MT_OK;
    mt_filter_free(context, &p.tables[DOWN]);
    mt_filter_free(context, &p.tables[ACROSS]);
    return mt_output_finish(context, output, status);
}

/* An item cannot be interrupted, and may read a whole image. So that must fit in memory, which a
 * broadcast need not. */
mt_status mt_op_resize_bytes(mt_context *context, mt_output *output, const mt_view *x,
                             const mt_resizing *resizings)
{
    mt_view plane, dense;
    mt_view_derive(&plane, x);
    for (int axis = 2; axis < 4; axis++)
        mt_view_append_axis(&plane, x->shape[axis], x->strides[axis]);
    if (!mt_view_overlaps_itself(&plane))
        return resize(context, output, x, resizings);
    MT_TRY(mt_op_copy(context, &dense, x));
    mt_status status = resize(context, output, &dense, resizings);
    mt_view_release(context, &dense);
    return status;
}
