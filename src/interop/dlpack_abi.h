/* DLPack's structs: the official ones where dlpack.h 1.0 or newer is installed, and otherwise our
 * own declaration of the same ABI. Ours have other names, so that they can stand beside an older
 * header, and beside the official one in tools/check/dlpack.c. */
#ifndef MT_INTEROP_DLPACK_ABI_H
#define MT_INTEROP_DLPACK_ABI_H

#include <stdint.h>

#if !defined(MT_NO_DLPACK_HEADER) && defined(__has_include)
#if __has_include(<dlpack/dlpack.h>)
#include <dlpack/dlpack.h>
#endif
#endif

#if !defined(MT_NO_DLPACK_HEADER) && defined(DLPACK_MAJOR_VERSION) && DLPACK_MAJOR_VERSION == 1

typedef DLDataType mt_dl_dtype;
typedef DLTensor mt_dl_tensor;
typedef DLManagedTensor mt_dl_legacy;
typedef DLManagedTensorVersioned mt_dl_versioned;

#else

typedef struct mt_dl_dtype {
    uint8_t code, bits;
    uint16_t lanes;
} mt_dl_dtype;

typedef struct mt_dl_tensor {
    void *data;
    struct {
        int32_t device_type, device_id;
    } device;
    int32_t ndim;
    mt_dl_dtype dtype;
    int64_t *shape;
    int64_t *strides; /* in elements */
    uint64_t byte_offset;
} mt_dl_tensor;

typedef struct mt_dl_legacy {
    mt_dl_tensor dl_tensor;
    void *manager_ctx;
    void (*deleter)(struct mt_dl_legacy *self);
} mt_dl_legacy;

typedef struct mt_dl_versioned {
    struct {
        uint32_t major, minor;
    } version;
    void *manager_ctx;
    void (*deleter)(struct mt_dl_versioned *self);
    uint64_t flags;
    mt_dl_tensor dl_tensor;
} mt_dl_versioned;

#endif

/* The numbers are always ours, since 1.0's header lacks some and every build must act alike. */

enum {
    MT_DL_MAJOR = 1,
    MT_DL_MINOR = 3
};

enum {
    MT_DL_READ_ONLY = 1,
    MT_DL_IS_COPIED = 2
};

/* Type codes. Each dtype has its own in core/dtype_rows.h. */
enum {
    MT_DL_UINT = 1,
    MT_DL_OPAQUE = 3
};

/* Device types beyond those of core/storage.h. */
enum {
    MT_DL_CUDA_HOST = 3,
    MT_DL_ROCM = 10,
    MT_DL_ROCM_HOST = 11,
    MT_DL_CUDA_MANAGED = 13,
    MT_DL_ONEAPI = 14
};

#endif
