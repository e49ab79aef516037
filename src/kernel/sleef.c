#include "kernel/sleef.h"

#include "base/os/sync.h"

static void *library;

static void open_library(void)
{
    /* Windows is left out, even by path: its compilers disagree on how to pass a vector. */
#ifndef _WIN32
    static const char *const names[] = {"libsleef.so.3", "libsleef.so.4", "libsleef.3.dylib",
                                        "libsleef.4.dylib", NULL};
    library = mt_library_open_chosen("MOONTENSOR_SLEEF", names);
#endif
}

static bool has_library(void)
{
    static mt_once once;
    mt_run_once(&once, open_library);
    return library != NULL;
}

void mt_sleef_resolve(mt_sleef_function *function)
{
    if (function->name && has_library())
        atomic_store(&function->symbol, mt_library_symbol(library, function->name));
    atomic_store(&function->is_resolved, true);
}
