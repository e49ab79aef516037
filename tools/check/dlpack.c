/* Compares our declaration of DLPack with the official header, field by field: it compiles only if
 * they agree. It then prints the official layout, for tools/check/dlpack.lua. */
#if __has_include(<dlpack/dlpack.h>)
#include <dlpack/dlpack.h>

#define MT_NO_DLPACK_HEADER
#include "core/storage.h"
#include "interop/dlpack_abi.h"

#include <stdio.h>

#define FIELDS(X)                                               \
    X(DLTensor, mt_dl_tensor, data)                             \
    X(DLTensor, mt_dl_tensor, device.device_type)               \
    X(DLTensor, mt_dl_tensor, device.device_id)                 \
    X(DLTensor, mt_dl_tensor, ndim)                             \
    X(DLTensor, mt_dl_tensor, dtype.code)                       \
    X(DLTensor, mt_dl_tensor, dtype.bits)                       \
    X(DLTensor, mt_dl_tensor, dtype.lanes)                      \
    X(DLTensor, mt_dl_tensor, shape)                            \
    X(DLTensor, mt_dl_tensor, strides)                          \
    X(DLTensor, mt_dl_tensor, byte_offset)                      \
    X(DLManagedTensor, mt_dl_legacy, dl_tensor)                 \
    X(DLManagedTensor, mt_dl_legacy, manager_ctx)               \
    X(DLManagedTensor, mt_dl_legacy, deleter)                   \
    X(DLManagedTensorVersioned, mt_dl_versioned, version.major) \
    X(DLManagedTensorVersioned, mt_dl_versioned, version.minor) \
    X(DLManagedTensorVersioned, mt_dl_versioned, manager_ctx)   \
    X(DLManagedTensorVersioned, mt_dl_versioned, deleter)       \
    X(DLManagedTensorVersioned, mt_dl_versioned, flags)         \
    X(DLManagedTensorVersioned, mt_dl_versioned, dl_tensor)

#define SAME(a, b) _Static_assert((long long)(a) == (long long)(b), #a " differs from " #b)
#define FIELD_SIZE(type, field) sizeof(((type *)0)->field)

#define COMPARE(official, ours, field)                      \
    SAME(sizeof(official), sizeof(ours));                   \
    SAME(_Alignof(official), _Alignof(ours));               \
    SAME(offsetof(official, field), offsetof(ours, field)); \
    SAME(FIELD_SIZE(official, field), FIELD_SIZE(ours, field));

#define PRINT(official, ours, field)                                                              \
    printf("%s %zu %s %zu %zu\n", #official, sizeof(official), #field, offsetof(official, field), \
           FIELD_SIZE(official, field));

FIELDS(COMPARE)

SAME(DLPACK_MAJOR_VERSION, MT_DL_MAJOR);
SAME(DLPACK_FLAG_BITMASK_READ_ONLY, MT_DL_READ_ONLY);
SAME(DLPACK_FLAG_BITMASK_IS_COPIED, MT_DL_IS_COPIED);
#define DTYPE(dtype, name, kind, type, dlpack_name, dlpack_code, ...) \
    SAME(dlpack_name, dlpack_code);
#include "core/dtype_rows.h"
SAME(kDLUInt, MT_DL_UINT);
SAME(kDLOpaqueHandle, MT_DL_OPAQUE);
SAME(kDLCPU, MT_DEVICE_CPU);
SAME(kDLCUDA, MT_DEVICE_CUDA);
SAME(kDLOpenCL, MT_DEVICE_OPENCL);
SAME(kDLCUDAHost, MT_DL_CUDA_HOST);
SAME(kDLROCM, MT_DL_ROCM);
SAME(kDLROCMHost, MT_DL_ROCM_HOST);
SAME(kDLCUDAManaged, MT_DL_CUDA_MANAGED);
SAME(kDLOneAPI, MT_DL_ONEAPI);

int main(void)
{
    FIELDS(PRINT)
    return 0;
}

#else

int main(void)
{
    return 1;
}

#endif
