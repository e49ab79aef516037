/* Runs a kernel that knows only contiguous blocks of its own dtypes over any views. Operands that
 * are strided, broadcast or of another dtype pass through cache-sized buffers. */
#ifndef MT_OPS_WALK_BLOCKWISE_H
#define MT_OPS_WALK_BLOCKWISE_H

#include "ops/walk/blocks.h"

MT_HIDE_BEGIN

/* The outputs are writable and have one shape, to which the inputs and the mask broadcast. Inputs
 * that overlap an output behave as if copied first. Nothing is written unless it succeeds or is
 * interrupted. Work that only reads has no outputs, and its first input gives the shape. */
mt_status mt_blockwise_run(mt_context *context, const mt_blockwise *work);

MT_HIDE_END

#endif
