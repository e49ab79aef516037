#define _GNU_SOURCE
#include "base/os/affinity.h"

#ifdef __linux__
#include <sched.h>
#include <string.h>

void mt_affinity_save(mt_affinity *saved)
{
    memset(saved->processors, 0, sizeof saved->processors);
    saved->is_known =
        sched_getaffinity(0, sizeof saved->processors, (void *)saved->processors) == 0;
}

void mt_affinity_restore(const mt_affinity *saved)
{
    mt_affinity now;
    mt_affinity_save(&now);
    if (saved->is_known && memcmp(now.processors, saved->processors, sizeof now.processors) != 0)
        (void)sched_setaffinity(0, sizeof saved->processors, (const void *)saved->processors);
}

#else

void mt_affinity_save(mt_affinity *saved)
{
    saved->is_known = false;
}

void mt_affinity_restore(const mt_affinity *saved)
{
    (void)saved;
}

#endif
