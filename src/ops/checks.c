#include "ops/checks.h"

mt_status mt_check_computable(mt_context *context, mt_dtype dtype, bool needs_order)
{
    if (mt_dtype_is(dtype, MT_KIND_FLOAT8))
        return mt_fail(context, MT_INVALID, "cannot compute with %s; convert with astype",
                       mt_dtype_name(dtype));
    if (needs_order && mt_dtype_is(dtype, MT_KIND_COMPLEX))
        return mt_fail(context, MT_INVALID, "%s numbers have no order; take abs or real first",
                       mt_dtype_name(dtype));
    return MT_OK;
}

mt_status mt_check_float(mt_context *context, mt_dtype dtype)
{
    if (mt_dtype_is(dtype, MT_KIND_FLOAT))
        return MT_OK;
    return mt_fail(context, MT_INVALID,
                   "needs floats of 16 bits or more, got %s; convert with astype",
                   mt_dtype_name(dtype));
}

mt_status mt_promote_with(mt_context *context, mt_dtype *common, mt_dtype dtype)
{
    mt_dtype promoted = mt_dtype_promote(*common, dtype);
    if (promoted == MT_NO_DTYPE)
        return mt_fail(context, MT_INVALID, "%s and %s have no common dtype; convert with astype",
                       mt_dtype_name(*common), mt_dtype_name(dtype));
    *common = promoted;
    return MT_OK;
}

mt_status mt_check_result_fits(mt_context *context, mt_dtype result, mt_dtype out)
{
    if (mt_dtype_fits_kind(result, out))
        return MT_OK;
    return mt_fail(context, MT_INVALID,
                   "cannot store a result of %s in a tensor of %s; convert with astype",
                   mt_dtype_name(result), mt_dtype_name(out));
}

mt_status mt_check_out_shape(mt_context *context, mt_shape result, const mt_view *out)
{
    if (mt_shape_equal(mt_shape_of(out), result))
        return MT_OK;
    return mt_fail(context, MT_INVALID, "out has shape %s, but the result has shape %s",
                   MT_SHAPE_TEXT(out), mt_shape_text(result).text);
}
