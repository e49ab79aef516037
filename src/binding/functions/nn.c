/* tn.nn, less the activations, which are elementwise functions, and the layers that
 * lua/moontensor/functions/nn.lua composes. */
#include "binding/call/arguments.h"
#include "binding/call/builder.h"
#include "binding/call/operands.h"
#include "binding/call/results.h"
#include "ops/nn.h"

#include <float.h>
#include <inttypes.h>

/* A Lua table takes the dtype of the input beside it, if that is a float. */
static const mt_view *parameter(mtl_call *call, int index, const mt_view *x, mt_view *view)
{
    if (index == 0)
        return NULL;
    mtl_array(call, index, mtl_dtype_beside(call, index, x->dtype, MTL_FLOAT_ONLY), view);
    return view;
}

/* Likewise the input, if it is the table and the argument at `other` is a tensor. */
static void read_input(mtl_call *call, int other, mt_view *x)
{
    mt_view beside;
    beside.dtype = MT_BOOL; /* which lends no dtype */
    if (other != 0 && !mtl_is_tensor(call, 1) && mtl_is_tensor(call, other))
        mtl_tensor(call, other, &beside);
    parameter(call, 1, &beside, x);
}

static int softmax(mtl_call *call)
{
    mt_view x, result;
    mtl_array(call, 1, MT_NO_DTYPE, &x);
    int axis = mtl_axis_option(call, x.ndim, -1);
    mt_row_function function = (mt_row_function)call->function->variant;
    MTL_CREATE(call, &result, mt_op_softmax(call->context, &result, &x, axis, function));
    return 1;
}

static int normalize(mtl_call *call)
{
    mt_view x, weight, bias, result;
    mt_dims dims;
    mt_normalization norm = {.function = (mt_row_function)call->function->variant};
    bool is_layer = norm.function == MT_LAYER_NORM;
    int shape = mtl_option(call, "normalized_shape");
    read_input(call, mtl_option(call, "weight"), &x);
    if (shape && mtl_is_tensor(call, shape))
        mtl_raise(call, "normalized_shape comes before the weight; pass nil to use the weight's");
    if (shape)
        mtl_dims(call, shape, &dims);
    norm.weight = parameter(call, mtl_option(call, "weight"), &x, &weight);
    norm.bias = is_layer ? parameter(call, mtl_option(call, "bias"), &x, &bias) : NULL;
    norm.shape = shape         ? mt_shape_of_dims(&dims)
                 : norm.weight ? mt_shape_of(&weight)
                 : x.ndim > 0  ? (mt_shape){1, &x.shape[x.ndim - 1]}
                               : mt_shape_of(&x);
    norm.epsilon = mtl_number_option(call, "eps",
                                     is_layer                ? 1e-5
                                     : x.dtype == MT_FLOAT64 ? DBL_EPSILON
                                                             : FLT_EPSILON);
    if (!(norm.epsilon >= 0))
        mtl_raise_expected(call, mtl_option(call, "eps"), "at least 0");
    MTL_CREATE(call, &result, mt_op_normalize(call->context, &result, &x, &norm));
    return 1;
}

typedef struct pair {
    int64_t at[2];
} pair;

static void check_setting(mtl_call *call, const char *name, int64_t value, int64_t lowest)
{
    if (value < lowest || value > MT_WINDOW_LIMIT)
        mtl_raise(call, "%s must be from %" PRId64 " to %d, got %" PRId64, name, lowest,
                  MT_WINDOW_LIMIT, value);
}

/* One number, or {height, width}. `lowest` is also the value for an `index` of 0. */
static pair read_pair(mtl_call *call, int index, const char *name, int64_t lowest)
{
    mt_dims dims = {1, {lowest}};
    if (index)
        mtl_dims(call, index, &dims);
    if (dims.count != 1 && dims.count != 2)
        mtl_raise(call, "%s must be a number or {height, width}, got %d numbers", name, dims.count);
    for (int k = 0; k < dims.count; k++)
        check_setting(call, name, dims.at[k], lowest);
    return (pair){{dims.at[0], dims.at[dims.count - 1]}};
}

