#include "kernel/sleef.h"

#include "base/sync.h"

#include <stdlib.h>
#include <string.h>

static void *library;

static void open_library(void)
{
    /* Windows is left out: its compilers disagree on how to pass a vector. */
    static const char *const names[] = {"libsleef.so.3", "libsleef.3.dylib", NULL};
    const char *setting = getenv("MOONTENSOR_SLEEF");
    if (setting == NULL || strcmp(setting, "none") != 0)
        library = mt_library_open(names);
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
