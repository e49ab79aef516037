#include "base/os/heap.h"
#include "base/checked.h"

#include <stdatomic.h>
#include <stdlib.h>

static atomic_uint trims;

unsigned mt_heap_trims(void)
{
    return atomic_load_explicit(&trims, memory_order_relaxed);
}

#ifdef __GLIBC__
#include <malloc.h>

#define LEAST_TRIMMED ((int64_t)8 << 20)

/* `idle` has been freed since the last trim, and not taken again. Threads that race may lose an
 * update to it, which only moves the next trim. */
static _Atomic int64_t in_use, idle;

/* Returns the new value. */
static int64_t add_idle(int64_t bytes)
{
    int64_t total = mt_max(atomic_load_explicit(&idle, memory_order_relaxed) + bytes, 0);
    atomic_store_explicit(&idle, total, memory_order_relaxed);
    return total;
}

void *mt_heap_take(size_t size)
{
    void *memory = malloc(size);
    if (memory) {
        atomic_fetch_add_explicit(&in_use, (int64_t)size, memory_order_relaxed);
        add_idle(-(int64_t)size);
    }
    return memory;
}

/* A trim visits every free block in the process, so the more is in use, the longer it waits. */
void mt_heap_give(void *memory, size_t size, bool expects_reuse)
{
    free(memory);
    int64_t used = atomic_fetch_sub_explicit(&in_use, (int64_t)size, memory_order_relaxed);
    if (expects_reuse || add_idle((int64_t)size) < mt_max(LEAST_TRIMMED, used / 4))
        return;
    atomic_fetch_add_explicit(&trims, 1, memory_order_relaxed);
    mt_heap_trim();
}

void mt_heap_trim(void)
{
    atomic_store_explicit(&idle, 0, memory_order_relaxed);
    malloc_trim(0);
}

#else

void *mt_heap_take(size_t size)
{
    return malloc(size);
}

void mt_heap_give(void *memory, size_t size, bool expects_reuse)
{
    (void)size, (void)expects_reuse;
    free(memory);
}

void mt_heap_trim(void)
{
}

#endif
