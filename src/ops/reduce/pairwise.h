/* Merges the cells of successive blocks as a balanced tree, so that the rounding error of a sum
 * grows with the logarithm of its length.
 *
 *     mt_pairwise tree = mt_pairwise_start(reducer, width, space, sizeof space);
 *     for (each block) {
 *         reducer->across(mt_pairwise_slot(&tree), &block);
 *         mt_pairwise_push(&tree);
 *     }
 *     cells = mt_pairwise_total(&tree);
 */
#ifndef MT_OPS_REDUCE_PAIRWISE_H
#define MT_OPS_REDUCE_PAIRWISE_H

#include "kernel/reduce.h"

typedef struct mt_pairwise {
    const mt_reducer *reducer;
    char *space;
    int64_t width, slot_size; /* a slot holds `width` cells */
    int64_t slots, used, pushed;
} mt_pairwise;

/* `space` is aligned for cells and has room for two slots at least. With n slots the tree is
 * balanced for up to 2^(n-1) blocks, and leans after that. */
static inline mt_pairwise mt_pairwise_start(const mt_reducer *reducer, int64_t width, void *space,
                                            int64_t size)
{
    int64_t slot_size = width * reducer->cell_size;
    return (mt_pairwise){reducer, space, width, slot_size, size / slot_size, 0, 0};
}

/* Where the next block's cells go. */
static inline void *mt_pairwise_slot(const mt_pairwise *tree)
{
    return tree->space + tree->used * tree->slot_size;
}

static inline void mt_pairwise_merge_last(mt_pairwise *tree)
{
    tree->used--;
    char *last = mt_pairwise_slot(tree);
    tree->reducer->merge(last - tree->slot_size, last, tree->width);
}

/* Slots merge as the digits of a binary counter carry. */
static inline void mt_pairwise_push(mt_pairwise *tree)
{
    tree->used++;
    for (int64_t carry = ++tree->pushed; carry % 2 == 0 && tree->used > 1; carry /= 2)
        mt_pairwise_merge_last(tree);
    if (tree->used == tree->slots)
        mt_pairwise_merge_last(tree);
}

/* The cells of all the blocks, of which there was one at least. The tree then starts afresh. */
static inline void *mt_pairwise_total(mt_pairwise *tree)
{
    while (tree->used > 1)
        mt_pairwise_merge_last(tree);
    tree->used = tree->pushed = 0;
    return tree->space;
}

#endif
