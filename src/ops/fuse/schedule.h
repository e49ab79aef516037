/* Deciding which steps run, and when. Nothing runs until something needs its elements, and then the
 * steps that do run share as few passes as they can.
 *
 * After a lack of memory each of these can be called again. After any other failure, writes are
 * half done and the steps must be dropped. */
#ifndef MT_OPS_FUSE_SCHEDULE_H
#define MT_OPS_FUSE_SCHEDULE_H

#include "ops/fuse/group.h"

MT_HIDE_BEGIN

typedef struct mt_schedule {
    mt_graph graph;
    mt_group *group;   /* allocated along with the first step */
    int64_t least_cut; /* the fewest bytes of a step that is worth running in parts */
    int64_t searches;  /* see mt_step */
} mt_schedule;

/* Runs what an earlier failure has left in the group. Everything else here needs it empty. */
mt_status mt_schedule_resume(mt_schedule *schedule);

/* Makes memory hold the elements of a held array at `region`. If the caller `writes` there, no step
 * is left that uses them. */
mt_status mt_schedule_settle(mt_schedule *schedule, mt_array *array, const mt_region *region,
                             bool writes);

/* Reduces the elements of a held array at `region` while it computes them. `reduction` lacks its
 * node. If they cannot be had in one pass it leaves `*is_done` false. */
mt_status mt_schedule_reduce(mt_schedule *schedule, mt_array *array, const mt_region *region,
                             mt_group_reduction *reduction, bool *is_done);

/* Stores what the newer half of the waiting steps needs from the older, which can then die. */
mt_status mt_schedule_halve(mt_schedule *schedule);

/* Runs every step whose result can be seen from outside. */
mt_status mt_schedule_finish(mt_schedule *schedule);

MT_HIDE_END

#endif
