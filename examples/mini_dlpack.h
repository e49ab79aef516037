/* The part of DLPack 1.0 that the examples use, so that they build with no header installed. A real
 * library would include <dlpack/dlpack.h>. */
#ifndef MINI_DLPACK_H
#define MINI_DLPACK_H

#include <stdint.h>

enum {
    kDLCPU = 1
};
enum {
    kDLUInt = 1,
    kDLFloat = 2
};

typedef struct {
    void *data;
    struct {
        int32_t device_type, device_id;
    } device;
    int32_t ndim;
    struct {
        uint8_t code, bits;
        uint16_t lanes;
    } dtype;
    int64_t *shape, *strides;
    uint64_t byte_offset;
} DLTensor;

typedef struct DLManagedTensorVersioned {
    struct {
        uint32_t major, minor;
    } version;
    void *manager_ctx;
    void (*deleter)(struct DLManagedTensorVersioned *self);
    uint64_t flags;
    DLTensor dl_tensor;
} DLManagedTensorVersioned;

#endif
