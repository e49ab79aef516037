/* moontensor's public C interface. It does not depend on Lua. */
#ifndef MOONTENSOR_H
#define MOONTENSOR_H

#include <stddef.h>
#include <stdint.h>

#define MT_VERSION "0.1.0"
#define MT_MAX_AXES 32

/* The numbers in these enumerations never change. */

typedef enum mt_status {
    MT_OK = 0,
    MT_INVALID = 1,     /* an argument is wrong */
    MT_NO_MEMORY = 2,   /* the allocator or the memory limit refused */
    MT_NEEDS_COPY = 3,  /* no view can express the result */
    MT_UNAVAILABLE = 4, /* an optional library or a device is missing */
    MT_INTERRUPTED = 5, /* the host's interrupt callback asked to stop */
    MT_SYSTEM = 6       /* the operating system or a driver reported a fault */
} mt_status;

typedef enum mt_dtype {
    MT_BOOL = 0,
    MT_INT8 = 1,
    MT_INT16 = 2,
    MT_INT32 = 3,
    MT_INT64 = 4,
    MT_UINT8 = 5,
    MT_UINT16 = 6,
    MT_UINT32 = 7,
    MT_UINT64 = 8,
    MT_FLOAT16 = 9,
    MT_BFLOAT16 = 10,
    MT_FLOAT32 = 11,
    MT_FLOAT64 = 12,
    MT_COMPLEX64 = 13,
    MT_COMPLEX128 = 14,
    MT_FLOAT8_E4M3FN = 15,
    MT_FLOAT8_E5M2 = 16
} mt_dtype;

/* A host's own source of tensor memory. `allocate` returns NULL to refuse. `release` may be called
 * from any thread, and after the Lua state has closed, because exported tensors outlive it. */
typedef struct mt_allocator {
    void *(*allocate)(void *user, size_t size);
    void (*release)(void *user, void *memory, size_t size);
    void *user;
} mt_allocator;

#endif
