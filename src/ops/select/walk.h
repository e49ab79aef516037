/* Carrying out a plan. */
#ifndef MT_OPS_SELECT_WALK_H
#define MT_OPS_SELECT_WALK_H

#include "ops/select/plan.h"

MT_HIDE_BEGIN

typedef enum mt_motion {
    MT_MOTION_GATHER,
    MT_MOTION_SCATTER,
    MT_MOTION_ADD /* for any dtype that is its own mt_dtype_widened */
} mt_motion;

/* `dense` has the frame's dtype, broadcasts to the plan's shape, and overlaps nothing in the plan.
 * An index out of range gives MT_INVALID and no message: a checked plan words that. */
mt_status mt_pick_plan_walk(mt_context *context, const mt_pick_plan *plan, const mt_view *dense,
                            mt_motion motion);

/* Only looks for an index out of range, and reports it likewise. */
mt_status mt_pick_plan_check(mt_context *context, const mt_pick_plan *plan);

MT_HIDE_END

#endif
