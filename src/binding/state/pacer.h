/* Plans when the collector's steps are due, by how far tensor memory has grown. pacing.c takes
 * them.
 *
 * A round is the steps that free what was garbage when it began. Where that needs a whole cycle,
 * the steps are spread evenly over most of the growth that is allowed, going by how many the last
 * round took, and come faster if it is overdue. A small heap has its cycle at once. Where one step
 * is enough, as a young collection is, a round is due every few megabytes. What such rounds leave
 * behind still counts as growth, since it may be old garbage that only a full collection frees. */
#ifndef MTL_STATE_PACER_H
#define MTL_STATE_PACER_H

#include "base/compiler.h"

MT_HIDE_BEGIN

/* In bytes, but for the counts of steps. */
typedef struct mtl_pacer {
    int64_t low_water;     /* the least live memory seen since the last cycle */
    int64_t foreign_bytes; /* imported since then */
    int64_t fresh_foreign; /* of the last import, if no tensor has been made since */
    int64_t last_live;     /* when the last tensor was about to be made */
    int64_t due;           /* the growth at which the next step is */

    /* The plan for the steps now being taken. */
    int64_t level;        /* the growth that they are for */
    int64_t allowed;      /* the growth by which the round should have ended */
    int64_t stride;       /* the growth between two steps that mark */
    int64_t sweep_weight; /* how many strides a step that sweeps counts for */
    int64_t usual_steps;  /* of a cycle on a heap of this size, by Lua's default settings */

    /* This round. */
    int64_t start;        /* the growth from which its steps are spread */
    int64_t steps, work;  /* taken so far, and the sum of their weights */
    int64_t stepped_live; /* the live memory after the last */
    int64_t unmarked;     /* made since the last that marked, and so too late for this round */
    int64_t freed;

    /* What earlier rounds have shown. */
    double effort; /* the work that one needs here, over `usual_steps` */
    int64_t delay; /* before one starts, in eighths of `allowed` */
    int64_t freed_before;
    int64_t least_heap;     /* of Lua, since the last cycle */
    int64_t nursery;        /* the growth between two young collections */
    int64_t enough_nursery; /* the least that is thought to let no loop's state grow old */
    int64_t most_survivors; /* that one has left since the last cycle */
    bool was_rising;        /* whether the last raised that */

    /* How pacing.c follows the collector. */
    bool awaits_reminder;
    bool may_finalise;  /* whether more finalisers may be waiting after the last step */
    int weak_ref;       /* 0 until the weak table is made */
    int64_t sweep_left; /* at most this many steps, of the last round's cycle */
} mtl_pacer;

mtl_pacer mtl_new_pacer(void);

static inline int64_t mtl_pacer_growth(const mtl_pacer *pacer, int64_t live)
{
    return live - pacer->low_water + pacer->foreign_bytes;
}

/* For growth that is about to reach `level`, which is past `due`. */
void mtl_pacer_plan(mtl_pacer *pacer, int64_t level, int64_t heap, int64_t usual_steps);

/* Whether a step is due before the growth `goal`. */
bool mtl_pacer_owes_step(const mtl_pacer *pacer, int64_t goal);

/* Counts a step, and puts off the next. */
void mtl_pacer_pay(mtl_pacer *pacer, bool is_marking);

/* One of these follows the steps: the round goes on, or its first step ended it, or a cycle did.
 * False means that a full collection is needed. */
bool mtl_pacer_paused(mtl_pacer *pacer, int64_t live);
bool mtl_pacer_freed_young(mtl_pacer *pacer, int64_t live);
void mtl_pacer_cycled(mtl_pacer *pacer, int64_t live, int64_t heap);

/* A full collection has run. */
void mtl_pacer_collected(mtl_pacer *pacer, int64_t live, int64_t heap);

/* The collector, at its own pace, has freed some of this round's garbage, or reached its end. */
void mtl_pacer_helped(mtl_pacer *pacer, int64_t live);
void mtl_pacer_overtaken(mtl_pacer *pacer, int64_t live);

/* Notes what the steps freed, and returns how much a round is expected to. */
int64_t mtl_pacer_count_freed(mtl_pacer *pacer, int64_t bytes);

MT_HIDE_END

#endif
