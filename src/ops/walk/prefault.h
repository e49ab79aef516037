/* New memory is mapped when it is first written, up to 2 MB at a time. Work that writes down the
 * columns of a large result would map all of it in one step, between two polls for an interrupt. */
#ifndef MT_OPS_WALK_PREFAULT_H
#define MT_OPS_WALK_PREFAULT_H

#include "base/context.h"

MT_HIDE_BEGIN

#define MT_PREFAULT_STEP (INT64_C(4) << 20)

mt_status mt_prefault_in_steps(mt_context *context, char *memory, int64_t size);

/* Maps `size` bytes whose contents do not matter. Fails only with MT_INTERRUPTED. */
static inline mt_status mt_prefault(mt_context *context, char *memory, int64_t size)
{
    return size <= 2 * MT_PREFAULT_STEP ? MT_OK : mt_prefault_in_steps(context, memory, size);
}

MT_HIDE_END

#endif
