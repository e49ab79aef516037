#include "binding/functions/nn/layer.h"

static int pool2d(mtl_call *call)
{
    mt_view x;
    mt_output output;
    mt_pooling pooling = {.maximum = call->function->variant};
    mtl_array(call, 1, MT_NO_DTYPE, &x);
    int given = mtl_option(call, "stride");
    mtl_pair size = mtl_read_pair(call, 2, "kernel_size", 1);
    mtl_pair stride = given ? mtl_read_pair(call, given, "stride", 1) : size;
    mtl_pair dilation = mtl_read_pair(call, mtl_option(call, "dilation"), "dilation", 1);
    mtl_set_windows(pooling.windows, size, stride, dilation,
                    mtl_read_pair(call, mtl_option(call, "padding"), "padding", 0));
    pooling.rounds_up = mtl_flag_option(call, "ceil_mode", false);
    pooling.counts_padding = mtl_flag_option(call, "count_include_pad", true);
    pooling.divisor = mtl_integer_option(call, "divisor_override", 0);
    if (pooling.divisor == 0 && mtl_option(call, "divisor_override"))
        mtl_raise(call, "divisor_override must not be 0");
    MTL_RUN_LAYER(call, &output, mt_op_pool2d(call->context, &output, &x, &pooling));
    return 1;
}

static int resize(mtl_call *call)
{
    static const char *const filters[] = {"linear", "cubic", "area", NULL};
    mt_view x;
    mt_output output;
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
    MTL_RUN_LAYER(call, &output, mt_op_resize(call->context, &output, &x, &resizing));
    return 1;
}

MTL_TOPIC(images)
{
    static const mtl_function functions[] = {
        {"nn.max_pool2d", MTL_OPAQUE, pool2d, "x kernel_size", "stride padding dilation",
         "ceil_mode out where", 0, true},
        {"nn.avg_pool2d", MTL_OPAQUE, pool2d, "x kernel_size", "stride padding",
         "ceil_mode count_include_pad divisor_override out where", 0, false},
        {"resize", MTL_OPAQUE, resize, "x axis length step filter", NULL,
         "align_corners antialias out where", MTL_INTERNAL, 0},
    };
    mtl_register(builder, functions, MT_COUNT_OF(functions));
}
