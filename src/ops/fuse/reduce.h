/* Reducing a node's elements block by block, as they are computed. */
#ifndef MT_OPS_FUSE_REDUCE_H
#define MT_OPS_FUSE_REDUCE_H

#include "ops/fuse/program.h"
#include "ops/reduce/reducers.h"

MT_HIDE_BEGIN

/* The program has one output, of the dtype that the choice reads, and `shape` is not empty.
 * `target` has its axes without `axes`, and overlaps no input. The choice's ending has its count.
 */
mt_status mt_traced_program_reduce(mt_context *context, const mt_traced_program *program, const mt_view *target,
                            mt_shape shape, mt_axes axes, const mt_reducer_choice *choice);

MT_HIDE_END

#endif
