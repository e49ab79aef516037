/* Cuts an elementwise walk into tasks. Each is a band of rows and a strip of columns, so that a
 * transposed operand is read in whole cache lines however the work is shared. */
#ifndef MT_OPS_WALK_PATCHES_H
#define MT_OPS_WALK_PATCHES_H

#include "core/iterator.h"
#include "ops/walk/pack.h"

MT_HIDE_BEGIN

typedef struct mt_patches {
    mt_iterator iterator;
    const mt_view *const *views;
    bool is_transposed; /* some operand is densest along the rows */
    int64_t band_size;  /* the elements in a band of whole rows */
    int64_t strip_columns, strips;
    int64_t count;
} mt_patches;

/* The views broadcast to the first one's shape, which is not empty. `cost` is that of one element,
 * in additions. */
void mt_patches_plan(mt_patches *patches, const mt_view *const *views, int count, int cost);

/* Whether the first view is better written past the cache: it is large, with long contiguous rows.
 */
bool mt_patches_should_stream(const mt_patches *patches);

typedef struct mt_patch {
    const mt_patches *patches;
    int64_t first_column;
    mt_cursor cursor;
} mt_patch;

void mt_patch_start(mt_patch *patch, const mt_patches *patches, int64_t index);

/* Gives each view's part of the patch's next tile; false when there is none. */
bool mt_patch_next(mt_patch *patch, mt_tile *tiles);

MT_HIDE_END

#endif
