/* Turning a driver's lists of functions and constants into C. */
#ifndef MT_DEVICE_DRIVER_H
#define MT_DEVICE_DRIVER_H

#include "base/os/library.h"

#define MT_DRIVER_CONSTANT(name, value) MT_##name = (value),
#define MT_DRIVER_FIELD(result, name, ...) result (*name)(__VA_ARGS__);

/* For a function with `library` and `is_complete`, in a file with the struct `api`. */
#define MT_DRIVER_LOAD(result, name, ...)                                 \
    api.name = (result(*)(__VA_ARGS__))mt_library_symbol(library, #name); \
    is_complete = is_complete && api.name;

#endif
