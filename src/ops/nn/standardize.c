#include "ops/nn/common.h"

#include "core/broadcast.h"
#include "ops/walk/blockwise.h"

mt_status mt_op_standardize(mt_context *context, mt_output *output, const mt_view *operands)
{
    const mt_view *result = &output->view;
    mt_dtype dtype;
    MT_TRY(mt_nn_dtype(context, output, &dtype, &operands, 1));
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
    MT_TRY(mt_output_begin(context, output, dtype, dtype, mt_shape_of(operands)));
    return mt_output_finish(context, output, mt_blockwise_run(context, &work));
}