static void set_windows(mt_window *windows, pair size, pair stride, pair dilation, pair padding)
{
    for (int k = 0; k < 2; k++)
        windows[k] =
            (mt_window){size.at[k], stride.at[k], dilation.at[k], padding.at[k], padding.at[k]};
}

static void pad_to_same(mtl_call *call, mt_window *window)
{
    int64_t total = (window->size - 1) * window->dilation;
    if (window->stride != 1)
        mtl_raise(call, "padding \"same\" needs a stride of 1, got %" PRId64, window->stride);
    check_setting(call, "padding", total - total / 2, 0);
    window->before = total / 2;
    window->after = total - total / 2;
}

static void read_convolution_windows(mtl_call *call, mt_window *windows, const mt_view *weight)
{
    static const char *const paddings[] = {"valid", "same", NULL};
    if (weight->ndim != 4)
        mtl_raise(call,
                  "weight must have shape (filters, channels / groups, height, width), got %s",
                  MT_SHAPE_TEXT(weight));
    check_setting(call, "the weight's height", weight->shape[2], 1);
    check_setting(call, "the weight's width", weight->shape[3], 1);
    int padding = mtl_option(call, "padding");
    bool is_named = padding && lua_type(call->L, padding) == LUA_TSTRING;
    pair stride = read_pair(call, mtl_option(call, "stride"), "stride", 1);
    pair dilation = read_pair(call, mtl_option(call, "dilation"), "dilation", 1);
    set_windows(windows, (pair){{weight->shape[2], weight->shape[3]}}, stride, dilation,
                read_pair(call, is_named ? 0 : padding, "padding", 0));
    if (is_named && mtl_choice(call, padding, paddings) == 1)
        for (int k = 0; k < 2; k++)
            pad_to_same(call, &windows[k]);
}

static int conv2d(mtl_call *call)
{
    mt_view x, weight, bias, result;
    mt_convolution convolution;
    read_input(call, 2, &x);
    convolution.weight = parameter(call, 2, &x, &weight);
    convolution.bias = parameter(call, mtl_option(call, "bias"), &weight, &bias);
    convolution.groups = mtl_integer_option(call, "groups", 1);
    read_convolution_windows(call, convolution.windows, &weight);
    MTL_CREATE(call, &result, mt_op_conv2d(call->context, &result, &x, &convolution));
    return 1;
}

static int pool2d(mtl_call *call)
{
    mt_view x, result;
    mt_pooling pooling = {.maximum = call->function->variant};
    mtl_array(call, 1, MT_NO_DTYPE, &x);
    int given = mtl_option(call, "stride");
    pair size = read_pair(call, 2, "kernel_size", 1);
    pair stride = given ? read_pair(call, given, "stride", 1) : size;
    pair dilation = read_pair(call, mtl_option(call, "dilation"), "dilation", 1);
    set_windows(pooling.windows, size, stride, dilation,
                read_pair(call, mtl_option(call, "padding"), "padding", 0));
    pooling.rounds_up = mtl_flag_option(call, "ceil_mode", false);
    pooling.counts_padding = mtl_flag_option(call, "count_include_pad", true);
    pooling.divisor = mtl_integer_option(call, "divisor_override", 0);
    if (pooling.divisor == 0 && mtl_option(call, "divisor_override"))
        mtl_raise(call, "divisor_override must not be 0");
    MTL_CREATE(call, &result, mt_op_pool2d(call->context, &result, &x, &pooling));
    return 1;
}

