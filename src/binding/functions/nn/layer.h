/* What the bindings of tn.nn share. The activations are elementwise functions, and
 * the layers in lua/moontensor/functions/nn/ are composed of others. */
#ifndef MTL_FUNCTIONS_NN_LAYER_H
#define MTL_FUNCTIONS_NN_LAYER_H

#include "binding/call/builder.h"
#include "binding/call/operands.h"
#include "binding/call/results.h"
#include "ops/nn.h"

#include <inttypes.h>

MT_HIDE_BEGIN

/* Returns `view`, or NULL for an `index` of 0. A Lua table takes the dtype of the input beside it,
 * if that is a float. */
const mt_view *mtl_layer_parameter(mtl_call *call, int index, const mt_view *x, mt_view *view);

/* Likewise the first argument, if it is the table and the argument at `other` is a tensor. */
void mtl_layer_input(mtl_call *call, int other, mt_view *x);

typedef struct mtl_pair {
    int64_t at[2];
} mtl_pair;

/* Raises unless a setting of a window is from `lowest` to MT_WINDOW_LIMIT. */
void mtl_check_setting(mtl_call *call, const char *name, int64_t value, int64_t lowest);

/* One number, or {height, width}. `lowest` is also the value for an `index` of 0. */
mtl_pair mtl_read_pair(mtl_call *call, int index, const char *name, int64_t lowest);

void mtl_set_windows(mt_window *windows, mtl_pair size, mtl_pair stride, mtl_pair dilation,
                     mtl_pair padding);

void mtl_open_output(mtl_call *call, mt_output *output, mt_view *out, mt_view *where);
void mtl_close_output(mtl_call *call, mt_output *output);

/* Runs a layer, whose `expression` fills `output`, and pushes its result. The function declares the
 * options "out where", and has read all of its operands by now. */
#define MTL_RUN_LAYER(call, output, expression)              \
    do {                                                     \
        mt_view mtl_out, mtl_where;                          \
        mtl_open_output(call, output, &mtl_out, &mtl_where); \
        MTL_RUN(call, expression);                           \
        mtl_close_output(call, output);                      \
    } while (0)

MT_HIDE_END

#endif
