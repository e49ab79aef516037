/* Part of loops.h: common casts that compilers vectorise poorly for AVX2. */
#include "kernel/narrowing.h"

/* Images make this cast common. NaN and all that is too low convert to a negative number, which
 * packing saturates, so only the top needs clamping. */
MT_INLINE __m256i eight_f32(const f32 *from)
{
    return _mm256_cvttps_epi32(_mm256_min_ps(_mm256_set1_ps(UINT8_MAX), _mm256_loadu_ps(from)));
}

MT_INLINE __m128i four_f64(const f64 *from)
{
    return _mm256_cvttpd_epi32(_mm256_min_pd(_mm256_set1_pd(UINT8_MAX), _mm256_loadu_pd(from)));
}

MT_INLINE __m256i eight_f64(const f64 *from)
{
    return _mm256_set_m128i(four_f64(from + 4), four_f64(from));
}

#define DEFINE_PACKING(type)                                                                      \
    static void type##_packed_to_u8(void *to, const void *source, int64_t count)                  \
    {                                                                                             \
        const type *from = source;                                                                \
        const __m256i order = _mm256_setr_epi32(0, 4, 1, 5, 2, 6, 3, 7);                          \
        int64_t i = 0;                                                                            \
        for (; i + 32 <= count; i += 32) {                                                        \
            __m256i low = _mm256_packs_epi32(eight_##type(from + i), eight_##type(from + i + 8)); \
            __m256i high =                                                                        \
                _mm256_packs_epi32(eight_##type(from + i + 16), eight_##type(from + i + 24));     \
            __m256i bytes = _mm256_permutevar8x32_epi32(_mm256_packus_epi16(low, high), order);   \
            _mm256_storeu_si256((void *)((u8 *)to + i), bytes);                                   \
        }                                                                                         \
        type##_to_u8((u8 *)to + i, from + i, count - i);                                          \
    }

DEFINE_PACKING(f32)
DEFINE_PACKING(f64)

/* Widening as it loads spares the shuffles that a compiler would use. */
static void u8_loaded_to_f32(void *to, const void *source, int64_t count)
{
    const u8 *from = source;
    int64_t i = 0;
    for (; i + 32 <= count; i += 32)
        for (int k = 0; k < 32; k += 8) {
            __m256i eight = _mm256_cvtepu8_epi32(_mm_loadl_epi64((const void *)(from + i + k)));
            _mm256_storeu_ps((f32 *)to + i + k, _mm256_cvtepi32_ps(eight));
        }
    if (i < count)
        u8_to_f32((f32 *)to + i, from + i, count - i);
}

static void u64_packed_to_u8(void *to, const void *source, int64_t count)
{
    const u64 *from = source;
    int64_t i = 0;
    for (; i + 32 <= count; i += 32) {
        mt_vi64 eight[8];
        for (int k = 0; k < 8; k++)
            eight[k] = mt_i64_load(from + i + 4 * k);
        mt_store_low_bytes((u8 *)to + i, eight, UINT8_MAX);
    }
    u64_to_u8((u8 *)to + i, from + i, count - i);
}

/* The reverse of whole_part, for runs that it could have made. */
static void i64_biased_to_f32(void *target, const void *source, int64_t count)
{
    const u64 *from = source;
    f32 *to = target;
    for (; count >= RUN; count -= RUN, from += RUN, to += RUN) {
        u64 reach = 0;
        MT_INDEPENDENT_LOOP
        for (int i = 0; i < RUN; i++) {
            u64 bits = from[i] + (UINT64_C(0x4338) << 48);
            f64 sum;
            memcpy(&sum, &bits, sizeof sum);
            to[i] = (f32)(sum - 0x1.8p52);
            reach |= bits ^ (UINT64_C(0x433) << 52);
        }
        if (reach >> 52 != 0)
            i64_to_f32(to, from, RUN);
    }
    i64_to_f32(to, from, count);
}

/* These take the general loops' places in the table. */
#define f32_to_u8 f32_packed_to_u8
#define f64_to_u8 f64_packed_to_u8
#define i64_to_f32 i64_biased_to_f32
#define u64_to_u8 u64_packed_to_u8
#define u8_to_f32 u8_loaded_to_f32