static int attend(mtl_call *call)
{
    mt_view query, key, value, mask, result;
    mt_attention attention = {.query = &query};
    double scale = mtl_number_option(call, "scale", 0);
    int mask_index = mtl_option(call, "attn_mask");
    read_input(call, 2, &query);
    attention.key = parameter(call, 2, &query, &key);
    attention.value = parameter(call, 3, &query, &value);
    if (mask_index && lua_isboolean(call->L, mask_index))
        mtl_mask(call, mask_index, &mask); /* which explains why not */
    if (mask_index) {
        mtl_array(call, mask_index, MT_NO_DTYPE, &mask);
        attention.mask = &mask;
    }
    attention.scale = mtl_option(call, "scale") ? &scale : NULL;
    attention.is_causal = mtl_flag_option(call, "is_causal", false);
    attention.shares_heads = mtl_flag_option(call, "enable_gqa", false);
    MTL_CREATE(call, &result, mt_op_attend(call->context, &result, &attention));
    return 1;
}

static int standardize(mtl_call *call)
{
    mt_view operands[4], result;
    for (int k = 0; k < MT_COUNT_OF(operands); k++)
        mtl_tensor(call, k + 1, &operands[k]);
    MTL_CREATE(call, &result, mt_op_standardize(call->context, &result, operands));
    return 1;
}

static int resize(mtl_call *call)
{
    static const char *const filters[] = {"linear", "cubic", "area", NULL};
    mt_view x, result;
    mt_resizing resizing;
    mtl_tensor(call, 1, &x);
    resizing.axis = mtl_axis(call, 2, x.ndim);
    resizing.length = mtl_integer(call, 3);
    resizing.step = mtl_number(call, 4);
    resizing.filter = (mt_filter)mtl_choice(call, 5, filters);
    resizing.aligns_corners = mtl_flag_option(call, "align_corners", false);
    resizing.antialiases = mtl_flag_option(call, "antialias", false);
    int64_t length = x.shape[resizing.axis];
    if ((x.dtype != MT_FLOAT32 && x.dtype != MT_FLOAT64) || length < 1 || resizing.length < 1 ||
        !(resizing.step >= 0 && resizing.step * (double)resizing.length <= 2 * (double)length))
        mtl_raise(call, "cannot resize %s %s to a length of %" PRId64, mt_dtype_name(x.dtype),
                  MT_SHAPE_TEXT(&x), resizing.length);
    MTL_CREATE(call, &result, mt_op_resize(call->context, &result, &x, &resizing));
    return 1;
}

MTL_TOPIC(nn)
{
    static const mtl_function functions[] = {
        {"nn.softmax", MTL_OPAQUE, softmax, "x", NULL, "axis", 0, MT_SOFTMAX},
        {"nn.log_softmax", MTL_OPAQUE, softmax, "x", NULL, "axis", 0, MT_LOG_SOFTMAX},
        {"nn.layer_norm", MTL_OPAQUE, normalize, "x", "normalized_shape weight bias eps", NULL, 0,
         MT_LAYER_NORM},
        {"nn.rms_norm", MTL_OPAQUE, normalize, "x", "normalized_shape weight eps", NULL, 0,
         MT_RMS_NORM},
        {"nn.conv2d", MTL_OPAQUE, conv2d, "x weight", "bias stride padding dilation groups", NULL,
         0, 0},
        {"nn.max_pool2d", MTL_OPAQUE, pool2d, "x kernel_size", "stride padding dilation",
         "ceil_mode", 0, true},
        {"nn.avg_pool2d", MTL_OPAQUE, pool2d, "x kernel_size", "stride padding",
         "ceil_mode count_include_pad divisor_override", 0, false},
        {"nn.scaled_dot_product_attention", MTL_OPAQUE, attend, "query key value", "attn_mask",
         "is_causal scale enable_gqa", 0, 0},
        {"standardize", MTL_OPAQUE, standardize, "x mean scale bias", NULL, NULL, MTL_INTERNAL, 0},
        {"resize", MTL_OPAQUE, resize, "x axis length step filter", NULL, "align_corners antialias",
         MTL_INTERNAL, 0},
    };
    mtl_register(builder, functions, MT_COUNT_OF(functions));
}
