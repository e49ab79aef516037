/* A short cut for the commonest fused expressions: one tensor, scaled and shifted in float32 by
 * numbers that do not change along a row. It makes one pass, where a program makes one a step. */
#ifndef MT_OPS_FUSE_CHAIN_H
#define MT_OPS_FUSE_CHAIN_H

#include "ops/fuse/graph.h"

MT_HIDE_BEGIN

/* Writes `node` to `target`, which is not empty, and sets `*status`. Returns false, having done
 * nothing, if the expression or the operands do not suit. */
bool mt_chain_try(mt_context *context, const mt_graph *graph, int node, const mt_view *target,
                  mt_status *status);

MT_HIDE_END

#endif
