/* Reduces any selection to one rule. At each place of `shape`, with `frame` and `index` broadcast
 * to it, the element is at frame + position * stride, where the index gives the position. */
#ifndef MT_OPS_SELECT_PLAN_H
#define MT_OPS_SELECT_PLAN_H

#include "ops/walk/pack.h"
#include "ops/select.h"

MT_HIDE_BEGIN

typedef struct mt_lookup {
    int64_t base, length, stride;
} mt_lookup;

/* False when `index` is out of range. */
static inline bool mt_lookup_position(mt_lookup lookup, int64_t index, int64_t *position)
{
    uint64_t found = (uint64_t)index - (uint64_t)lookup.base;
    if (MT_UNLIKELY(found >= (uint64_t)lookup.length)) {
        if (index >= 0 || index < -lookup.length)
            return false;
        found = (uint64_t)(index + lookup.length);
    }
    *position = (int64_t)found;
    return true;
}

#define MT_INDEX_BLOCK 2048

/* Reads up to a block of indices of any dtype. One that is no int64 becomes INT64_MIN, which is
 * never in range. */
void mt_load_indices(int64_t *block, const mt_tile *indices);

typedef struct mt_pick_plan {
    mt_dims shape;
    mt_view frame;
    mt_view index;
    mt_lookup lookup;
    mt_storage *owned; /* NULL if the indices are borrowed */
} mt_pick_plan;

/* A `checked` plan has its own indices, all in range. Otherwise it may borrow the caller's, as they
 * are, to save a pass over them. */
mt_status mt_pick_plan_open(mt_context *context, mt_pick_plan *plan, const mt_selection *selection,
                            bool checked);

static inline void mt_pick_plan_close(mt_context *context, mt_pick_plan *plan)
{
    mt_storage_release(context, plan->owned);
}

/* Fails unless the mask of `pick` has the shape of the axes that it covers. */
mt_status mt_pick_check_mask(mt_context *context, const mt_view *view, const mt_pick *pick);

MT_HIDE_END

#endif
