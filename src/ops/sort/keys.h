/* Sorting arrays of keys, which kernel/sort.h describes.
 *
 * Here `context` is NULL within a task, which must be short and then cannot fail. */
#ifndef MT_OPS_SORT_KEYS_H
#define MT_OPS_SORT_KEYS_H

#include "base/context.h"
#include "kernel/sort.h"
#include "ops/walk/pack.h"

MT_HIDE_BEGIN

static inline mt_status mt_poll_unless_task(mt_context *context, int64_t work)
{
    return context ? mt_poll(context, work) : MT_OK;
}

/* For step `index` of a pass over keys. */
static inline mt_status mt_poll_in_pass(mt_context *context, int64_t index)
{
    return (index & 0xFFFF) == 0xFFFF ? mt_poll_unless_task(context, 0x10000) : MT_OK;
}

/* How the elements of a real dtype become keys. */
typedef struct mt_key_format {
    const mt_key_loops *loops;
    mt_dtype dtype; /* of the keys' size, to which elements are cast first */
    bool descending;
} mt_key_format;

/* With 64-bit keys if `wide`, and else with the narrowest that serve. */
mt_key_format mt_key_format_of(mt_dtype dtype, bool wide, bool descending);

/* Packs a tile as keys. `is_lossy`, unless NULL, is set if mt_unpack_keys will alter a NaN or -0.
 */
mt_status mt_pack_keys(mt_context *context, void *keys, const mt_tile *source,
                       const mt_key_format *format, bool *is_lossy);

/* This spends the keys. They may be the target's own memory, if it is dense and of their dtype. */
mt_status mt_unpack_keys(mt_context *context, const mt_tile *target, void *keys,
                         const mt_key_format *format);

/* Sorts until the least `wanted` keys are in place. No input makes it quadratic. */
mt_status mt_sort_keys(mt_context *context, const mt_key_loops *loops, void *keys, int64_t count,
                       int64_t wanted);

/* Starts `order`, which has room for `count`, with the positions of the least `wanted` keys in
 * order. Equal keys keep theirs. */
mt_status mt_order_keys(mt_context *context, int64_t *order, const int64_t *keys, int64_t count,
                        int64_t wanted);

/* How many of the sorted keys are less than `key`. */
int64_t mt_count_keys_below(const mt_key_loops *loops, const void *keys, int64_t count,
                            int64_t key);

MT_HIDE_END

#endif
