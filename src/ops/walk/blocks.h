/* The general case of mt_blockwise_run. */
#ifndef MT_OPS_WALK_BLOCKS_H
#define MT_OPS_WALK_BLOCKS_H

#include "ops/walk/blockwise.h"

MT_HIDE_BEGIN

/* The outputs are not empty, and an input that overlaps one lies exactly on it. */
mt_status mt_blocks_run(mt_context *context, const mt_blockwise *work);

MT_HIDE_END

#endif
