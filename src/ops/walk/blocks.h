/* A kernel with its operands, and the general case of mt_blockwise_run. */
#ifndef MT_OPS_WALK_BLOCKS_H
#define MT_OPS_WALK_BLOCKS_H

#include "core/iterator.h"
#include "kernel/dispatch.h"

MT_HIDE_BEGIN

typedef struct mt_blockwise {
    mt_kernel kernel;
    const void *parameters;
    int outputs, inputs;                   /* together fewer than MT_MAX_OPERANDS */
    const mt_view *views[MT_MAX_OPERANDS]; /* the outputs, then the inputs */
    mt_dtype dtypes[MT_MAX_OPERANDS];      /* what the kernel reads or writes for each */
    const mt_view *where; /* a bool mask of the elements to write, or NULL for all */
    int cost;             /* of one element, in additions; decides when to use threads */
} mt_blockwise;

/* Whether the kernel can take operand `k`, of `dtype`, without a cast. Any byte but zero is a true
 * bool, so the 8-bit integers can be read as bools. */
static inline bool mt_blockwise_takes(const mt_blockwise *work, int k, mt_dtype dtype)
{
    return dtype == work->dtypes[k] || (work->dtypes[k] == MT_BOOL && k >= work->outputs &&
                                        (dtype == MT_UINT8 || dtype == MT_INT8));
}

/* The outputs are not empty, and an input that overlaps one lies exactly on it. */
mt_status mt_blocks_run(mt_context *context, const mt_blockwise *work);

MT_HIDE_END

#endif
