#define _GNU_SOURCE
#include "system.h"

#include <dlfcn.h>
#include <sched.h>
#include <string.h>
#include <time.h>

mtm_processors mtm_allowed_processors(void)
{
    mtm_processors allowed;
#ifdef __linux__
    cpu_set_t sets[sizeof allowed / sizeof(cpu_set_t)];
    if (sched_getaffinity(0, sizeof sets, sets) == 0) {
        memcpy(&allowed, sets, sizeof allowed);
        return allowed;
    }
#endif
    memset(&allowed, 0xFF, sizeof allowed);
    return allowed;
}

void mtm_publish_library(void (*function)(void))
{
    void *address = NULL;
    memcpy((void *)&address, (const void *)&function, sizeof address);
    Dl_info library;
    if (dladdr(address, &library))
        (void)dlopen(library.dli_fname, RTLD_LAZY | RTLD_GLOBAL | RTLD_NOLOAD);
}

void mtm_yield(void)
{
    sched_yield();
}

void mtm_sleep(int milliseconds)
{
    nanosleep(&(struct timespec){milliseconds / 1000, milliseconds % 1000 * 1000000L}, NULL);
}
