/* Undoing what another library does to the processors that the calling thread may run on. An
 * OpenMP runtime can bind the thread that loads it, and each thread that first calls it. */
#ifndef MT_BASE_OS_AFFINITY_H
#define MT_BASE_OS_AFFINITY_H

#include "base/compiler.h"

MT_HIDE_BEGIN

typedef struct mt_affinity {
    unsigned long processors[1024 / sizeof(long)]; /* a bit each, for all that Linux allows */
    bool is_known;                                 /* false on other systems */
} mt_affinity;

void mt_affinity_save(mt_affinity *saved);
void mt_affinity_restore(const mt_affinity *saved);

MT_HIDE_END

#endif
