/* What sorting does to 256-bit vectors. A word is 32 bits, so a 64-bit key is two of them. */
#ifndef MT_KERNEL_SORT_LANES_H
#define MT_KERNEL_SORT_LANES_H

#include "kernel/simd.h"

#include <immintrin.h>

/* Networks must be unrolled for their vectors to stay in registers. */
#if defined(__SANITIZE_ADDRESS__) || defined(__SANITIZE_THREAD__)
#define UNROLLED
#elif defined(__clang__)
#define UNROLLED _Pragma("unroll")
#else
#define UNROLLED _Pragma("GCC unroll 32")
#endif

typedef __m256i lanes;

MT_INLINE lanes load_lanes(const void *from)
{
    return _mm256_loadu_si256(from);
}

MT_INLINE void store_lanes(void *to, lanes vector)
{
    _mm256_storeu_si256(to, vector);
}

#define splat32 _mm256_set1_epi32
#define splat64 _mm256_set1_epi64x
#define greater32 _mm256_cmpgt_epi32
#define greater64 _mm256_cmpgt_epi64

/* Leaves the lesser key of each lane in `a`, and the greater in `b`. */
MT_INLINE void order32(lanes *a, lanes *b)
{
    lanes least = _mm256_min_epi32(*a, *b);
    *b = _mm256_max_epi32(*a, *b);
    *a = least;
}

MT_INLINE void order64(lanes *a, lanes *b)
{
    lanes change = (*a ^ *b) & greater64(*a, *b);
    *a ^= change;
    *b ^= change;
}

/* Word k of the result is word k ^ `bits`. */
MT_INLINE lanes exchange_words(lanes vector, int bits)
{
    switch (bits) {
    case 1:
        return _mm256_shuffle_epi32(vector, 0xb1);
    case 2:
        return _mm256_shuffle_epi32(vector, 0x4e);
    case 3:
        return _mm256_shuffle_epi32(vector, 0x1b);
    case 6:
        return _mm256_permute4x64_epi64(vector, 0x1b);
    default:
        return _mm256_permutevar8x32_epi32(vector, _mm256_setr_epi32(0, 1, 2, 3, 4, 5, 6, 7) ^
                                                       splat32(bits));
    }
}

/* Word k comes from `set` if k has `bit`, and else from `clear`. */
MT_INLINE lanes blend_words(lanes clear, lanes set, int bit)
{
    if (bit == 1)
        return _mm256_blend_epi32(clear, set, 0xaa);
    return bit == 2 ? _mm256_blend_epi32(clear, set, 0xcc) : _mm256_blend_epi32(clear, set, 0xf0);
}

/* Transposes the square of keys in the four vectors that are `step` apart. */
MT_INLINE void transpose_four(lanes *v, int step)
{
    lanes a = _mm256_unpacklo_epi64(v[0], v[step]), b = _mm256_unpackhi_epi64(v[0], v[step]);
    lanes c = _mm256_unpacklo_epi64(v[2 * step], v[3 * step]);
    lanes d = _mm256_unpackhi_epi64(v[2 * step], v[3 * step]);
    v[0] = _mm256_permute2x128_si256(a, c, 0x20);
    v[step] = _mm256_permute2x128_si256(b, d, 0x20);
    v[2 * step] = _mm256_permute2x128_si256(a, c, 0x31);
    v[3 * step] = _mm256_permute2x128_si256(b, d, 0x31);
}

MT_INLINE void transpose64(lanes *v)
{
    transpose_four(v, 1);
}

MT_INLINE void transpose32(lanes *v)
{
    UNROLLED
    for (int i = 0; i < 8; i += 2) {
        lanes even = blend_words(v[i], exchange_words(v[i + 1], 1), 1);
        v[i + 1] = blend_words(exchange_words(v[i], 1), v[i + 1], 1);
        v[i] = even;
    }
    transpose_four(v, 2);
    transpose_four(v + 1, 2);
}

/* For each mask of words, the order that puts the unmarked ones first: a word's number a nibble. */
#define MARKED_BEFORE(mask, word) __builtin_popcount((mask) & ((1 << (word)) - 1))
#define PLACE(mask, word)                                                          \
    ((mask) >> (word)&1 ? 8 - __builtin_popcount(mask) + MARKED_BEFORE(mask, word) \
                        : (word)-MARKED_BEFORE(mask, word))
#define NIBBLE(mask, word) ((uint32_t)(word) << 4 * (PLACE(mask, word) & 7))
#define ORDER(m)                                                                               \
    (NIBBLE(m, 1) | NIBBLE(m, 2) | NIBBLE(m, 3) | NIBBLE(m, 4) | NIBBLE(m, 5) | NIBBLE(m, 6) | \
     NIBBLE(m, 7))
#define ORDERS_4(m) ORDER(m), ORDER((m) + 1), ORDER((m) + 2), ORDER((m) + 3)
#define ORDERS_16(m) ORDERS_4(m), ORDERS_4((m) + 4), ORDERS_4((m) + 8), ORDERS_4((m) + 12)
#define ORDERS_64(m) ORDERS_16(m), ORDERS_16((m) + 16), ORDERS_16((m) + 32), ORDERS_16((m) + 48)

static const uint32_t word_orders[256] = {ORDERS_64(0), ORDERS_64(64), ORDERS_64(128),
                                          ORDERS_64(192)};

/* The room between what a partition has put at the front and at the back. */
typedef struct gap {
    char *front, *back;
} gap;

/* Sends the `marked` words to the back and the others to the front. It writes a whole vector at
 * both ends, so each needs that much room. */
MT_INLINE void split_words(gap *room, lanes vector, lanes marked)
{
    unsigned mask = (unsigned)_mm256_movemask_ps((__m256)marked);
    lanes order = _mm256_srlv_epi32(splat32((int)word_orders[mask]),
                                    _mm256_setr_epi32(0, 4, 8, 12, 16, 20, 24, 28));
    ptrdiff_t moved = 4 * (ptrdiff_t)__builtin_popcount(mask);
    vector = _mm256_permutevar8x32_epi32(vector, order);
    store_lanes(room->front, vector);
    store_lanes(room->back - sizeof vector, vector);
    room->front += (ptrdiff_t)sizeof vector - moved;
    room->back -= moved;
}

/* The words of vector `index` that lie within the first `words`. */
MT_INLINE lanes words_within(int index, int words)
{
    return greater32(splat32(words - 8 * index), _mm256_setr_epi32(0, 1, 2, 3, 4, 5, 6, 7));
}

#endif
