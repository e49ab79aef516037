/* From 64-bit lanes to bytes on AVX2, for which compilers cross the halves of a vector at every
 * step. Once is enough. */
#ifndef MT_KERNEL_NARROWING_H
#define MT_KERNEL_NARROWING_H

#include "kernel/simd.h"

#ifdef MT_USE_AVX2
MT_INLINE __m256i mt_low_words(const mt_vi64 *two, int bits)
{
    __m256 words = _mm256_shuffle_ps((__m256)two[0], (__m256)two[1], 0x88);
    return _mm256_and_si256((__m256i)words, _mm256_set1_epi32(bits));
}

/* Stores a byte for each lane of eight vectors: those of its lowest eight bits that `bits` has. */
MT_INLINE void mt_store_low_bytes(uint8_t *to, const mt_vi64 *eight, uint8_t bits)
{
    __m256i bytes = _mm256_packus_epi16(
        _mm256_packus_epi32(mt_low_words(eight, bits), mt_low_words(eight + 2, bits)),
        _mm256_packus_epi32(mt_low_words(eight + 4, bits), mt_low_words(eight + 6, bits)));
    __m128i firsts = _mm256_castsi256_si128(bytes), lasts = _mm256_extracti128_si256(bytes, 1);
    _mm_storeu_si128((void *)to, _mm_unpacklo_epi16(firsts, lasts));
    _mm_storeu_si128((void *)(to + 16), _mm_unpackhi_epi16(firsts, lasts));
}
#endif

#endif
