#define _GNU_SOURCE
#include "system.h"

#include <dlfcn.h>
#include <sched.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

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

static void reopen_library(void (*function)(void), int flags)
{
    void *address = NULL;
    memcpy((void *)&address, (const void *)&function, sizeof address);
    Dl_info library;
    if (dladdr(address, &library))
        (void)dlopen(library.dli_fname, RTLD_LAZY | RTLD_NOLOAD | flags);
}

void mtm_publish_library(void (*function)(void))
{
    reopen_library(function, RTLD_GLOBAL);
}

#ifdef __GLIBC__
static void (*failure_handler)(void);
static pid_t handled_process;

static void at_exit(int status, void *unused)
{
    (void)unused;
    if (status != 0 && getpid() == handled_process)
        failure_handler();
}

void mtm_on_failing_exit(void (*handler)(void))
{
    failure_handler = handler;
    handled_process = getpid();
    /* Closing the Lua state would unload the handler. */
    reopen_library(handler, RTLD_LOCAL);
    (void)on_exit(at_exit, NULL);
}
#else
void mtm_on_failing_exit(void (*handler)(void))
{
    (void)handler;
}
#endif

void mtm_yield(void)
{
    sched_yield();
}

void mtm_sleep(int milliseconds)
{
    nanosleep(&(struct timespec){milliseconds / 1000, milliseconds % 1000 * 1000000L}, NULL);
}
