/* Resampling bytes in fixed point. The sums are exact, so every level gives the same result. */

MT_INLINE uint8_t to_byte(int32_t sum, int shift)
{
    int32_t value = (sum < 0 ? 0 : sum) >> shift;
    return (uint8_t)(value > 255 ? 255 : value);
}

#if defined(MT_USE_AVX2) || defined(MT_USE_AVX512)
/* Four taps of every channel, as the pairs of sums r r g g b b a a. */
MT_INLINE __m256i weigh_pixels(const uint8_t *pixels, const int16_t *weights, __m256i by_channel)
{
    int64_t four;
    memcpy(&four, weights, sizeof four);
    __m256i bytes = _mm256_broadcastsi128_si256(_mm_loadu_si128((const __m128i *)pixels));
    return _mm256_madd_epi16(_mm256_shuffle_epi8(bytes, by_channel), _mm256_set1_epi64x(four));
}

/* Makes four outputs at a time, and returns how many it made. */
MT_INLINE int64_t resample_fours(uint8_t *runs, int64_t stride, int64_t count, mt_pixels row,
                                 mt_resampling table, int64_t taps)
{
    int16_t places[16]; /* a high byte with its top bit set shuffles to zero */
    for (int k = 0; k < 16; k++)
        places[k] = (int16_t)(k % 4 * row.stride + k / 4 - 0x8000);
    const __m256i by_channel = _mm256_loadu_si256((const __m256i *)places);
    const __m256i half = _mm256_set1_epi32(1 << (table.shift - 1));
    const __m128i by_run = _mm_setr_epi8(0, 2, 4, 6, 1, 3, 5, 7, 8, 10, 12, 14, 9, 11, 13, 15);
    const __m128i shift = _mm_cvtsi32_si128(table.shift);
    int64_t k = 0;
    for (; k + 4 <= count; k += 4) {
        const int16_t *weights = (const int16_t *)table.weights + k * taps;
        const uint8_t *from[4];
        __m256i sums[4];
        for (int part = 0; part < 4; part++) {
            from[part] = row.data + table.starts[k + part] * row.stride;
            sums[part] = weigh_pixels(from[part], weights + part * taps, by_channel);
        }
        for (int64_t tap = 4; tap < taps; tap += 4)
            for (int part = 0; part < 4; part++)
                sums[part] = _mm256_add_epi32(
                    sums[part], weigh_pixels(from[part] + tap * row.stride,
                                             weights + part * taps + tap, by_channel));
        __m256i low = _mm256_add_epi32(_mm256_hadd_epi32(sums[0], sums[1]), half);
        __m256i high = _mm256_add_epi32(_mm256_hadd_epi32(sums[2], sums[3]), half);
        __m256i words =
            _mm256_packs_epi32(_mm256_sra_epi32(low, shift), _mm256_sra_epi32(high, shift));
        __m128i bytes =
            _mm_packus_epi16(_mm256_castsi256_si128(words), _mm256_extracti128_si256(words, 1));
        uint8_t made[4][4];
        _mm_storeu_si128((__m128i *)made, _mm_shuffle_epi8(bytes, by_run));
        for (int channel = 0; channel < 4; channel++)
            if (channel < row.channels)
                memcpy(runs + channel * stride + k, made[channel], 4);
    }
    return k;
}
#endif

static void resample_pixels(uint8_t *runs, int64_t stride, int64_t count, const mt_pixels *row,
                            const mt_resampling *table)
{
    int64_t k = 0, taps = table->taps;
#if defined(MT_USE_AVX2) || defined(MT_USE_AVX512)
    k = taps == 4 ? resample_fours(runs, stride, count, *row, *table, 4)
                  : resample_fours(runs, stride, count, *row, *table, taps);
#endif
    for (; k < count; k++) {
        const int16_t *weights = (const int16_t *)table->weights + k * taps;
        const uint8_t *from = row->data + table->starts[k] * row->stride;
        int32_t sums[4];
        for (int channel = 0; channel < 4; channel++)
            sums[channel] = 1 << (table->shift - 1);
        for (int64_t tap = 0; tap < taps; tap++, from += row->stride)
            for (int channel = 0; channel < 4; channel++)
                sums[channel] += weights[tap] * from[channel];
        for (int channel = 0; channel < row->channels; channel++)
            runs[channel * stride + k] = to_byte(sums[channel], table->shift);
    }
}

#if defined(MT_X86) && MT_HAS_VECTORS
typedef long long packed MT_VECTOR;

/* Interleaving two rows lets one instruction weigh both. Packing undoes the order of unpacking. */
MT_INLINE void blend_vector(uint8_t *out, const uint8_t *const *rows, int64_t offset,
                            const int16_t *weights, int64_t taps, int shift)
{
    const packed zero = {0};
    mt_vi32 sums[4];
    for (int part = 0; part < 4; part++)
        sums[part] = mt_i32_splat(1 << (shift - 1));
    for (int64_t tap = 0; tap < taps; tap += 2) {
        int32_t both;
        memcpy(&both, weights + tap, sizeof both);
        packed factors = (packed)mt_i32_splat(both);
        packed a = (packed)mt_i32_load(rows[tap] + offset),
               b = (packed)mt_i32_load(rows[tap + 1] + offset);
        packed low = MT_X86(unpacklo_epi8)(a, b), high = MT_X86(unpackhi_epi8)(a, b);
        sums[0] += (mt_vi32)MT_X86(madd_epi16)(MT_X86(unpacklo_epi8)(low, zero), factors);
        sums[1] += (mt_vi32)MT_X86(madd_epi16)(MT_X86(unpackhi_epi8)(low, zero), factors);
        sums[2] += (mt_vi32)MT_X86(madd_epi16)(MT_X86(unpacklo_epi8)(high, zero), factors);
        sums[3] += (mt_vi32)MT_X86(madd_epi16)(MT_X86(unpackhi_epi8)(high, zero), factors);
    }
    packed low = MT_X86(packs_epi32)((packed)(sums[0] >> shift), (packed)(sums[1] >> shift));
    packed high = MT_X86(packs_epi32)((packed)(sums[2] >> shift), (packed)(sums[3] >> shift));
    mt_i32_store(out, (mt_vi32)MT_X86(packus_epi16)(low, high));
}
#else
MT_INLINE void blend_vector(uint8_t *out, const uint8_t *const *rows, int64_t offset,
                            const int16_t *weights, int64_t taps, int shift)
{
    int32_t sums[MT_VECTOR_BYTES];
    for (int k = 0; k < MT_VECTOR_BYTES; k++)
        sums[k] = 1 << (shift - 1);
    for (int64_t tap = 0; tap < taps; tap++)
        for (int k = 0; k < MT_VECTOR_BYTES; k++)
            sums[k] += weights[tap] * rows[tap][offset + k];
    for (int k = 0; k < MT_VECTOR_BYTES; k++)
        out[k] = to_byte(sums[k], shift);
}
#endif

static void blend_bytes(uint8_t *out, int64_t count, const uint8_t *const *rows, int64_t offset,
                        const int16_t *weights, int64_t taps, int shift)
{
    int64_t k = 0;
    for (; k + MT_VECTOR_BYTES <= count; k += MT_VECTOR_BYTES)
        blend_vector(out + k, rows, offset + k, weights, taps, shift);
    if (k < count) {
        uint8_t last[MT_VECTOR_BYTES];
        blend_vector(last, rows, offset + k, weights, taps, shift);
        memcpy(out + k, last, (size_t)(count - k));
    }
}
