/* Temporaries and products along the last axis. */
#include "base/checked.h"
#include "kernel/fft.h"
#include "ops/walk/blockwise.h"
#include "ops/copy/copy.h"
#include "ops/fft/steps.h"

mt_status mt_rows_create(mt_context *context, mt_view *result, const mt_view *like, mt_dtype dtype,
                         int64_t length)
{
    mt_view shaped;
    return mt_view_create(context, result, dtype,
                          mt_shape_of(mt_row_starts(&shaped, like, length)));
}

mt_status mt_rows_resize(mt_context *context, mt_view *result, const mt_view *source,
                         mt_dtype dtype, int64_t length)
{
    int64_t kept = mt_min(length, mt_row_length(source));
    mt_view to, from;
    if (kept == length)
        return mt_op_cast(context, result, mt_row_starts(&from, source, kept), dtype, false);
    mt_shape shape = mt_shape_of(mt_row_starts(&to, source, length));
    MT_TRY(mt_view_create_zeroed(context, result, dtype, shape));
    mt_status status = mt_op_assign(context, mt_row_starts(&to, result, kept), source, NULL);
    return mt_view_keep_if(context, result, status);
}

mt_status mt_rows_multiply(mt_context *context, const mt_view *target, const mt_view *a,
                           const mt_view *b)
{
    mt_blockwise work = {.kernel = mt_fft_loops_for(target->dtype)->multiply,
                         .outputs = 1,
                         .inputs = 2,
                         .views = {target, a, b},
                         .dtypes = {target->dtype, target->dtype, target->dtype},
                         .cost = 4};
    return mt_blockwise_run(context, &work);
}
