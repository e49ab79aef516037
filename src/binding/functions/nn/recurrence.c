/* The loop over time of nn.lstm and nn.gru, for lua/moontensor/functions/nn/recurrent.lua. */
#include "binding/functions/nn/layer.h"

static int recur(mtl_call *call)
{
    mt_view inputs, weight, bias, projection, hidden, memory;
    mt_output output;
    mt_recurrence layer = {.inputs = &inputs, .weight = &weight, .hidden = &hidden};
    mtl_tensor(call, 1, &inputs);
    mtl_tensor(call, 2, &weight);
    mtl_tensor(call, 3, &hidden);
    if (mtl_option(call, "memory")) {
        mtl_writable_tensor(call, mtl_option(call, "memory"), &memory);
        layer.memory = &memory;
    }
    layer.bias = mtl_layer_parameter(call, mtl_option(call, "bias"), &inputs, &bias);
    layer.projection =
        mtl_layer_parameter(call, mtl_option(call, "projection"), &inputs, &projection);
    layer.is_reversed = mtl_flag_option(call, "reverse", false);
    MTL_RUN_LAYER(call, &output, mt_op_recur(call->context, &output, &layer));
    return 1;
}

MTL_TOPIC(recurrence)
{
    static const mtl_function functions[] = {
        {"recur", MTL_OPAQUE, recur, "inputs weight hidden", NULL,
         "memory bias projection reverse out", MTL_INTERNAL, 0},
    };
    mtl_register(builder, functions, MT_COUNT_OF(functions));
}
