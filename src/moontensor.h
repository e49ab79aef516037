/* moontensor's C interface, for C and C++. It does not depend on Lua; moontensor_lua.h does.
 *
 * Axes and indices count from 0 here, and strides are in bytes. No function prints, exits or
 * raises. One that can fail returns a status, describes the fault in `error` unless that is NULL,
 * and then has created nothing and taken nothing over; it refuses NULL for any other pointer that
 * it needs. Any thread may call any function; what the elements need in the way of locking is the
 * caller's affair. */
#ifndef MOONTENSOR_H
#define MOONTENSOR_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

#define MT_VERSION "0.2.0"
#define MT_MAX_AXES 32

/* The numbers in these enumerations, and the layout of these structs, never change. Later versions
 * may add numbers, so take any status but MT_OK for a failure, and expect dtypes that you do not
 * know. Each _LIMIT is no value: it keeps the type 32 bits wide, and such numbers valid in C++. */

typedef enum mt_status {
    MT_OK = 0,
    MT_INVALID = 1,     /* an argument is wrong */
    MT_NO_MEMORY = 2,   /* the allocator or the memory limit refused */
    MT_NEEDS_COPY = 3,  /* no view can express the result */
    MT_UNAVAILABLE = 4, /* an optional library or a device is missing */
    MT_INTERRUPTED = 5, /* the host's interrupt callback asked to stop */
    MT_SYSTEM = 6,      /* the operating system or a driver reported a fault */
    MT_STATUS_LIMIT = 0x7FFFFFFF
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
    MT_FLOAT8_E5M2 = 16,
    MT_DTYPE_LIMIT = 0x7FFFFFFF
} mt_dtype;

/* A host's own source of tensor memory. `allocate` returns NULL to refuse. `release` may be called
 * from any thread, and after the Lua state has closed, because exported tensors outlive it. */
typedef struct mt_allocator {
    void *(*allocate)(void *user, size_t size);
    void (*release)(void *user, void *memory, size_t size);
    void *user;
} mt_allocator;

typedef struct mt_error {
    char message[704];
} mt_error;

/* Host memory, as its owner describes it. The struct and its two arrays are copied. */
typedef struct mt_buffer {
    void *data; /* the first element, aligned to its dtype */
    mt_dtype dtype;
    int ndim;
    const int64_t *shape;
    const int64_t *strides; /* NULL for row-major */
    bool readonly;
} mt_buffer;

/* A view of reference-counted memory. Its dtype, shape and address never change. It belongs to
 * the copy of the library that made it; between two copies in one process, trade by DLPack. */
typedef struct mt_tensor mt_tensor;

/* From dlpack.h, which a host that uses them includes itself. */
struct DLManagedTensor;
struct DLManagedTensorVersioned;

/* The version of the library that is running. This and mt_dtype_string give static strings. */
const char *mt_version(void);

/* Such as "float32", and 4; NULL and 0 for a number that is no dtype. */
const char *mt_dtype_string(mt_dtype dtype);
size_t mt_dtype_itemsize(mt_dtype dtype);

/* The caller owns every `*result`, and gives it to mt_tensor_release. */

/* A contiguous tensor of zeros, aligned to 64 bytes. */
mt_status mt_tensor_create(mt_tensor **result, mt_dtype dtype, int ndim, const int64_t *shape,
                           mt_error *error);

/* A view of the host's memory, which must stay valid until `release(owner)` is called: once, after
 * the last view and export have gone, on whichever thread drops them. `release` may be NULL. */
mt_status mt_tensor_wrap(mt_tensor **result, const mt_buffer *buffer, void (*release)(void *owner),
                         void *owner, mt_error *error);

/* Another tensor on the same memory, which may outlive `tensor` and any Lua state. A loan, and
 * memory that only a Lua value keeps alive, are copied. */
mt_status mt_tensor_share(mt_tensor **result, const mt_tensor *tensor, mt_error *error);

/* A writable, contiguous copy of a tensor on the host, cast to `dtype`. */
mt_status mt_tensor_copy(mt_tensor **result, const mt_tensor *tensor, mt_dtype dtype,
                         mt_error *error);

/* Takes NULL too. The memory lives on while other tensors or exports share it. */
void mt_tensor_release(mt_tensor *tensor);

/* These need a tensor, never NULL. The pointers that they return belong to it, and last as long. */
mt_dtype mt_tensor_dtype(const mt_tensor *tensor);
int mt_tensor_ndim(const mt_tensor *tensor);
int64_t mt_tensor_size(const mt_tensor *tensor);
const int64_t *mt_tensor_shape(const mt_tensor *tensor);
const int64_t *mt_tensor_strides(const mt_tensor *tensor);
bool mt_tensor_is_contiguous(const mt_tensor *tensor);

/* The first element. NULL if the tensor is on a device or its loan has ended, and from the second
 * function if it is read-only too. */
const void *mt_tensor_data(const mt_tensor *tensor);
void *mt_tensor_writable_data(const mt_tensor *tensor);

/* On success these take `managed` over, and call its deleter once, after the last view. */
mt_status mt_tensor_from_dlpack(mt_tensor **result, struct DLManagedTensorVersioned *managed,
                                mt_error *error);
mt_status mt_tensor_from_legacy_dlpack(mt_tensor **result, struct DLManagedTensor *managed,
                                       mt_error *error);

/* The caller owns `*result` and calls its deleter, on any thread. It shares the tensor's memory,
 * except where mt_tensor_share copies, where a stride is negative, and for a legacy export of a
 * read-only tensor. */
mt_status mt_tensor_to_dlpack(struct DLManagedTensorVersioned **result, const mt_tensor *tensor,
                              mt_error *error);
mt_status mt_tensor_to_legacy_dlpack(struct DLManagedTensor **result, const mt_tensor *tensor,
                                     mt_error *error);

#ifdef __cplusplus
}
#endif

#endif
