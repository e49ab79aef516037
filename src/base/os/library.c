#define _GNU_SOURCE
#define _DARWIN_C_SOURCE
#include "base/os/library.h"

#include <stdatomic.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#ifdef _WIN32
#include <windows.h>

/* What the library needs may lie beside it. */
static void *open_path(const char *path)
{
    char whole[MAX_PATH];
    DWORD length = GetFullPathNameA(path, sizeof whole, whole, NULL);
    if (length == 0 || length >= sizeof whole)
        return NULL;
    return LoadLibraryExA(whole, NULL,
                          LOAD_LIBRARY_SEARCH_DLL_LOAD_DIR | LOAD_LIBRARY_SEARCH_DEFAULT_DIRS);
}

/* Beside the program, in the system's folder, and then on PATH. Windows's own search of PATH would
 * try the current folder first. */
static void *open_one(const char *name)
{
    if (strpbrk(name, "/\\"))
        return open_path(name);
    void *library = LoadLibraryExA(name, NULL, LOAD_LIBRARY_SEARCH_DEFAULT_DIRS);
    const char *folders = getenv("PATH");
    if (library || !folders || !*folders)
        return library;
    char found[MAX_PATH];
    DWORD length = SearchPathA(folders, name, NULL, sizeof found, found, NULL);
    return length > 0 && length < sizeof found ? open_path(found) : NULL;
}

static bool is_privileged(void)
{
    return false;
}

mt_symbol mt_library_import(void *library, const char *name)
{
    return mt_library_symbol(library, name);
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
#include <unistd.h>
#ifdef __linux__
#include <sys/auxv.h>
#endif

/* Whether the program has more rights than whoever started it and chose its environment. */
static bool is_privileged(void)
{
#ifdef __linux__
    return getauxval(AT_SECURE) != 0;
#else
    return getuid() != geteuid() || getgid() != getegid();
#endif
}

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

/* The program's own symbols come before those of a library's dependencies. */
mt_symbol mt_library_import(void *library, const char *name)
{
    mt_symbol global = mt_library_symbol(RTLD_DEFAULT, name);
    return global ? global : mt_library_symbol(library, name);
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

const char *mt_library_candidate(const char *variable, const char *const *names, int index)
{
    const char *choice = getenv(variable);
    if (choice && strcmp(choice, "none") == 0)
        return NULL;
    if (!choice || !*choice || is_privileged())
        return names[index];
    return index == 0 ? choice : NULL;
}

void *mt_library_open_chosen(const char *variable, const char *const *names)
{
    for (int index = 0;; index++) {
        const char *name = mt_library_candidate(variable, names, index);
        void *library = name ? open_one(name) : NULL;
        if (library || !name)
            return library;
    }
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
