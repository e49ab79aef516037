/* Rearranging the lanes of two float32 vectors. */
#ifndef MT_KERNEL_NN_SHUFFLES_H
#define MT_KERNEL_NN_SHUFFLES_H

#include "kernel/simd.h"

#define LANES_FROM(f, k) f(k), f((k) + 1), f((k) + 2), f((k) + 3)
#if MT_VECTOR_BYTES == 64
#define EACH_LANE(f) LANES_FROM(f, 0), LANES_FROM(f, 4), LANES_FROM(f, 8), LANES_FROM(f, 12)
#elif MT_VECTOR_BYTES == 32
#define EACH_LANE(f) LANES_FROM(f, 0), LANES_FROM(f, 4)
#else
#define EACH_LANE(f) LANES_FROM(f, 0)
#endif

/* Lane k is lane f(k) of `a` followed by `b`. Without vectors it is `scalar`. */
#if !MT_HAS_VECTORS
#define PICK(a, b, f, scalar) ((void)(a), (void)(b), (scalar))
#elif defined(__clang__)
#define PICK(a, b, f, scalar) __builtin_shufflevector(a, b, EACH_LANE(f))
#else
#define PICK(a, b, f, scalar) __builtin_shuffle(a, b, (mt_vi32){EACH_LANE(f)})
#endif

#define EVEN(k) (2 * (k))
#define ODD(k) (2 * (k) + 1)
#define ZIP_LOW(k) ((k) / 2 + (k) % 2 * MT_LANES32)
#define ZIP_HIGH(k) (ZIP_LOW(k) + MT_LANES32 / 2)

/* The same within each run of four lanes. */
#define EVEN_IN_FOURS(k) ((k) / 4 * 4 + (k) % 2 * 2 + (k) % 4 / 2 * MT_LANES32)
#define ODD_IN_FOURS(k) (EVEN_IN_FOURS(k) + 1)

/* Every other element of the two vectors at `from`. With AVX2 compilers permute both vectors,
 * which is slower than permuting the result. */
#ifdef MT_USE_AVX2
#define EVERY_OTHER(a, b, f, scalar) \
    ((mt_vf32)_mm256_permute4x64_pd((__m256d)PICK(a, b, f##_IN_FOURS, scalar), 0xd8))
#else
#define EVERY_OTHER PICK
#endif

MT_INLINE mt_vf32 evens_at(const float *from)
{
    mt_vf32 a = mt_f32_load(from), b = mt_f32_load(from + MT_LANES32);
    return EVERY_OTHER(a, b, EVEN, a);
}

MT_INLINE mt_vf32 odds_at(const float *from)
{
    mt_vf32 a = mt_f32_load(from), b = mt_f32_load(from + MT_LANES32);
    return EVERY_OTHER(a, b, ODD, b);
}

/* The halves of a0, b0, a1, b1 and so on. */
MT_INLINE mt_vf32 zip_low(mt_vf32 a, mt_vf32 b)
{
    return PICK(a, b, ZIP_LOW, a);
}

MT_INLINE mt_vf32 zip_high(mt_vf32 a, mt_vf32 b)
{
    return PICK(a, b, ZIP_HIGH, b);
}

#if MT_HAS_VECTORS
/* Runs of four elements that lie `stride` apart. */
MT_INLINE mt_vf32 load_fours(const float *from, int64_t stride)
{
#if defined(MT_USE_AVX512)
    __m512 low = _mm512_castps128_ps512(_mm_loadu_ps(from));
    low = _mm512_insertf32x4(low, _mm_loadu_ps(from + stride), 1);
    low = _mm512_insertf32x4(low, _mm_loadu_ps(from + 2 * stride), 2);
    return _mm512_insertf32x4(low, _mm_loadu_ps(from + 3 * stride), 3);
#elif defined(MT_USE_AVX2)
    return _mm256_insertf128_ps(_mm256_castps128_ps256(_mm_loadu_ps(from)),
                                _mm_loadu_ps(from + stride), 1);
#else
    float lanes[MT_LANES32];
    for (int64_t run = 0; run < MT_LANES32 / 4; run++)
        memcpy(lanes + 4 * run, from + run * stride, 4 * sizeof(float));
    return mt_f32_load(lanes);
#endif
}
#endif

/* Lane k of columns[j] is from[k * stride + j]. */
MT_INLINE void load_columns(mt_vf32 columns[4], const float *from, int64_t stride)
{
#if MT_HAS_VECTORS
    mt_vf32 a = load_fours(from, 4 * stride), b = load_fours(from + stride, 4 * stride);
    mt_vf32 c = load_fours(from + 2 * stride, 4 * stride);
    mt_vf32 d = load_fours(from + 3 * stride, 4 * stride);
    mt_vf32 evens[] = {PICK(a, b, EVEN_IN_FOURS, ), PICK(c, d, EVEN_IN_FOURS, )};
    mt_vf32 odds[] = {PICK(a, b, ODD_IN_FOURS, ), PICK(c, d, ODD_IN_FOURS, )};
    columns[0] = PICK(evens[0], evens[1], EVEN_IN_FOURS, );
    columns[1] = PICK(odds[0], odds[1], EVEN_IN_FOURS, );
    columns[2] = PICK(evens[0], evens[1], ODD_IN_FOURS, );
    columns[3] = PICK(odds[0], odds[1], ODD_IN_FOURS, );
#else
    (void)stride;
    memcpy(columns, from, 4 * sizeof(float));
#endif
}

#endif
