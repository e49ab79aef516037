#include "ops/nn/common.h"

#include "core/broadcast.h"
#include "ops/walk/blockwise.h"
#include "ops/copy/copy.h"
#include "ops/checks.h"

static void relu_of_integers(void *const *operands, int64_t count, const void *unused)
{
    (void)unused;
    for (int64_t k = 0; k < count; k++)
        ((int64_t *)operands[0])[k] = mt_max(((const int64_t *)operands[1])[k], 0);
}

static mt_status check_dtypes(mt_context *context, mt_dtype *dtype, const mt_view *out,
                              const mt_view *x, mt_activation activation)
{
    *dtype = x->dtype;
    if (activation != MT_RELU || !mt_dtype_is(x->dtype, MT_KIND_INTEGER))
        MT_TRY(mt_nn_dtype(context, dtype, &x, 1));
    MT_TRY(mt_check_result_fits(context, *dtype, out->dtype));
    if (mt_dtype_is(*dtype, MT_KIND_FLOAT))
        *dtype = out->dtype == MT_FLOAT64 ? MT_FLOAT64 : mt_dtype_widened(*dtype);
    return MT_OK;
}

mt_status mt_op_activate_into(mt_context *context, const mt_view *out, const mt_view *x,
                              mt_activation activation, const mt_view *where)
{
    mt_dtype dtype;
    MT_TRY(check_dtypes(context, &dtype, out, x, activation));
    MT_TRY(mt_broadcast_check(context, mt_shape_of(x), mt_shape_of(out)));
    if (where)
        MT_TRY(mt_broadcast_check(context, mt_shape_of(where), mt_shape_of(out)));
    if (mt_dtype_is(dtype, MT_KIND_UNSIGNED))
        return mt_op_assign(context, out, x, where);
    bool is_signed = mt_dtype_is(dtype, MT_KIND_SIGNED);
    dtype = is_signed ? MT_INT64 : dtype;
    mt_blockwise work = {
        .kernel = is_signed ? relu_of_integers : mt_nn_for(dtype)->activations[activation],
        .outputs = 1,
        .inputs = 1,
        .views = {out, x},
        .dtypes = {dtype, dtype},
        .where = where,
        .cost = activation == MT_RELU ? 1 : 4,
    };
    return mt_blockwise_run(context, &work);
}

mt_status mt_op_activate(mt_context *context, mt_view *result, const mt_view *x,
                         mt_activation activation)
{
    MT_TRY(mt_view_create(context, result, x->dtype, mt_shape_of(x)));
    return mt_view_keep_if(context, result,
                           mt_op_activate_into(context, result, x, activation, NULL));
}

mt_status mt_op_standardize(mt_context *context, mt_view *result, const mt_view *operands)
{
    mt_dtype dtype;
    MT_TRY(mt_nn_dtype(context, &dtype, &operands, 1));
    mt_dtype wide = mt_dtype_widened(dtype);
    mt_blockwise work = {.kernel = mt_nn_for(wide)->standardize,
                         .outputs = 1,
                         .inputs = 4,
                         .views = {result},
                         .dtypes = {wide},
                         .cost = 2};
    for (int k = 0; k < work.inputs; k++) {
        MT_TRY(mt_broadcast_check(context, mt_shape_of(&operands[k]), mt_shape_of(operands)));
        work.views[k + 1] = &operands[k];
        work.dtypes[k + 1] = wide;
    }
    MT_TRY(mt_view_create(context, result, dtype, mt_shape_of(operands)));
    return mt_view_keep_if(context, result, mt_blockwise_run(context, &work));
}
