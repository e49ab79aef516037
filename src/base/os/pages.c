#define _DEFAULT_SOURCE
#define _DARWIN_C_SOURCE
#include "base/os/pages.h"
#include "base/checked.h"
#include "base/poison.h"
#include "base/os/sync.h"

#include <stdatomic.h>
#include <string.h>

#ifdef _WIN32
#include <windows.h>

static void *map(size_t size)
{
    return VirtualAlloc(NULL, size, MEM_RESERVE | MEM_COMMIT, PAGE_READWRITE);
}

static void unmap(void *pages, size_t size)
{
    (void)size;
    VirtualFree(pages, 0, MEM_RELEASE);
}

static int64_t process_limit(void)
{
    return INT64_MAX;
}

static bool never_overcommits(void)
{
    return false;
}

#else
#include <stdio.h>
#include <sys/mman.h>
#include <sys/resource.h>

#define HUGE_PAGE ((size_t)2 << 20)

static void *map_anywhere(size_t size)
{
    void *pages = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    return pages == MAP_FAILED ? NULL : pages;
}

static void unmap(void *pages, size_t size)
{
    MT_UNPOISON(pages, size);
    munmap(pages, size);
}

static void *map(size_t size)
{
#ifdef MADV_HUGEPAGE
    if (size >= 2 * HUGE_PAGE) {
        char *room = map_anywhere(size + HUGE_PAGE);
        if (!room)
            return NULL;
        size_t before = -(uintptr_t)room % HUGE_PAGE;
        if (before > 0)
            munmap(room, before);
        munmap(room + before + size, HUGE_PAGE - before);
        madvise(room + before, size, MADV_HUGEPAGE);
        return room + before;
    }
#endif
    return map_anywhere(size);
}

static int64_t limit_on(int resource)
{
    struct rlimit limit;
    bool is_set = getrlimit(resource, &limit) == 0 && limit.rlim_cur != RLIM_INFINITY &&
                  (uint64_t)limit.rlim_cur < INT64_MAX;
    return is_set ? (int64_t)limit.rlim_cur : INT64_MAX;
}

/* The most bytes that this process may map, or INT64_MAX. */
static int64_t process_limit(void)
{
    return mt_min(limit_on(RLIMIT_AS), limit_on(RLIMIT_DATA));
}

/* In its mode 2, Linux grants no more than memory and swap could hold. */
static bool never_overcommits(void)
{
    static atomic_int mode;
    if (atomic_load(&mode) == 0) {
        FILE *file = fopen("/proc/sys/vm/overcommit_memory", "re");
        atomic_store(&mode, file ? fgetc(file) : EOF);
        if (file)
            (void)fclose(file);
    }
    return atomic_load(&mode) == '2';
}
#endif

bool mt_pages_are_limited(void)
{
    return process_limit() < INT64_MAX || never_overcommits();
}

#define USUAL_BYTES ((size_t)256 << 20)
#define MOST_BYTES ((size_t)1 << 30)
#define MOST_BLOCKS 4096

typedef struct cached_block {
    void *pages;
    size_t size;
} cached_block;

/* Oldest first. Guarded by MT_LOCK_CACHE. */
static struct {
    cached_block blocks[MOST_BLOCKS];
    int count;
    size_t bytes;
    int64_t expected; /* see mt_pages_expect */
} cache;

/* In the blocks that have been taken and not given back. */
static _Atomic int64_t bytes_in_use;

/* As it was when a block was last mapped, or -1 before it is first needed. */
static _Atomic int64_t known_limit = -1;

/* What a cache holds counts towards the process's limit, and Lua cannot ask for it back. */
int64_t mt_pages_most_cached(void)
{
    if (atomic_load(&known_limit) < 0)
        atomic_store(&known_limit, process_limit());
    return mt_min(MOST_BYTES, atomic_load(&known_limit) / 8);
}

/* A program that works on large tensors makes large results, and can afford to keep them. */
static size_t cache_room(void)
{
    int64_t wanted = mt_max(cache.expected, atomic_load(&bytes_in_use));
    return (size_t)mt_min(mt_max(wanted, USUAL_BYTES), mt_pages_most_cached());
}

static cached_block remove_block(int at)
{
    cached_block block = cache.blocks[at];
    cache.count--;
    cache.bytes -= block.size;
    memmove(&cache.blocks[at], &cache.blocks[at + 1], (size_t)(cache.count - at) * sizeof block);
    return block;
}

static void evict_oldest(void)
{
    cached_block block = remove_block(0);
    unmap(block.pages, block.size);
}

/* The newest match is the likeliest to be in the processor's cache still. */
static void *take_cached(size_t size)
{
    void *pages = NULL;
    mt_lock(MT_LOCK_CACHE);
    for (int at = cache.count - 1; at >= 0 && !pages; at--)
        if (cache.blocks[at].size == size)
            pages = remove_block(at).pages;
    mt_unlock(MT_LOCK_CACHE);
    return pages;
}

static void *map_or_flush(size_t size)
{
    void *pages = map(size);
    if (pages)
        return pages;
    mt_pages_flush();
    return map(size);
}

bool mt_pages_have_room(size_t size)
{
    void *pages = map_or_flush(size);
    if (pages)
        unmap(pages, size);
    return pages != NULL;
}

static void *take(size_t size, bool *is_zeroed)
{
    void *pages = take_cached(size);
    *is_zeroed = !pages;
    if (pages) {
        MT_UNPOISON(pages, size);
        return pages;
    }
    atomic_store(&known_limit, process_limit());
    return map_or_flush(size);
}

void *mt_pages_take(size_t size, bool *is_zeroed)
{
    void *pages = take(size, is_zeroed);
    if (pages)
        atomic_fetch_add(&bytes_in_use, (int64_t)size);
    return pages;
}

void mt_pages_give(void *pages, size_t size)
{
    atomic_fetch_sub(&bytes_in_use, (int64_t)size);
    mt_lock(MT_LOCK_CACHE);
    size_t room = cache_room();
    bool fits = size <= room;
    while (cache.count == MOST_BLOCKS || cache.bytes + (fits ? size : 0) > room)
        evict_oldest();
    if (fits) {
        MT_POISON(pages, size);
        cache.blocks[cache.count++] = (cached_block){pages, size};
        cache.bytes += size;
    }
    mt_unlock(MT_LOCK_CACHE);
    if (!fits)
        unmap(pages, size);
}

void mt_pages_expect(int64_t bytes)
{
    mt_lock(MT_LOCK_CACHE);
    cache.expected = bytes;
    mt_unlock(MT_LOCK_CACHE);
}

int64_t mt_pages_cached(void)
{
    mt_lock(MT_LOCK_CACHE);
    size_t bytes = cache.bytes;
    mt_unlock(MT_LOCK_CACHE);
    return (int64_t)bytes;
}

void mt_pages_flush(void)
{
    mt_lock(MT_LOCK_CACHE);
    while (cache.count > 0)
        evict_oldest();
    mt_unlock(MT_LOCK_CACHE);
}
