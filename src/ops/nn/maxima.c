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
    mt_window down, across;
    const void *x, *values;
    void *result;
    bool spreads;
    int64_t height, width, rows, columns;     /* of a plane, in elements and in windows */
    int64_t row, end_row, column, end_column; /* the windows of this round */
} plan;

MT_INLINE double load(const void *elements, int64_t place, bool is_wide)
{
    return is_wide ? ((const double *)elements)[place] : ((const float *)elements)[place];
}

/* The place of the first of the largest in a window that starts at `corner`. The data is irregular,
 * so there is no branch on it, but for a NaN: as in PyTorch, the last of those wins. */
MT_INLINE int64_t find_largest(const plan *p, int64_t corner, int64_t rows, int64_t columns,
                               bool is_wide)
{
    int64_t place = corner, down = p->down.dilation, across = p->across.dilation;
    double largest = -INFINITY, sum = 0;
    for (int64_t i = 0; i < rows; i++)
        for (int64_t j = 0; j < columns; j++) {
            int64_t at = corner + i * down * p->width + j * across;
            double value = load(p->x, at, is_wide);
            place += (at - place) & -(int64_t)(value > largest);
            largest = value > largest ? value : largest;
            sum += value;
        }
    for (int64_t k = 0; isnan(sum) && k < rows * columns; k++) {
        int64_t at = corner + k / columns * down * p->width + k % columns * across;
        place = isnan(load(p->x, at, is_wide)) ? at : place;
    }
    return place;
}

MT_INLINE void carry(const plan *p, int64_t to, int64_t from, bool is_wide)
{
    if (is_wide)
        ((double *)p->result)[to] += ((const double *)p->values)[from];
    else
        ((float *)p->result)[to] += ((const float *)p->values)[from];
}

MT_INLINE void follow_row(const plan *p, int64_t plane, int64_t row, bool is_wide)
{
    int64_t top = row * p->down.stride - p->down.before;
    mt_span ys = mt_span_inside(top, p->down.dilation, p->down.size, p->height);
    if (ys.count == 0)
        return;
    int64_t line = (plane * p->height + top + ys.first * p->down.dilation) * p->width;
    for (int64_t column = p->column; column < p->end_column; column++) {
        int64_t left = column * p->across.stride - p->across.before;
        mt_span xs = mt_span_inside(left, p->across.dilation, p->across.size, p->width);
        int64_t corner = line + left + xs.first * p->across.dilation;
        int64_t place = ys.count == 2 && xs.count == 2
                            ? find_largest(p, corner, 2, 2, is_wide)
                            : find_largest(p, corner, ys.count, xs.count, is_wide);
        int64_t window = (plane * p->rows + row) * p->columns + column;
        if (xs.count > 0)
            carry(p, p->spreads ? place : window, p->spreads ? window : place, is_wide);
    }
}

MT_INLINE void follow_planes(plan p, int64_t plane, int64_t end, bool is_wide)
{
    for (; plane < end; plane++)
        for (int64_t row = p.row; row < p.end_row; row++)
            follow_row(&p, plane, row, is_wide);
}

static void follow_floats(const void *job, int64_t first, int64_t end, char *scratch)
{
    (void)scratch;
    follow_planes(*(const plan *)job, first, end, false);
}

static void follow_doubles(const void *job, int64_t first, int64_t end, char *scratch)
{
    (void)scratch;
    follow_planes(*(const plan *)job, first, end, true);
}

static mt_status follow(mt_context *context, mt_holdings *holdings, plan *p, const mt_view *result,
                        const mt_view *x, const mt_view *values)
{
    MT_TRY(mt_hold_contiguous(context, holdings, &p->x, x, result->dtype));
    MT_TRY(mt_hold_contiguous(context, holdings, &p->values, values, result->dtype));
    p->result = result->data;
    memset(result->data, 0, (size_t)mt_view_bytes(result));
    int64_t taps = mt_min(p->down.size, p->height) * mt_min(p->across.size, p->width);
    int64_t columns = mt_min(p->columns, mt_divide_up(TAPS_PER_ITEM, taps));
    int64_t rows = mt_min(p->rows, mt_divide_up(TAPS_PER_ITEM, taps * columns));
    int64_t planes = mt_view_size(x) / p->height / p->width;
    mt_item_task task = result->dtype == MT_FLOAT32 ? follow_floats : follow_doubles;
    for (p->row = 0; p->row < p->rows; p->row += rows)
        for (p->column = 0; p->column < p->columns; p->column += columns) {
            p->end_row = mt_min(p->rows, p->row + rows);
            p->end_column = mt_min(p->columns, p->column + columns);
            MT_TRY(mt_run_items(context, task, p, planes, rows * columns * taps, 0));
            MT_TRY(mt_poll(context, rows * columns * taps));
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
    plan p = {.down = pooling->windows[0],
              .across = pooling->windows[1],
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
