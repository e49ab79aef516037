/* Transposes a block in registers. Each 16-byte lane of a vector holds a row of its own square, so
 * only interleaving within lanes is needed, which every level does quickly. */
#ifndef MT_KERNEL_MOVE_TRANSPOSE_H
#define MT_KERNEL_MOVE_TRANSPOSE_H

#include "kernel/simd.h"

#define LANE_BYTES 16

#if defined(MT_X86)
#define ZIP_LOW(bits, a, b) MT_X86(unpacklo_epi##bits)(a, b)
#define ZIP_HIGH(bits, a, b) MT_X86(unpackhi_epi##bits)(a, b)
#define LOAD_LANE(lane) _mm_loadu_si128((const void *)(from + (lane)*stride))
#elif defined(MT_USE_NEON)
#define ZIP_AS(type, zip, a, b) ((uint8x16_t)zip((type)(a), (type)(b)))
#define LANES_8 uint8x16_t
#define LANES_16 uint16x8_t
#define LANES_32 uint32x4_t
#define LANES_64 uint64x2_t
#define ZIP_LOW(bits, a, b) ZIP_AS(LANES_##bits, vzip1q_u##bits, a, b)
#define ZIP_HIGH(bits, a, b) ZIP_AS(LANES_##bits, vzip2q_u##bits, a, b)
#endif

#ifdef ZIP_LOW

#if defined(MT_USE_AVX512)
typedef __m512i lanes;
#elif defined(MT_USE_AVX2)
typedef __m256i lanes;
#elif defined(MT_USE_SSE2)
typedef __m128i lanes;
#else
typedef uint8x16_t lanes;
#endif

MT_INLINE lanes load_lanes(const char *from, int64_t stride)
{
#if defined(MT_USE_AVX512)
    __m256i low = _mm256_set_m128i(LOAD_LANE(1), LOAD_LANE(0));
    __m256i high = _mm256_set_m128i(LOAD_LANE(3), LOAD_LANE(2));
    return _mm512_inserti64x4(_mm512_castsi256_si512(low), high, 1);
#elif defined(MT_USE_AVX2)
    return _mm256_set_m128i(LOAD_LANE(1), LOAD_LANE(0));
#else
    lanes vector;
    (void)stride;
    memcpy(&vector, from, sizeof vector);
    return vector;
#endif
}

#define ZIP(half, size, a, b)       \
    ((size) == 1   ? half(8, a, b)  \
     : (size) == 2 ? half(16, a, b) \
     : (size) == 4 ? half(32, a, b) \
                   : half(64, a, b))

/* Writes LANE_BYTES / size rows of one vector each. */
MT_INLINE void transpose_block(char *to, int64_t to_row, const char *from, int64_t from_column,
                               int size)
{
    const int side = LANE_BYTES / size;
    lanes rows[LANE_BYTES], zipped[LANE_BYTES];
    for (int k = 0; k < side; k++)
        rows[k] = load_lanes(from + k * from_column, side * from_column);
    for (int round = 1; round < side; round *= 2) {
        for (int k = 0; k < side / 2; k++) {
            zipped[2 * k] = ZIP(ZIP_LOW, size, rows[k], rows[k + side / 2]);
            zipped[2 * k + 1] = ZIP(ZIP_HIGH, size, rows[k], rows[k + side / 2]);
        }
        for (int k = 0; k < side; k++)
            rows[k] = zipped[k];
    }
    for (int k = 0; k < side; k++) {
        lanes row = rows[k];
        memcpy(to + k * to_row, &row, sizeof row);
    }
}

#else

MT_INLINE void transpose_block(char *to, int64_t to_row, const char *from, int64_t from_column,
                               int size)
{
    for (int row = 0; row < LANE_BYTES / size; row++)
        for (int column = 0; column < MT_VECTOR_BYTES / size; column++)
            memcpy(to + row * to_row + column * size, from + column * from_column + row * size,
                   (size_t)size);
}

#endif

#endif
