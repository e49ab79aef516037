#include "base/parallel.h"
#include "base/checked.h"
#include "base/os/pages.h"
#include "base/os/quota.h"
#include "base/os/sync.h"
#include "base/os/thread.h"

#include <stdlib.h>

/* One or two hundred microseconds: long enough to bridge the gap between a script's operations, a
 * collection included, where falling asleep and waking would cost more. */
#define SPINS 8000

#define ROOM_TO_START ((size_t)32 << 20)

/* One call of mt_parallel. It lives on the caller's stack. */
typedef struct batch {
    mt_task task;
    void *job;
    int64_t count;
    _Atomic int64_t next;
    int workers;
    int joined;         /* guarded by MT_LOCK_POOL */
    atomic_int helping; /* how many pool threads still refer to this batch */
} batch;

/* Guarded by MT_LOCK_POOL, though `posted` may be watched without it. */
static struct {
    batch *open;
    bool is_busy;
    int threads;
    int fork_generation;
    atomic_uint posted;
} pool;

int mt_default_threads(void)
{
    const char *setting = getenv("MOONTENSOR_THREADS");
    long asked = setting ? strtol(setting, NULL, 10) : 0;
    return (int)mt_min(asked > 0 ? asked : mt_min(mt_processor_count(), mt_processor_quota()),
                       MT_MAX_THREADS);
}

static bool run_next_task(batch *work, int worker)
{
    int64_t index = atomic_fetch_add_explicit(&work->next, 1, memory_order_relaxed);
    if (index >= work->count)
        return false;
    work->task(work->job, index, worker);
    return true;
}

static batch *join_next_batch(unsigned *seen, int *worker)
{
    for (int spin = 0; spin < SPINS && atomic_load(&pool.posted) == *seen; spin++)
        mt_thread_relax();
    mt_lock(MT_LOCK_POOL);
    while (!pool.open || pool.open->joined == pool.open->workers ||
           atomic_load(&pool.posted) == *seen)
        mt_wait(MT_LOCK_POOL);
    batch *work = pool.open;
    *seen = atomic_load(&pool.posted);
    *worker = work->joined++;
    atomic_fetch_add(&work->helping, 1);
    mt_unlock(MT_LOCK_POOL);
    return work;
}

static void serve(void)
{
    for (unsigned seen = 0;;) {
        int worker = 0;
        batch *work = join_next_batch(&seen, &worker);
        while (run_next_task(work, worker))
            continue;
        mt_lock(MT_LOCK_POOL);
        if (atomic_fetch_sub(&work->helping, 1) == 1)
            mt_wake_all(MT_LOCK_POOL);
        mt_unlock(MT_LOCK_POOL);
    }
}

/* A stack is never given back, so where memory is limited, threads must not take the last of it. */
static bool start_thread(void)
{
    static const mt_thread_body body = serve;
    return (!mt_pages_are_limited() || mt_pages_have_room(ROOM_TO_START)) && mt_thread_start(&body);
}

/* False when another caller has the pool. If no thread can start, the caller does all the work. */
static bool post(batch *work)
{
    mt_lock(MT_LOCK_POOL);
    if (pool.fork_generation != mt_fork_generation()) {
        pool.fork_generation = mt_fork_generation();
        pool.threads = 0;
        pool.is_busy = false;
    }
    bool is_free = !pool.is_busy;
    if (is_free) {
        pool.is_busy = true;
        pool.open = work;
        atomic_fetch_add(&pool.posted, 1);
        while (pool.threads < work->workers - 1 && start_thread())
            pool.threads++;
        mt_wake_all(MT_LOCK_POOL);
    }
    mt_unlock(MT_LOCK_POOL);
    return is_free;
}

static void withdraw(batch *work)
{
    for (int spin = 0; spin < SPINS && atomic_load(&work->helping) > 0; spin++)
        mt_thread_relax();
    mt_lock(MT_LOCK_POOL);
    pool.open = NULL;
    while (atomic_load(&work->helping) > 0)
        mt_wait(MT_LOCK_POOL);
    pool.is_busy = false;
    mt_unlock(MT_LOCK_POOL);
}

/* A lone task is polled for too, now and then, since a caller may loop over many of them. */
static mt_status poll_between_tasks(mt_context *context, int64_t count)
{
    return count > 1 ? mt_poll_now(context) : mt_poll(context, MT_WORK_PER_WORKER);
}

mt_status mt_parallel(mt_context *context, int64_t count, int workers, mt_task task, void *job)
{
    batch work = {task, job, count, .workers = (int)mt_min(workers, count), .joined = 1};
    bool is_shared = work.workers > 1 && post(&work);
    mt_status status = MT_OK;
    while (status == MT_OK && run_next_task(&work, 0))
        status = poll_between_tasks(context, count);
    if (is_shared) {
        atomic_store(&work.next, count);
        withdraw(&work);
    }
    return status;
}
