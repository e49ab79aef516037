#include "interop/share.h"

mt_status mt_share_check(mt_context *context, const mt_view *view)
{
    if (view->storage->flags & MT_STORAGE_EXCLUSIVE)
        return mt_fail(context, MT_INVALID, MT_EXCLUSIVE_REFUSAL);
    return mt_exchange_settle(context, view);
}

mt_status mt_share(mt_context *context, mt_view *result, const mt_view *source, mt_copy copy,
                   const char *barrier, const char *hazard)
{
    if (copy == MT_COPY_ALWAYS) {
        MT_TRY(mt_exchange_settle(context, source));
        return mt_exchange_copy(context, result, source, NULL);
    }
    MT_TRY(mt_share_check(context, source));
    if (source->storage->flags & MT_STORAGE_LOAN)
        barrier = "a loan cannot be shared, because it ends";
    if (source->storage->flags & MT_STORAGE_ANCHORED)
        hazard = "wrapped memory is shared only with copy = false";
    if (barrier && copy == MT_COPY_NEVER)
        return mt_fail(context, MT_NEEDS_COPY, "copy is false, but %s", barrier);

    if (barrier || (hazard && copy != MT_COPY_NEVER)) {
        MT_TRY(mt_exchange_copy(context, result, source, barrier ? barrier : hazard));
    } else {
        mt_view_alias(result, source);
        mt_storage_retain(result->storage);
    }
    result->readonly = !mt_view_is_writable(source);
    return MT_OK;
}
