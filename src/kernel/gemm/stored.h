/* Reading a matrix as it is stored: stored_NAME is an element, and widen_NAME and widen_one_NAME
 * give a vector or a scalar of the arithmetic's type. */

#define DEFINE_PLAIN(name, scalar)                        \
    typedef scalar stored_##name;                         \
    MT_INLINE mt_v##name widen_##name(const scalar *from) \
    {                                                     \
        return mt_##name##_load(from);                    \
    }                                                     \
    MT_INLINE scalar widen_one_##name(const scalar *from) \
    {                                                     \
        return *from;                                     \
    }

DEFINE_PLAIN(f32, float)
DEFINE_PLAIN(f64, double)
DEFINE_PLAIN(u32, uint32_t)
DEFINE_PLAIN(u64, uint64_t)

typedef uint16_t stored_f16, stored_bf16;

#if defined(MT_USE_AVX512) || defined(MT_USE_AVX2) || defined(MT_USE_NEON)
#define HAS_FLOAT16_LOADS 1
#define HAS_BFLOAT16_LOADS 1

MT_INLINE mt_vf32 widen_f16(const uint16_t *from)
{
#if defined(MT_USE_AVX512)
    return _mm512_cvtph_ps(_mm256_loadu_si256((const void *)from));
#elif defined(MT_USE_AVX2)
    return _mm256_cvtph_ps(_mm_loadu_si128((const void *)from));
#else
    return vcvt_f32_f16(vreinterpret_f16_u16(vld1_u16(from)));
#endif
}

MT_INLINE float widen_one_f16(const uint16_t *from)
{
#ifdef MT_USE_NEON
    return vgetq_lane_f32(vcvt_f32_f16(vreinterpret_f16_u16(vdup_n_u16(*from))), 0);
#else
    return _mm_cvtss_f32(_mm_cvtph_ps(_mm_cvtsi32_si128(*from)));
#endif
}

MT_INLINE mt_vf32 widen_bf16(const uint16_t *from)
{
#if defined(MT_USE_AVX512)
    return (mt_vf32)((mt_vu32)_mm512_cvtepu16_epi32(_mm256_loadu_si256((const void *)from)) << 16);
#elif defined(MT_USE_AVX2)
    return (mt_vf32)((mt_vu32)_mm256_cvtepu16_epi32(_mm_loadu_si128((const void *)from)) << 16);
#else
    return (mt_vf32)vshll_n_u16(vld1_u16(from), 16);
#endif
}

MT_INLINE float widen_one_bf16(const uint16_t *from)
{
    uint32_t bits = (uint32_t)*from << 16;
    float value;
    memcpy(&value, &bits, sizeof value);
    return value;
}

#else
#define HAS_FLOAT16_LOADS 0
#define HAS_BFLOAT16_LOADS 0
#endif
