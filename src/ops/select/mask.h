/* Masks, as private sets of bits: one reading of a mask then decides both how many elements it
 * selects and which, whatever happens to the mask afterwards. */
#ifndef MT_OPS_SELECT_MASK_H
#define MT_OPS_SELECT_MASK_H

#include "core/view.h"

MT_HIDE_BEGIN

typedef struct mt_bitset {
    uint64_t *words; /* with a spare zero word at the end; give back with mt_deallocate */
    int64_t size, count;
} mt_bitset;

/* A bit for each element of `mask`, in row-major order, set where it is not zero. */
mt_status mt_bitset_read(mt_context *context, mt_bitset *bits, const mt_view *mask);

/* Creates the positions of the set bits, from `base`. */
mt_status mt_bitset_positions(mt_context *context, mt_view *result, const mt_bitset *bits,
                              int base);

/* Copies between the elements of `view` whose bits are set and a list of the same dtype, which does
 * not overlap it. */
mt_status mt_bitset_compress(mt_context *context, const mt_bitset *bits, const mt_view *view,
                             char *list);
mt_status mt_bitset_expand(mt_context *context, const mt_bitset *bits, const mt_view *view,
                           char *list, int64_t list_stride);

MT_HIDE_END

#endif
