/* A process-wide hash set whose members carry their own links, so that joining cannot fail. Every
 * use is under MT_LOCK_EXCHANGE. */
#ifndef MT_INTEROP_ROSTER_H
#define MT_INTEROP_ROSTER_H

#include "base/compiler.h"

MT_HIDE_BEGIN

#define MT_ROSTER_BITS 12

typedef struct mt_member {
    struct mt_member *next;
    uint64_t key;
} mt_member;

/* A zeroed static. */
typedef struct mt_roster {
    mt_member *chains[1 << MT_ROSTER_BITS];
} mt_roster;

/* The link to the member that has `key`. If there is none it is NULL, and a member joins by being
 * stored there with a NULL `next`. A member leaves when its `next` is stored there. */
static inline mt_member **mt_roster_find(mt_roster *roster, uint64_t key)
{
    const uint64_t golden_ratio = UINT64_C(0x9E3779B97F4A7C15);
    mt_member **link = &roster->chains[key * golden_ratio >> (64 - MT_ROSTER_BITS)];
    while (*link && (*link)->key != key)
        link = &(*link)->next;
    return link;
}

MT_HIDE_END

#endif
