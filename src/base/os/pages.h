/* Large blocks, straight from the operating system, and the process's bounded cache of them.
 * Touching fresh pages costs far more than most operations do, so blocks are reused. */
#ifndef MT_BASE_OS_PAGES_H
#define MT_BASE_OS_PAGES_H

#include "base/compiler.h"

MT_HIDE_BEGIN

/* `size` is a multiple of 64 KiB. Returns NULL if the system refuses. `*is_zeroed` is set for fresh
 * pages. */
void *mt_pages_take(size_t size, bool *is_zeroed);
void mt_pages_give(void *pages, size_t size);

/* Lets the cache hold `bytes`, within its bounds, until the next call: for a program that is about
 * to release that much and will soon need it again. */
void mt_pages_expect(int64_t bytes);

/* Whether the system refuses mappings past some total, touched or not, as under ulimit -v. */
bool mt_pages_are_limited(void);

/* Whether `size` more bytes could be mapped now. The cache is given up if that helps. */
bool mt_pages_have_room(size_t size);

int64_t mt_pages_cached(void);

/* The bound on any cache of freed memory. */
int64_t mt_pages_most_cached(void);

/* Returns the whole cache to the system. */
void mt_pages_flush(void);

MT_HIDE_END

#endif
