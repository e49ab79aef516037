#define _POSIX_C_SOURCE 200809L
#include "base/os/sync.h"

#ifdef _WIN32
#include <windows.h>

/* Zero is the initial state of both. */
static SRWLOCK locks[MT_LOCK_COUNT];
static CONDITION_VARIABLE conditions[MT_LOCK_COUNT];

void mt_lock(mt_lock_name name)
{
    AcquireSRWLockExclusive(&locks[name]);
}

void mt_unlock(mt_lock_name name)
{
    ReleaseSRWLockExclusive(&locks[name]);
}

void mt_wait(mt_lock_name name)
{
    SleepConditionVariableSRW(&conditions[name], &locks[name], INFINITE, 0);
}

void mt_wake_all(mt_lock_name name)
{
    WakeAllConditionVariable(&conditions[name]);
}

int mt_fork_generation(void)
{
    return 0;
}

#else
#include <pthread.h>

static pthread_mutex_t locks[MT_LOCK_COUNT];
static pthread_cond_t conditions[MT_LOCK_COUNT];
static pthread_once_t prepared = PTHREAD_ONCE_INIT;
static int generation;

static void lock_all(void)
{
    for (int name = 0; name < MT_LOCK_COUNT; name++)
        pthread_mutex_lock(&locks[name]);
}

static void unlock_all(void)
{
    for (int name = MT_LOCK_COUNT - 1; name >= 0; name--)
        pthread_mutex_unlock(&locks[name]);
}

/* The conditions still list the parent's sleeping threads, which the child does not have. */
static void enter_child(void)
{
    generation++;
    for (int name = 0; name < MT_LOCK_COUNT; name++)
        pthread_cond_init(&conditions[name], NULL);
    unlock_all();
}

static void prepare(void)
{
    for (int name = 0; name < MT_LOCK_COUNT; name++) {
        pthread_mutex_init(&locks[name], NULL);
        pthread_cond_init(&conditions[name], NULL);
    }
    pthread_atfork(lock_all, unlock_all, enter_child);
}

void mt_lock(mt_lock_name name)
{
    pthread_once(&prepared, prepare);
    pthread_mutex_lock(&locks[name]);
}

void mt_unlock(mt_lock_name name)
{
    pthread_mutex_unlock(&locks[name]);
}

void mt_wait(mt_lock_name name)
{
    pthread_cond_wait(&conditions[name], &locks[name]);
}

void mt_wake_all(mt_lock_name name)
{
    pthread_cond_broadcast(&conditions[name]);
}

int mt_fork_generation(void)
{
    pthread_once(&prepared, prepare);
    return generation;
}
#endif

void mt_run_once(mt_once *once, void (*initialise)(void))
{
    if (atomic_load_explicit(once, memory_order_acquire))
        return;
    mt_lock(MT_LOCK_ONCE);
    if (!atomic_load_explicit(once, memory_order_relaxed)) {
        initialise();
        atomic_store_explicit(once, true, memory_order_release);
    }
    mt_unlock(MT_LOCK_ONCE);
}
