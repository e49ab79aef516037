/* Running a step that reads a result made of pieces, such as a roll or a padded tensor, without
 * making that result. The step's shape is cut into boxes within which every read meets a single
 * piece. */
#ifndef MT_OPS_FUSE_PARTS_H
#define MT_OPS_FUSE_PARTS_H

#include "ops/fuse/group.h"

MT_HIDE_BEGIN

/* Runs and retires the step if each box can be a pass. `attempt` says what is needed first if not.
 */
mt_status mt_store_in_parts(mt_graph *graph, mt_group *group, mt_step *step, mt_attempt *attempt);

MT_HIDE_END

#endif
