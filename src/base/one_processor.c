#if defined(__linux__) && !defined(_GNU_SOURCE)
#define _GNU_SOURCE
#endif

#include "base/one_processor.h"

#include "base/library.h"

#ifdef __linux__
#include <sched.h>

void *mt_library_open_on_one_processor(const char *const *names)
{
    cpu_set_t allowed[8], only[8]; /* room for the kernel's most, 8192 */
    int current = sched_getcpu();
    if (current < 0 || sched_getaffinity(0, sizeof allowed, allowed) != 0)
        return mt_library_open(names);
    CPU_ZERO_S(sizeof only, only);
    CPU_SET_S((size_t)current, sizeof only, only);
    bool is_confined = sched_setaffinity(0, sizeof only, only) == 0;
    void *library = mt_library_open(names);
    if (is_confined)
        (void)sched_setaffinity(0, sizeof allowed, allowed);
    return library;
}

#else

void *mt_library_open_on_one_processor(const char *const *names)
{
    return mt_library_open(names);
}

#endif
