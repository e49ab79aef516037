/* Takes a transform one axis at a time. */
#include "core/rearrange.h"
#include "ops/copy/copy.h"
#include "ops/fft.h"
#include "ops/fft/steps.h"
#include "ops/walk/prefault.h"
#include "ops/checks.h"

#include <math.h>

typedef struct axis_plan {
    mt_fft_kind kind;
    int axis;
    mt_dtype from_dtype, to_dtype;
    int64_t from_length, to_length;
    mt_fft_step step;
} axis_plan;

static mt_dtype complex_dtype_for(mt_dtype dtype)
{
    bool is_narrow = mt_dtype_widened(mt_dtype_real(dtype)) == MT_FLOAT32;
    return is_narrow ? MT_COMPLEX64 : MT_COMPLEX128;
}

static double scale_for(const mt_fft *fft, int64_t length)
{
    if (fft->norm == MT_FFT_ORTHO)
        return 1 / sqrt((double)length);
    return (fft->norm == MT_FFT_BACKWARD) == fft->is_inverse ? 1 / (double)length : 1;
}

static axis_plan plan_axis(const mt_fft *fft, int position, mt_dtype dtype)
{
    int64_t length = fft->lengths.at[position];
    mt_fft_kind kind = position == fft->axes.count - 1 ? fft->kind : MT_FFT_COMPLEX;
    return (axis_plan){.kind = kind,
                       .axis = (int)fft->axes.at[position],
                       .from_dtype = kind == MT_FFT_FROM_REAL ? mt_dtype_real(dtype) : dtype,
                       .to_dtype = kind == MT_FFT_TO_REAL ? mt_dtype_real(dtype) : dtype,
                       .from_length = kind == MT_FFT_TO_REAL ? length / 2 + 1 : length,
                       .to_length = kind == MT_FFT_FROM_REAL ? length / 2 + 1 : length,
                       .step = {fft->is_inverse ? 1 : -1, scale_for(fft, length)}};
}

static mt_status run_kind(mt_context *context, const mt_view *target, const mt_view *source,
                          const axis_plan *plan)
{
    if (plan->kind == MT_FFT_FROM_REAL)
        return mt_fft_from_real(context, target, source, plan->step);
    if (plan->kind == MT_FFT_TO_REAL)
        return mt_fft_to_real(context, target, source, plan->step);
    return mt_fft_complex(context, target, source, plan->step);
}

/* Copies the source only if its dtype, length or strides will not do. */
static mt_status transform_rows(mt_context *context, const mt_view *target, const mt_view *source,
                                const axis_plan *plan)
{
    mt_view ready;
    bool is_dense = source->strides[source->ndim - 1] == mt_dtype_size(source->dtype);
    bool will_do = plan->kind == MT_FFT_COMPLEX || (is_dense && source->dtype == plan->from_dtype);
    if (will_do && mt_row_length(source) >= plan->from_length)
        return run_kind(context, target, mt_row_starts(&ready, source, plan->from_length), plan);
    MT_TRY(mt_rows_resize(context, &ready, source, plan->from_dtype, plan->from_length));
    mt_status status = run_kind(context, target, &ready, plan);
    mt_view_release(context, &ready);
    return status;
}

static mt_status transform_axis(mt_context *context, mt_view *result, const mt_view *source,
                                const axis_plan *plan)
{
    mt_view to, from;
    mt_view_alias(&to, source);
    to.shape[plan->axis] = plan->to_length;
    MT_TRY(mt_view_create(context, result, plan->to_dtype, mt_shape_of(&to)));
    if (mt_view_size(result) == 0)
        return MT_OK;
    if (plan->axis != source->ndim - 1)
        MT_TRY(mt_view_keep_if(context, result,
                               mt_prefault(context, result->data, mt_view_bytes(result))));
    mt_view_move_axis(&to, result, plan->axis, source->ndim - 1);
    mt_view_move_axis(&from, source, plan->axis, source->ndim - 1);
    return mt_view_keep_if(context, result, transform_rows(context, &to, &from, plan));
}

mt_status mt_op_fft(mt_context *context, mt_view *result, const mt_view *source, const mt_fft *fft)
{
    if (fft->kind == MT_FFT_FROM_REAL && mt_dtype_is(source->dtype, MT_KIND_COMPLEX))
        return mt_fail(context, MT_INVALID, "x must be real, got %s", mt_dtype_name(source->dtype));
    MT_TRY(mt_check_computable(context, source->dtype, false));
    mt_dtype dtype = complex_dtype_for(source->dtype);
    int count = fft->axes.count;
    if (count == 0)
        return mt_op_cast(context, result, source, dtype, false);

    mt_view earlier;
    earlier.storage = NULL;
    for (int done = 0;; done++) {
        /* The real side comes first on the way in, and last on the way out. */
        int position = fft->kind == MT_FFT_TO_REAL ? done : count - 1 - done;
        axis_plan plan = plan_axis(fft, position, dtype);
        mt_status status = transform_axis(context, result, done == 0 ? source : &earlier, &plan);
        mt_view_release(context, &earlier);
        if (status != MT_OK || done + 1 == count)
            return status;
        mt_view_alias(&earlier, result);
    }
}
