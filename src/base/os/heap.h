/* Small blocks, from malloc. glibc keeps freed memory that lies below any block still in use, so it
 * is told to return that to the system once much has been freed. */
#ifndef MT_BASE_OS_HEAP_H
#define MT_BASE_OS_HEAP_H

#include "base/compiler.h"

MT_HIDE_BEGIN

/* NULL if malloc refuses. */
void *mt_heap_take(size_t size);

/* `expects_reuse` is for memory that will soon be taken again, and had better stay. */
void mt_heap_give(void *memory, size_t size, bool expects_reuse);

/* How many trims mt_heap_give has made. It may wrap. */
unsigned mt_heap_trims(void);

/* A trim that is not counted. */
void mt_heap_trim(void);

MT_HIDE_END

#endif
