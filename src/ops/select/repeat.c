#include "ops/select.h"

#include "base/checked.h"
#include "ops/copy/copy.h"

/* Short runs are written this long and then overwritten, which spares a mispredicted branch. */
#define SHORT_RUN 4
#define POLL_EVERY 256

/* A double holds every count that memory could. */
static mt_status add_counts(mt_context *context, int64_t *total, const mt_view *counts)
{
    const double *each = (const double *)counts->data;
    int64_t sum = 0;
    for (int64_t k = 0, length = counts->shape[0]; k < length; k++) {
        if (!(each[k] >= 0 && each[k] < 0x1p62 && each[k] == (double)(int64_t)each[k]) ||
            !mt_checked_add(sum, (int64_t)each[k], &sum))
            return mt_fail(context, MT_INVALID, "cannot repeat an element %s times",
                           mt_double_text(each[k]).text);
        if (k % POLL_EVERY == 0)
            MT_TRY(mt_poll(context, POLL_EVERY));
    }
    *total = sum;
    return MT_OK;
}

static mt_status write_runs(mt_context *context, const mt_view *result, const mt_view *counts)
{
    int64_t *indices = (int64_t *)result->data, total = result->shape[0];
    const double *each = (const double *)counts->data;
    for (int64_t k = 0, done = 0, polled = 0, length = counts->shape[0]; k < length; k++) {
        int64_t count = (int64_t)each[k], written = 0;
        if (total - done >= SHORT_RUN)
            for (; written < SHORT_RUN; written++)
                indices[done + written] = k + 1;
        for (; written < count; written++)
            indices[done + written] = k + 1;
        done += count;
        if (done + k - polled >= POLL_EVERY) {
            MT_TRY(mt_poll(context, done + k - polled));
            polled = done + k;
        }
    }
    return MT_OK;
}

mt_status mt_op_repeat_indices(mt_context *context, mt_view *result, const mt_view *counts)
{
    if (!mt_dtype_is(counts->dtype, MT_KIND_INTEGER | MT_KIND_FLOAT) || counts->ndim != 1)
        return mt_fail(context, MT_INVALID, "repeats must be a list of whole numbers, got %s %s",
                       mt_dtype_name(counts->dtype), MT_SHAPE_TEXT(counts));
    mt_view own;
    int64_t total;
    MT_TRY(mt_op_cast(context, &own, counts, MT_FLOAT64, false));
    mt_status status = add_counts(context, &total, &own);
    if (status == MT_OK)
        status = mt_view_create(context, result, MT_INT64, (mt_shape){1, &total});
    if (status == MT_OK)
        status = mt_view_keep_if(context, result, write_runs(context, result, &own));
    mt_view_release(context, &own);
    return status;
}
