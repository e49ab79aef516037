#include "binding/functions/nn/layer.h"
#include "ops/nn/convolution.h"

static void pad_to_same(mtl_call *call, mt_window *window)
{
    int64_t total = (window->size - 1) * window->dilation;
    if (window->stride != 1)
        mtl_raise(call, "padding \"same\" needs a stride of 1, got %" PRId64, window->stride);
    mtl_check_setting(call, "padding", total - total / 2, 0);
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
    mtl_check_setting(call, "the weight's height", weight->shape[2], 1);
    mtl_check_setting(call, "the weight's width", weight->shape[3], 1);
    int padding = mtl_option(call, "padding");
    bool is_named = padding && lua_type(call->L, padding) == LUA_TSTRING;
    mtl_pair stride = mtl_read_pair(call, mtl_option(call, "stride"), "stride", 1);
    mtl_pair dilation = mtl_read_pair(call, mtl_option(call, "dilation"), "dilation", 1);
    mtl_set_windows(windows, (mtl_pair){{weight->shape[2], weight->shape[3]}}, stride, dilation,
                    mtl_read_pair(call, is_named ? 0 : padding, "padding", 0));
    if (is_named && mtl_choice(call, padding, paddings) == 1)
        for (int k = 0; k < 2; k++)
            pad_to_same(call, &windows[k]);
}

static int conv2d(mtl_call *call)
{
    mt_view x, weight, bias;
    mt_output output;
    mt_convolution convolution;
    mtl_layer_input(call, 2, &x);
    convolution.weight = mtl_layer_parameter(call, 2, &x, &weight);
    convolution.bias = mtl_layer_parameter(call, mtl_option(call, "bias"), &weight, &bias);
    convolution.groups = mtl_integer_option(call, "groups", 1);
    read_convolution_windows(call, convolution.windows, &weight);
    MTL_RUN_LAYER(call, &output, mt_op_conv2d(call->context, &output, &x, &convolution));
    return 1;
}

MTL_TOPIC(convolution)
{
    static const mtl_function functions[] = {
        {"nn.conv2d", MTL_OPAQUE, conv2d, "x weight", "bias stride padding dilation groups",
         "out where", 0, 0},
    };
    mtl_register(builder, functions, MT_COUNT_OF(functions));
}
