/* Checks a convolution, views its operands as batches of images, and chooses the method. */
#include "ops/nn/convolution.h"
#include "ops/nn/convolution_methods.h"

#include "core/rearrange.h"
#include "ops/copy/copy.h"

#define FEW_PIXELS 16
#define FEW_FILTERS 4
#define LONG_SUM 65536 /* a sum of more terms than this would drift in float32 */

/* For images too small to fill a vector: the batch becomes the last axis of one image. */
static mt_status convolve_across_batch(mt_context *context, mt_convolving work)
{
    static const int order[] = {2, 1, 3, 0};
    mt_view image, target, sums;
    mt_view_permute(&image, work.x, order);
    mt_view_permute(&target, work.result, order);
    MT_TRY(mt_view_create(context, &sums, target.dtype, mt_shape_of(&target)));
    work.x = &image, work.result = &sums;
    mt_status status = mt_convolve_directly(context, &work);
    if (status == MT_OK)
        status = mt_op_assign(context, &target, &sums, NULL);
    mt_view_release(context, &sums);
    return status;
}

static bool is_pointwise(const mt_window *window)
{
    return window->size == 1 && window->stride == 1 && window->before + window->after == 0;
}

/* Views each image as one row. */
static bool flatten_images(mt_view *result, const mt_view *x)
{
    int64_t lengths[] = {x->shape[0], x->shape[1], 1, x->shape[2] * x->shape[3]};
    return mt_view_reshape(result, x, (mt_shape){4, lengths});
}

static mt_status convolve_forwards(mt_context *context, mt_convolving work)
{
    mt_view in, out;
    if (mt_winograd_suits(&work))
        return mt_convolve_by_winograd(context, &work);
    if (!is_pointwise(&work.windows[MT_DOWN]) || !is_pointwise(&work.windows[MT_ACROSS]) ||
        work.channels == 0 || !flatten_images(&in, work.x) || !flatten_images(&out, work.result))
        return mt_convolve_directly(context, &work);
    /* Filters of one element do not care how the pixels are arranged. */
    work.x = &in, work.result = &out;
    if (in.shape[3] < mt_min(FEW_PIXELS, in.shape[0]))
        return convolve_across_batch(context, work);
    bool has_rows = in.shape[3] == 1 || in.strides[3] == mt_dtype_size(in.dtype);
    return has_rows && work.filters >= FEW_FILTERS ? mt_convolve_pointwise(context, &work)
                                                   : mt_convolve_directly(context, &work);
}

static void view_as_images(mt_view *images, const mt_view *x, int axes)
{
    bool lacks_batch = x->ndim == axes + 1;
    mt_view_insert_axes(images, x, (lacks_batch ? 1 << 0 : 0) | (axes == 1 ? 1 << 2 : 0));
}

static mt_status convolve(mt_context *context, mt_holdings *holdings, const mt_view *result,
                          const mt_view *x, const mt_convolution *convolution)
{
    const void *weights, *bias, *image;
    MT_TRY(mt_hold_contiguous(context, holdings, &weights, convolution->weight, result->dtype));
    MT_TRY(mt_hold_contiguous(context, holdings, &bias, convolution->bias, result->dtype));
    if (x->dtype != result->dtype || convolution->is_transposed) {
        MT_TRY(mt_hold_contiguous(context, holdings, &image, x, result->dtype));
        x = &holdings->views[holdings->count - 1];
    }
    mt_view in, out;
    view_as_images(&in, x, convolution->axes);
    view_as_images(&out, result, convolution->axes);
    mt_convolving work = {.result = &out,
                          .x = &in,
                          .weights = weights,
                          .bias = bias,
                          .windows = convolution->windows,
                          .groups = convolution->groups,
                          .channels = in.shape[1] / convolution->groups,
                          .filters = out.shape[1] / convolution->groups};
    return convolution->is_transposed ? mt_convolve_transposed(context, &work)
                                      : convolve_forwards(context, work);
}

/* Sets the result's length along `axis`, for an `x` whose length there is usable. */
static mt_status find_length(mt_context *context, int64_t *length, const mt_view *x, int axis,
                             const mt_window *window, bool is_transposed)
{
    int64_t span = (window->size - 1) * window->dilation + 1;
    int64_t padding = window->before + window->after, own = x->shape[axis];
    if (!is_transposed) {
        if (own + padding < span)
            return mt_fail(context, MT_INVALID,
                           "a window that spans %" PRId64 " does not fit axis %d of shape %s with "
                           "padding %" PRId64,
                           span, axis + 1, MT_SHAPE_TEXT(x), window->before);
        *length = (own + padding - span) / window->stride + 1;
        return MT_OK;
    }
    int64_t last = mt_min(mt_saturating_multiply(own - 1, window->stride), INT64_MAX / 2);
    *length = last + span - padding;
    if (*length < 1)
        return mt_fail(context, MT_INVALID,
                       "padding %" PRId64 " leaves nothing of the result for axis %d of shape %s",
                       window->before, axis + 1, MT_SHAPE_TEXT(x));
    return MT_OK;
}

