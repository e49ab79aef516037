/* What may be shared with something that outlives the call: an export, a ticket or a pointer. */
#ifndef MT_INTEROP_SHARE_H
#define MT_INTEROP_SHARE_H

#include "interop/devices.h"

MT_HIDE_BEGIN

#define MT_EXCLUSIVE_REFUSAL \
    "an exclusive tensor cannot have a lasting alias; use borrow, copy or into_tensor"

/* Fails if nothing may point at `view`'s elements. */
mt_status mt_share_check(mt_context *context, const mt_view *view);

/* Creates a reference to `source` that may outlive its Lua state, or else a copy, which stays
 * read-only unless it was asked for. `barrier` is the caller's own reason why it cannot be shared,
 * and `hazard` a reason that MT_COPY_NEVER overrides; either may be NULL. */
mt_status mt_share(mt_context *context, mt_view *result, const mt_view *source, mt_copy copy,
                   const char *barrier, const char *hazard);

MT_HIDE_END

#endif
