/* The process's one thread pool. It starts on first use, and afresh in a forked child. */
#ifndef MT_BASE_PARALLEL_H
#define MT_BASE_PARALLEL_H

#include "base/context.h"

MT_HIDE_BEGIN

#define MT_MAX_THREADS 64

/* Work is counted in units of about one float addition over memory. A second thread pays for its
 * wake-up from this much each. */
#define MT_WORK_PER_WORKER (1 << 17)

/* MOONTENSOR_THREADS, or else the processors that this process may use and has the quota for. */
int mt_default_threads(void);

/* How many workers `work` deserves: at least 1. */
static inline int mt_workers_for(const mt_context *context, int64_t work)
{
    int64_t useful = work / MT_WORK_PER_WORKER;
    return useful < 2 ? 1 : useful < context->threads ? (int)useful : context->threads;
}

/* `worker` is below the `workers` given to mt_parallel, and no two running tasks share one, so it
 * can index scratch space. A task touches neither Lua nor the context, and keeps its stack under
 * 64 KiB. */
typedef void (*mt_task)(void *job, int64_t index, int worker);

/* Runs tasks 0 to `count` - 1 in any order, on up to `workers` threads of which the caller is one;
 * in order and inline when `workers` is 1 or the pool is busy. Polls for an interrupt between
 * tasks, so keep each under a few milliseconds. Fails only with MT_INTERRUPTED. */
mt_status mt_parallel(mt_context *context, int64_t count, int workers, mt_task task, void *job);

MT_HIDE_END

#endif