/* The shape of the result, but for its channels. */
static mt_status find_lengths(mt_context *context, mt_dims *shape, const mt_view *x,
                              const mt_convolution *convolution)
{
    int axes = convolution->axes;
    const char *names = axes == 1 ? "length" : "height, width";
    if (x->ndim != axes + 1 && x->ndim != axes + 2)
        return mt_fail(context, MT_INVALID,
                       "x must have shape (batch, channels, %s) or (channels, %s), got %s", names,
                       names, MT_SHAPE_TEXT(x));
    if (x->layout == MT_LAYOUT_NHWC)
        return mt_fail(context, MT_INVALID, "x is labelled NHWC; use to_layout(\"NCHW\")");
    shape->count = x->ndim;
    shape->at[0] = x->shape[0];
    for (int axis = x->ndim - axes; axis < x->ndim; axis++) {
        if (x->shape[axis] == 0 || x->shape[axis] >= INT64_MAX / 4)
            return mt_fail(context, MT_INVALID, "a window does not fit axis %d of shape %s",
                           axis + 1, MT_SHAPE_TEXT(x));
        MT_TRY(find_length(context, &shape->at[axis], x, axis,
                           &convolution->windows[axis - (x->ndim - 2)],
                           convolution->is_transposed));
    }
    return MT_OK;
}

/* Sets the number of the result's channels. */
static mt_status find_filters(mt_context *context, int64_t *filters, const mt_view *x,
                              const mt_convolution *convolution)
{
    const mt_view *weight = convolution->weight, *bias = convolution->bias;
    int64_t groups = convolution->groups, channels = x->shape[x->ndim - 1 - convolution->axes];
    bool is_transposed = convolution->is_transposed;
    *filters = is_transposed ? mt_saturating_multiply(weight->shape[1], mt_max(groups, 1))
                             : weight->shape[0];
    if (groups < 1 || channels % groups != 0 || (!is_transposed && *filters % groups != 0))
        return mt_fail(context, MT_INVALID,
                       "%" PRId64 " channels and %" PRId64 " filters do not divide into %" PRId64
                       " groups",
                       channels, *filters, groups);
    int64_t needed = weight->shape[!is_transposed], own = channels / (is_transposed ? 1 : groups);
    if (own != needed)
        return mt_fail(context, MT_INVALID,
                       "a weight of shape %s needs %" PRId64
                       " channels%s, but x of shape %s has %" PRId64,
                       MT_SHAPE_TEXT(weight), needed, is_transposed ? "" : " in a group",
                       MT_SHAPE_TEXT(x), own);
    if (bias && !mt_shape_equal(mt_shape_of(bias), (mt_shape){1, filters}))
        return mt_fail(context, MT_INVALID, "bias must have shape (%" PRId64 "), got %s", *filters,
                       MT_SHAPE_TEXT(bias));
    return MT_OK;
}

mt_status mt_op_convolution(mt_context *context, mt_output *output, const mt_view *x,
                            const mt_convolution *convolution)
{
    const mt_view *result = &output->view;
    const mt_view *operands[] = {x, convolution->weight, convolution->bias};
    mt_dtype dtype;
    mt_dims shape;
    MT_TRY(mt_nn_dtype(context, output, &dtype, operands, MT_COUNT_OF(operands)));
    MT_TRY(find_lengths(context, &shape, x, convolution));
    int64_t *filters = &shape.at[x->ndim - 1 - convolution->axes];
    MT_TRY(find_filters(context, filters, x, convolution));
    bool is_long = mt_view_size(convolution->weight) / LONG_SUM > *filters;
    MT_TRY(mt_output_begin(context, output, dtype, is_long ? MT_FLOAT64 : mt_dtype_widened(dtype),
                           mt_shape_of_dims(&shape)));
    mt_holdings holdings = {0};
    mt_status status =
        mt_view_size(result) > 0 ? convolve(context, &holdings, result, x, convolution) : MT_OK;
    mt_release_holdings(context, &holdings);
    return mt_output_finish(context, output, status);
}
