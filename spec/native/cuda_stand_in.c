/* Stands in for libcuda.so.1 where there is no GPU: two devices whose memory is the heap, and whose
 * work is done at once. It is as strict about pitches as cuda.h lets a driver be. */
#include "device/cuda_api.h"

#include <stdbool.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#define DECLARE_CONSTANT(name, value) name = (value),
#define DECLARE_FUNCTION(result, name, ...) result name(__VA_ARGS__);

enum {
    MT_CUDA_CONSTANTS(DECLARE_CONSTANT)
};

MT_CUDA_FUNCTIONS(DECLARE_FUNCTION)

/* What cuMemAllocPitch would round a row up to. */
#define PITCH_ALIGNMENT 512

static char contexts[2];

static void *memory_at(mt_cu_address address)
{
    return (void *)(uintptr_t)address;
}

mt_cu_result cuInit(unsigned flags)
{
    return flags == 0 ? 0 : CUDA_ERROR_INVALID_VALUE;
}

mt_cu_result cuGetErrorName(mt_cu_result result, const char **name)
{
    *name = result == CUDA_ERROR_INVALID_VALUE ? "CUDA_ERROR_INVALID_VALUE" : NULL;
    return 0;
}

mt_cu_result cuDeviceGetCount(int *count)
{
    *count = sizeof contexts;
    return 0;
}

mt_cu_result cuDeviceGet(int *device, int id)
{
    *device = id;
    return 0;
}

mt_cu_result cuDevicePrimaryCtxRetain(mt_cu_context *context, int device)
{
    *context = (mt_cu_context)&contexts[device];
    return 0;
}

mt_cu_result cuCtxPushCurrent_v2(mt_cu_context context)
{
    return context ? 0 : CUDA_ERROR_INVALID_VALUE;
}

mt_cu_result cuCtxPopCurrent_v2(mt_cu_context *context)
{
    *context = NULL;
    return 0;
}

mt_cu_result cuMemAlloc_v2(mt_cu_address *address, size_t size)
{
    *address = size <= INT32_MAX ? (uintptr_t)malloc(size) : 0;
    return *address ? 0 : CUDA_ERROR_OUT_OF_MEMORY;
}

mt_cu_result cuMemFree_v2(mt_cu_address address)
{
    free(memory_at(address));
    return 0;
}

mt_cu_result cuStreamSynchronize(mt_cu_stream stream)
{
    return stream == NULL ? 0 : CUDA_ERROR_INVALID_VALUE;
}

mt_cu_result cuMemsetD8Async(mt_cu_address to, unsigned char byte, size_t size, mt_cu_stream stream)
{
    memset(memory_at(to), byte, size);
    return cuStreamSynchronize(stream);
}

mt_cu_result cuMemcpyHtoDAsync_v2(mt_cu_address to, const void *from, size_t size,
                                  mt_cu_stream stream)
{
    memcpy(memory_at(to), from, size);
    return cuStreamSynchronize(stream);
}

mt_cu_result cuMemcpyDtoHAsync_v2(void *to, mt_cu_address from, size_t size, mt_cu_stream stream)
{
    memcpy(to, memory_at(from), size);
    return cuStreamSynchronize(stream);
}

mt_cu_result cuMemcpyDtoDAsync_v2(mt_cu_address to, mt_cu_address from, size_t size,
                                  mt_cu_stream stream)
{
    return cuMemcpyDtoHAsync_v2(memory_at(to), from, size, stream);
}

static char *row_of(const mt_cu_side *side, size_t row)
{
    char *first = side->memory_type == CU_MEMORYTYPE_HOST ? side->host : memory_at(side->device);
    return first + (side->y + row) * side->pitch + side->x;
}

mt_cu_result cuMemcpy2DAsync_v2(const struct CUDA_MEMCPY2D_st *request, mt_cu_stream stream)
{
    const mt_cu_rectangle *both = (const void *)request;
    bool is_within_device = both->from.memory_type == CU_MEMORYTYPE_DEVICE &&
                            both->to.memory_type == CU_MEMORYTYPE_DEVICE;
    if (both->from.pitch < both->width || both->to.pitch < both->width ||
        (is_within_device && (both->from.pitch | both->to.pitch) % PITCH_ALIGNMENT != 0))
        return CUDA_ERROR_INVALID_VALUE;
    for (size_t row = 0; row < both->height; row++)
        memcpy(row_of(&both->to, row), row_of(&both->from, row), both->width);
    return cuStreamSynchronize(stream);
}
