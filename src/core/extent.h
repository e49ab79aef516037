/* Which bytes a view addresses. */
#ifndef MT_CORE_EXTENT_H
#define MT_CORE_EXTENT_H

#include "core/view.h"

MT_HIDE_BEGIN

/* Offsets from a view's first element: `low` is at most 0, and `high` is one past the last byte.
 * Both are 0 when the view is empty. */
typedef struct mt_extent {
    int64_t low, high;
} mt_extent;

mt_extent mt_view_extent(const mt_view *view);

/* For a view whose dtype, shape and strides came from outside; `data` and `storage` are not read.
 * Refuses what mt_shape_bytes does and spans past 63 bits. Replaces the strides that address
 * nothing, which may be anything, and marks the view read-only if its elements overlap. */
mt_status mt_view_vet(mt_context *context, mt_view *view, mt_extent *extent);

/* Whether `data` and the strides are multiples of the dtype's alignment. */
bool mt_view_is_aligned(const mt_view *view);

/* Whether two elements may share a byte. It errs towards true for interleaved strides. */
bool mt_view_overlaps_itself(const mt_view *view);

/* Whether the two may share a byte, going by addresses: two imports can share memory. */
bool mt_views_overlap(const mt_view *a, const mt_view *b);

/* Whether they have one shape and item size, and each element of one lies on the other's. */
bool mt_views_coincide(const mt_view *a, const mt_view *b);

/* Whether writing `output` block by block would disturb `input`. One that lies exactly on it is
 * safe, because each block is read before it is written. */
static inline bool mt_view_disturbs(const mt_view *output, const mt_view *input)
{
    return mt_views_overlap(input, output) && !mt_views_coincide(input, output);
}

MT_HIDE_END

#endif
