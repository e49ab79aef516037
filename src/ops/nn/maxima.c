/* The gradient of max pooling, and that gradient's own. Windows that overlap add to the same
 * elements, so an item of work is some rows of windows in one plane, and a round has one item for
 * each plane. */
#include "ops/nn/common.h"
#include "ops/nn/gradients.h"

#include "core/extent.h"

#include <math.h>
#include <string.h>

#define TAPS_PER_ITEM (1 << 20)

typedef struct plan {
    const mt_window *down, *across;
    const void *x, *values;
    void *result;
    bool spreads;
    int64_t height, width, rows, columns; /* of a plane, in elements and in windows */
    int64_t first, end;                   /* the windows of this round */
} plan;

/* As in PyTorch, the last NaN wins, and else the first of the largest. A window of nothing but
 * padding has no place. */
#define DEFINE_FOLLOW(name, real)                                                                  \
    static void name(const void *job, int64_t plane, int64_t end, char *scratch)                   \
    {                                                                                              \
        (void)scratch;                                                                             \
        const plan *p = job;                                                                       \
        const real *x = p->x, *values = p->values;                                                 \
        real *result = p->result;                                                                  \
        for (; plane < end; plane++)                                                               \
            for (int64_t k = p->first; k < p->end; k++) {                                          \
                int64_t top = k / p->columns * p->down->stride - p->down->before;                  \
                int64_t left = k % p->columns * p->across->stride - p->across->before;             \
                mt_span ys = mt_span_inside(top, p->down->dilation, p->down->size, p->height);     \
                mt_span xs = mt_span_inside(left, p->across->dilation, p->across->size, p->width); \
                int64_t place = -1, window = plane * p->rows * p->columns + k;                     \
                for (int64_t i = ys.first; i < ys.first + ys.count; i++)                           \
                    for (int64_t j = xs.first; j < xs.first + xs.count; j++) {                     \
                        int64_t at =                                                               \
                            (plane * p->height + top + i * p->down->dilation) * p->width + left +  \
                            j * p->across->dilation;                                               \
                        place = place < 0 || x[at] > x[place] || isnan(x[at]) ? at : place;        \
                    }                                                                              \
                if (place >= 0)                                                                    \
                    result[p->spreads ? place : window] += values[p->spreads ? window : place];    \
            }                                                                                      \
    }

DEFINE_FOLLOW(follow_floats, float)
DEFINE_FOLLOW(follow_doubles, double)

static mt_status follow(mt_context *context, mt_holdings *holdings, plan *p, const mt_view *result,
                        const mt_view *x, const mt_view *values)
{
    MT_TRY(mt_hold_contiguous(context, holdings, &p->x, x, result->dtype));
    MT_TRY(mt_hold_contiguous(context, holdings, &p->values, values, result->dtype));
    p->result = result->data;
    memset(result->data, 0, (size_t)mt_view_bytes(result));
    int64_t taps = mt_min(p->down->size, p->height) * mt_min(p->across->size, p->width);
    int64_t planes = mt_view_size(x) / p->height / p->width, windows = p->rows * p->columns;
    mt_item_task task = result->dtype == MT_FLOAT32 ? follow_floats : follow_doubles;
    for (p->first = 0; p->first < windows; p->first = p->end) {
        p->end = mt_min(windows, p->first + mt_divide_up(TAPS_PER_ITEM, taps));
        MT_TRY(mt_run_items(context, task, p, planes, (p->end - p->first) * taps, 0));
        MT_TRY(mt_poll(context, (p->end - p->first) * taps));
    }
    return MT_OK;
}

mt_status mt_op_follow_maxima(mt_context *context, mt_output *output, const mt_view *x,
                              const mt_view *values, const mt_pooling *pooling, bool spreads)
{
    const mt_view *result = &output->view;
    mt_dtype dtype;
    mt_dims dims;
    MT_TRY(mt_nn_dtype(context, output, &dtype, (const mt_view *[]){x, values}, 2));
    MT_TRY(mt_windowed_shape(context, &dims, x, pooling->windows, pooling->rounds_up));
    mt_shape pooled = mt_shape_of_dims(&dims), whole = mt_shape_of(x);
    if (!mt_shape_equal(mt_shape_of(values), spreads ? pooled : whole))
        return mt_fail(context, MT_INVALID, "values of shape %s do not suit x of shape %s",
                       MT_SHAPE_TEXT(values), MT_SHAPE_TEXT(x));
    int last = x->ndim - 1;
    plan p = {.down = &pooling->windows[0],
              .across = &pooling->windows[1],
              .spreads = spreads,
              .height = x->shape[last - 1],
              .width = x->shape[last],
              .rows = dims.at[last - 1],
              .columns = dims.at[last]};
    MT_TRY(
        mt_output_begin(context, output, dtype, mt_dtype_widened(dtype), spreads ? whole : pooled));
    mt_holdings holdings = {0};
    mt_status status =
        mt_view_size(result) > 0 ? follow(context, &holdings, &p, result, x, values) : MT_OK;
    mt_release_holdings(context, &holdings);
    return mt_output_finish(context, output, status);
}
