/* Choosing the axes and the size of the blocks in which a pass is reduced. */
#ifndef MT_OPS_PASS_REDUCE_CUT_H
#define MT_OPS_PASS_REDUCE_CUT_H

#include "ops/pass/reduce_axes.h"
#include "ops/reduce/walk.h"

MT_HIDE_BEGIN

typedef struct mt_block_cut {
    const mt_walk_axis *columns, *rows; /* of the program's blocks */
    int64_t width, height, fold;
    mt_reduce_form form;
    bool is_turned; /* the reducer takes each block transposed */
} mt_block_cut;

/* A block may hold `capacity` elements. */
mt_block_cut mt_choose_cut(const mt_pass_axes *all, const mt_reducer_choice *choice,
                           int64_t capacity);

/* Whether access k is best read from a copy in which it is dense along the columns. Such an access
 * is a small load, read many times over. */
bool mt_cut_copies(const mt_pass_axes *all, const mt_block_cut *cut, int k);

MT_HIDE_END

#endif
