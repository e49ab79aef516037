/* Process-wide locks and one-time initialisation, both safe across fork. */
#ifndef MT_BASE_OS_SYNC_H
#define MT_BASE_OS_SYNC_H

#include "base/compiler.h"

#include <stdatomic.h>

MT_HIDE_BEGIN

/* A fork takes every lock first, in this order, so a child never inherits one that is held. Code
 * that holds one may take only those listed after it. */
typedef enum mt_lock_name {
    MT_LOCK_ONCE,
    MT_LOCK_DEVICES,
    MT_LOCK_EXCHANGE, /* capsules and tickets */
    MT_LOCK_BLAS,
    MT_LOCK_POOL,
    MT_LOCK_CACHE,
    MT_LOCK_COUNT
} mt_lock_name;

void mt_lock(mt_lock_name name);
void mt_unlock(mt_lock_name name);

/* Sleeps, with `name` released meanwhile, until mt_wake_all(name). It may also wake by chance. */
void mt_wait(mt_lock_name name);
void mt_wake_all(mt_lock_name name);

/* Starts at 0 and grows by one in each forked child, so that state tied to threads can be reset. */
int mt_fork_generation(void);

/* A zeroed static. */
typedef atomic_bool mt_once;

/* Calls `initialise` the first time only. `initialise` must not call mt_run_once itself. */
void mt_run_once(mt_once *once, void (*initialise)(void));

MT_HIDE_END

#endif
