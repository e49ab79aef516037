/* Pooling, in two steps: a window's rows become one line, and then windows slide along that. An
 * item of work is part of one row of the output. */
#include "ops/nn/common.h"

#define TAPS_PER_ITEM (1 << 20)

enum {
    DOWN,
    ACROSS
};

typedef struct plan {
    const mt_nn_routines *routines;
    const mt_pooling *pooling;
    const void *image;
    char *result;
    mt_dtype dtype;
    int64_t in[2], out[2];
    int64_t part_width, parts;
} plan;

/* How many elements an average counts along one axis. */
static inline int64_t counted(const plan *p, int axis, int64_t place)
{
    const mt_window *window = &p->pooling->windows[axis];
    int64_t margin = p->pooling->counts_padding ? window->before : 0;
    int64_t start = place * window->stride - window->before;
    return mt_min(start + window->size, p->in[axis] + margin) - mt_max(start, -margin);
}

static void divide_sums(const plan *p, char *sums, int64_t row, int64_t first, int64_t count)
{
    int64_t rows = counted(p, DOWN, row), fixed = p->pooling->divisor;
    for (int64_t k = 0; k < count; k++) {
        int64_t divisor = fixed ? fixed : rows * counted(p, ACROSS, first + k);
        if (p->dtype == MT_FLOAT32)
            ((float *)sums)[k] /= (float)divisor;
        else
            ((double *)sums)[k] /= (double)divisor;
    }
}

static void pool_part(const plan *p, int64_t plane, int64_t row, int64_t first, char *line)
{
    const mt_window *down = &p->pooling->windows[DOWN], *across = &p->pooling->windows[ACROSS];
    int64_t size = mt_dtype_size(p->dtype), width = p->in[ACROSS];
    int64_t count = mt_min(p->part_width, p->out[ACROSS] - first);
    int64_t y = row * down->stride - down->before, x = first * across->stride - across->before;
    int64_t left = mt_max(x, 0);
    int64_t right =
        mt_min(width, x + (count - 1) * across->stride + (across->size - 1) * across->dilation + 1);
    mt_span rows = mt_span_inside(y, down->dilation, down->size, p->in[DOWN]);
    int64_t top = rows.count > 0 ? y + rows.first * down->dilation : 0;
    bool maximum = p->pooling->maximum;
    p->routines->pool_rows(
        line, (const char *)p->image + ((plane * p->in[DOWN] + top) * width + left) * size,
        rows.count, rows.count > 1 ? down->dilation * width : 0, right - left, maximum);

    char *out = p->result + ((plane * p->out[DOWN] + row) * p->out[ACROSS] + first) * size;
    mt_windows windows = {right - left,   count,        x - left,
                          across->stride, across->size, across->dilation};
    p->routines->pool_line(out, line, &windows, maximum);
    if (!maximum)
        divide_sums(p, out, row, first, count);
}

static void pool_items(const void *job, int64_t first, int64_t end, char *scratch)
{
    const plan *p = job;
    int64_t part = first % p->parts, row = first / p->parts % p->out[DOWN];
    for (int64_t plane = first / p->parts / p->out[DOWN]; first < end; first++) {
        pool_part(p, plane, row, part * p->part_width, scratch);
        if (++part < p->parts)
            continue;
        part = 0;
        if (++row == p->out[DOWN]) {
            row = 0;
            plane++;
        }
    }
}

static mt_status pool(mt_context *context, mt_holdings *holdings, const mt_view *result,
                      const mt_view *x, const mt_pooling *pooling)
{
    int last = x->ndim - 1;
    plan p = {.routines = mt_nn_for(result->dtype),
              .pooling = pooling,
              .result = result->data,
              .dtype = result->dtype,
              .in = {x->shape[last - 1], x->shape[last]},
              .out = {result->shape[last - 1], result->shape[last]}};
    MT_TRY(mt_hold_contiguous(context, holdings, &p.image, x, p.dtype));
    int64_t taps = mt_min(pooling->windows[ACROSS].size, p.in[ACROSS]);
    p.part_width = mt_min(p.out[ACROSS], mt_divide_up(TAPS_PER_ITEM, taps));
    p.parts = mt_divide_up(p.out[ACROSS], p.part_width);
    int64_t rows = mt_min(pooling->windows[DOWN].size, p.in[DOWN]);
    return mt_run_items(context, pool_items, &p, mt_view_size(result) / p.out[ACROSS] * p.parts,
                        rows * p.in[ACROSS] / p.parts + p.part_width * taps,
                        p.in[ACROSS] * mt_dtype_size(p.dtype));
}

mt_status mt_op_pool2d(mt_context *context, mt_output *output, const mt_view *x,
                       const mt_pooling *pooling)
{
    const mt_view *result = &output->view;
    /* A float holds any small integer exactly, and a maximum rounds nothing. */
    mt_dtype dtype = x->dtype, wide = mt_dtype_size(dtype) < 4 ? MT_FLOAT32 : MT_FLOAT64;
    if (!pooling->maximum || !mt_dtype_is(dtype, MT_KIND_INTEGER) || mt_dtype_size(dtype) > 4) {
        MT_TRY(mt_nn_dtype(context, output, &dtype, &x, 1));
        wide = mt_dtype_widened(dtype);
    }
    for (const mt_window *window = pooling->windows; window < pooling->windows + 2; window++)
        if (window->before > window->size / 2)
            return mt_fail(context, MT_INVALID,
                           "padding %" PRId64 " is more than half the kernel_size %" PRId64,
                           window->before, window->size);
    mt_dims shape;
    MT_TRY(mt_windowed_shape(context, &shape, x, pooling->windows, pooling->rounds_up));
    MT_TRY(mt_output_begin(context, output, dtype, wide, mt_shape_of_dims(&shape)));
    mt_holdings holdings = {0};
    mt_status status =
        mt_view_size(result) > 0 ? pool(context, &holdings, result, x, pooling) : MT_OK;
    mt_release_holdings(context, &holdings);
    return mt_output_finish(context, output, status);
}
