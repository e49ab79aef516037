#include "base/os/environment.h"
#include "base/os/library.h"

#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

#ifdef _WIN32
#include <stdio.h>
#include <windows.h>

/* Here the system guards the environment with a lock. */
void *mt_library_open_with(const char *name, const char *const *settings, int count)
{
    if (count == 0)
        return mt_library_open((const char *[]){name, NULL});
    char variable[64], old[256] = "";
    const char *value = strchr(*settings, '=') + 1;
    (void)snprintf(variable, sizeof variable, "%.*s", (int)(value - 1 - *settings), *settings);
    DWORD length = GetEnvironmentVariableA(variable, old, sizeof old);
    bool is_overridden = length < sizeof old && SetEnvironmentVariableA(variable, value);
    void *library = mt_library_open_with(name, settings + 1, count - 1);
    if (is_overridden)
        SetEnvironmentVariableA(variable, length > 0 ? old : NULL);
    return library;
}

#else
/* setenv could free the list of variables while another thread searches it. So the list is left as
 * it is, and `environ` points for a while to a longer copy. The settings come first there, where
 * getenv finds them before any variable of the same name. */

#ifdef __GLIBC__
#include <dlfcn.h>
#include <gnu/lib-names.h>
#endif

#ifdef __APPLE__
#include <crt_externs.h>
#define environ (*_NSGetEnviron())
#else
extern char **environ;
#endif

/* The `environ` that a loaded library reads. In a static program that is not ours, but belongs to
 * a second copy of glibc. In others glibc's is either ours, or unused and so NULL. */
static char ***find_environ(void)
{
#ifdef __GLIBC__
    void *libc = dlopen(LIBC_SO, RTLD_NOW);
    char ***found = libc != NULL ? (char ***)dlsym(libc, "environ") : NULL;
    if (found != NULL && *found != NULL)
        return found;
#endif
    return &environ;
}

/* A copy is never freed, since a thread may still be searching it. */
typedef struct copy {
    struct copy *earlier;
    char *variables[];
} copy;

static copy *copies;

static size_t length_of(char *const *variables)
{
    size_t length = 0;
    while (variables != NULL && variables[length] != NULL)
        length++;
    return length;
}

static void remove_variable(char **variables, const char *setting)
{
    for (char **at = variables; at != NULL && *at != NULL; at++)
        if (*at == setting) {
            memmove((void *)at, (const void *)(at + 1), length_of(at) * sizeof *at);
            return;
        }
}

void *mt_library_open_with(const char *name, const char *const *settings, int count)
{
    char ***current = find_environ(), **before = *current;
    size_t length = length_of(before), size = length * sizeof *before;
    copy *made = calloc(1, sizeof *made + size + ((size_t)count + 1) * sizeof *before);
    if (made == NULL)
        return NULL;
    made->earlier = copies;
    copies = made;
    char **inherited = made->variables + count;
    memcpy((void *)made->variables, (const void *)settings, (size_t)count * sizeof *settings);
    for (size_t at = 0; at < length; at++)
        inherited[at] = before[at];
    atomic_thread_fence(memory_order_release);
    *current = made->variables;

    void *library = mt_library_open((const char *[]){name, NULL});

    /* The library may have set variables of its own, which must stay. */
    bool is_unchanged = *current == made->variables;
    for (size_t at = 0; at < length && is_unchanged; at++)
        is_unchanged = inherited[at] == before[at];
    if (is_unchanged)
        *current = before;
    else
        for (int index = 0; index < count; index++)
            remove_variable(*current, settings[index]);
    return library;
}
#endif
