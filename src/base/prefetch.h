/* Hints that memory will be needed soon. Any address will do, NULL included. */
#ifndef MT_BASE_PREFETCH_H
#define MT_BASE_PREFETCH_H

#include "base/compiler.h"

#ifdef __GNUC__
#define MT_PREFETCH(address) __builtin_prefetch(address)
#else
#define MT_PREFETCH(address) ((void)(address))
#endif

/* How many bytes ahead a loop that runs through memory asks for it. */
#define MT_PREFETCH_LEAD 2048

/* Asks for `bytes` from `offset` after `start`. They may lie past the end of its object, which a
 * prefetch tolerates and pointer arithmetic does not. */
MT_INLINE void mt_prefetch_span(const void *start, uintptr_t offset, size_t bytes)
{
    for (size_t at = 0; at < bytes; at += 64)
        MT_PREFETCH((const void *)((uintptr_t)start + offset + at));
}

#endif
