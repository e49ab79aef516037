/* The end of a loop. The last few elements are padded to a whole vector and run through the same
 * instructions as the rest, so even a NaN's payload does not depend on where an element lies. */
#ifndef MT_KERNEL_ELEMENTWISE_FINISH_H
#define MT_KERNEL_ELEMENTWISE_FINISH_H

#include "core/scalar.h"
#include "kernel/elementwise.h"
#include "kernel/simd.h"

/* Item sizes are in bytes. */
typedef struct layout {
    uint8_t inputs, result_size, first_size, other_size;
} layout;

/* Repeated, this byte is an ordinary number in every dtype, so padding takes no slow path. */
#define PADDING 0x3f

/* Copies `bytes` and pads them to `padded` or a little more. Whole vectors are stored
 * where possible: a load that spans several recent stores has to wait for them. */
MT_INLINE void copy_padded(char *to, const char *from, size_t bytes, size_t padded)
{
    size_t at = 0;
    for (; at + MT_VECTOR_BYTES <= bytes; at += MT_VECTOR_BYTES)
        memcpy(to + at, from + at, MT_VECTOR_BYTES);
    for (size_t rest = at; rest < padded; rest += MT_VECTOR_BYTES)
        memset(to + rest, PADDING, MT_VECTOR_BYTES);
#ifdef MT_USE_AVX2
    if (bytes % 4 == 0 && at < bytes) {
        mt_vi32 wanted = (mt_vi32){0, 4, 8, 12, 16, 20, 24, 28} < (int32_t)(bytes - at);
        mt_vi32 loaded = (mt_vi32)_mm256_maskload_epi32((const int *)(from + at), (__m256i)wanted);
        mt_i32_store(to + at, loaded | (~wanted & PADDING * 0x01010101));
        return;
    }
#endif
    memcpy(to + at, from + at, bytes - at);
}

static MT_NOINLINE void finish(mt_kernel kernel, void *const *operands, int64_t done, int64_t count,
                               layout sizes, int lanes)
{
    _Alignas(MT_VECTOR_BYTES) char buffers[1 + MT_MAX_INPUTS][MT_VECTOR_BYTES * sizeof(mt_element)];
    void *padded[1 + MT_MAX_INPUTS] = {buffers[0]};
    size_t rest = (size_t)(count - done);
    for (int k = 1; k <= sizes.inputs; k++) {
        size_t size = k == 1 ? sizes.first_size : sizes.other_size;
        padded[k] = buffers[k];
        copy_padded(buffers[k], (char *)operands[k] + done * size, rest * size, lanes * size);
    }
    kernel(padded, lanes, NULL);
    memcpy((char *)operands[0] + done * sizes.result_size, buffers[0], rest * sizes.result_size);
}

#endif
