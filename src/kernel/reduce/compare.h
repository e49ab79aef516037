/* Comparing elements of each real type, one at a time or by vectors. */
#ifndef MT_KERNEL_REDUCE_COMPARE_H
#define MT_KERNEL_REDUCE_COMPARE_H

#include "kernel/reduce/fold.h"

/* Whether a later `b` displaces `a`. For vectors, that is a mask of lanes. */
#define BELOW(b, a) ((b) < (a))
#define ABOVE(b, a) ((b) > (a))
#define BELOW_OR_NAN(b, a) ((((b) >= (a)) == 0) & ((a) == (a)))
#define ABOVE_OR_NAN(b, a) ((((b) <= (a)) == 0) & ((a) == (a)))
#define BELOW_NUMBER(b, a) (((b) < (a)) | ((a) != (a)))
#define ABOVE_NUMBER(b, a) (((b) > (a)) | ((a) != (a)))

#if MT_HAS_VECTORS
#define AS_MASK(type, comparison) ((type##_mask)(comparison))
#else
#define AS_MASK(type, comparison) ((type##_mask) - (comparison))
#endif

#define WIDTH_OF(type) ((int64_t)(sizeof(type##_vector) / sizeof(type##_scalar)))

/* A type's scalar, vector and mask, a load, and a choice of lanes. */
#define DEFINE_LANES(type, scalar, same_size)                                                    \
    typedef scalar type##_scalar;                                                                \
    typedef scalar type##_vector MT_VECTOR;                                                      \
    typedef same_size type##_mask MT_VECTOR;                                                     \
    MT_INLINE type##_vector load_##type(const void *from)                                        \
    {                                                                                            \
        type##_vector vector;                                                                    \
        memcpy(&vector, from, sizeof vector);                                                    \
        return vector;                                                                           \
    }                                                                                            \
    MT_INLINE type##_vector choose_##type(type##_mask mask, type##_vector yes, type##_vector no) \
    {                                                                                            \
        type##_mask a, b;                                                                        \
        memcpy(&a, &yes, sizeof a);                                                              \
        memcpy(&b, &no, sizeof b);                                                               \
        a = (mask & a) | (~mask & b);                                                            \
        return load_##type(&a);                                                                  \
    }

DEFINE_LANES(int8, int8_t, int8_t)
DEFINE_LANES(int16, int16_t, int16_t)
DEFINE_LANES(int32, int32_t, int32_t)
DEFINE_LANES(int64, int64_t, int64_t)
DEFINE_LANES(uint8, uint8_t, int8_t)
DEFINE_LANES(uint16, uint16_t, int16_t)
DEFINE_LANES(uint32, uint32_t, int32_t)
DEFINE_LANES(uint64, uint64_t, int64_t)
DEFINE_LANES(float32, float, int32_t)
DEFINE_LANES(float64, double, int64_t)

/* The lanes in which either vector has a NaN. */
#if defined(MT_USE_AVX2)
#define UNORDERED32(a, b) ((mt_vi32)_mm256_cmp_ps(a, b, _CMP_UNORD_Q))
#define UNORDERED64(a, b) ((mt_vi64)_mm256_cmp_pd(a, b, _CMP_UNORD_Q))
#elif defined(MT_USE_AVX512)
#define UNORDERED32(a, b) ((mt_vi32)_mm512_movm_epi32(_mm512_cmp_ps_mask(a, b, _CMP_UNORD_Q)))
#define UNORDERED64(a, b) ((mt_vi64)_mm512_movm_epi64(_mm512_cmp_pd_mask(a, b, _CMP_UNORD_Q)))
#else
#define UNORDERED32(a, b) (MT_MASK32((a) != (a)) | MT_MASK32((b) != (b)))
#define UNORDERED64(a, b) (MT_MASK64((a) != (a)) | MT_MASK64((b) != (b)))
#endif

#endif
