#define _GNU_SOURCE
#define _DARWIN_C_SOURCE
#include "base/library.h"

#include <stdatomic.h>
#include <stdint.h>
#include <string.h>

#ifdef _WIN32
#include <windows.h>

static void *open_one(const char *name)
{
    /* The default search would include the current folder. */
    return LoadLibraryExA(name, NULL, LOAD_LIBRARY_SEARCH_DEFAULT_DIRS);
}

mt_symbol mt_library_symbol(void *library, const char *name)
{
    return (mt_symbol)GetProcAddress(library, name);
}

static void pin(const void *address)
{
    HMODULE holder;
    GetModuleHandleExA(GET_MODULE_HANDLE_EX_FLAG_FROM_ADDRESS | GET_MODULE_HANDLE_EX_FLAG_PIN,
                       address, &holder);
}

#else
#include <dlfcn.h>

static void *open_one(const char *name)
{
    return dlopen(name, RTLD_NOW | RTLD_LOCAL);
}

mt_symbol mt_library_symbol(void *library, const char *name)
{
    /* ISO C has no cast from an object pointer to a function pointer. */
    void *address = dlsym(library, name);
    mt_symbol symbol = NULL;
    memcpy((void *)&symbol, (const void *)&address, sizeof symbol);
    return symbol;
}

/* The extra reference is never given up. Linked into a program, there is nothing to pin. */
static void pin(const void *address)
{
    Dl_info holder;
    if (dladdr(address, &holder) && holder.dli_fname)
        (void)dlopen(holder.dli_fname, RTLD_NOW | RTLD_NOLOAD | RTLD_NODELETE);
}
#endif

void *mt_library_open(const char *const *names)
{
    void *library = NULL;
    for (; *names && !library; names++)
        library = open_one(*names);
    return library;
}

void mt_library_pin_function(mt_symbol function)
{
    /* Finding a library can take a millisecond, and a process meets only a few callbacks. */
    static atomic_uintptr_t pinned[32];
    static atomic_uint next_slot;
    uintptr_t address = (uintptr_t)function;
    if (address == 0)
        return;
    for (int slot = 0; slot < MT_COUNT_OF(pinned); slot++)
        if (atomic_load(&pinned[slot]) == address)
            return;
    pin((const void *)address);
    atomic_store(&pinned[atomic_fetch_add(&next_slot, 1) % MT_COUNT_OF(pinned)], address);
}

void mt_library_pin_self(void)
{
    static const char landmark = 0;
    pin(&landmark);
}
