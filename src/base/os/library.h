/* Optional libraries, loaded on first use. */
#ifndef MT_BASE_OS_LIBRARY_H
#define MT_BASE_OS_LIBRARY_H

#include "base/compiler.h"

MT_HIDE_BEGIN

typedef void (*mt_symbol)(void);

/* Opens the first of `names` (NULL ends the list) that loads, or returns NULL. List every
 * platform's file names together. The library's symbols stay local, so that it never stands in for
 * another module's copy, and it is never unloaded. */
void *mt_library_open(const char *const *names);

/* The names to try for a library that has an environment variable, one for each `index` from 0
 * until it gives NULL. They are `names` if the variable is unset or empty, none if it is "none",
 * and else its value alone: a path, or a file name for the system to search for. */
const char *mt_library_candidate(const char *variable, const char *const *names, int index);

/* Opens the first of those that loads. */
void *mt_library_open_chosen(const char *variable, const char *const *names);

/* NULL when it is missing. Cast the result to the function's own type. */
mt_symbol mt_library_symbol(void *library, const char *name);

/* The function that `library` reaches when it calls `name`, which another library defines. */
mt_symbol mt_library_import(void *library, const char *name);

/* Keeps moontensor's own code loaded for good: deleters and pool threads outlive Lua states. */
void mt_library_pin_self(void);

/* Pins the library that holds a callback, which may be NULL. Cheap when it is repeated. */
void mt_library_pin_function(mt_symbol function);

MT_HIDE_END

#endif
