/* Many blocks of Philox at once. */
#ifndef MT_KERNEL_RANDOM_PHILOX_H
#define MT_KERNEL_RANDOM_PHILOX_H

#include "kernel/random.h"
#include "kernel/simd.h"

#ifdef MT_X86

/* A word lies in the low half of a 64-bit lane, where the multiplier reads it; the high half is
 * ignored. Several vectors go together to hide the multiplier's latency. */
#define TOGETHER 2

#if defined(MT_USE_AVX512)
#define INTEGERS(vector) ((__m512i)(vector))
#elif defined(MT_USE_AVX2)
#define INTEGERS(vector) ((__m256i)(vector))
#else
#define INTEGERS(vector) ((__m128i)(vector))
#endif
#define BINARY(operation, a, b) ((mt_vu64)MT_X86(operation)(INTEGERS(a), INTEGERS(b)))

/* Numbers the lanes so that interleaving within 16 bytes puts the blocks in order. */
MT_INLINE mt_vu64 lane_blocks(void)
{
    uint64_t blocks[MT_LANES64];
    for (uint64_t lane = 0; lane < MT_LANES64; lane++)
        blocks[lane] = lane / 2 + lane % 2 * MT_LANES64 / 2;
    return mt_u64_load(blocks);
}

MT_INLINE void mix(mt_vu64 *x, const mt_vu64 *keys)
{
    mt_vu64 a = BINARY(mul_epu32, x[0], mt_u64_splat(MT_PHILOX_MULTIPLIER_0));
    mt_vu64 b = BINARY(mul_epu32, x[2], mt_u64_splat(MT_PHILOX_MULTIPLIER_1));
    x[0] = (b >> 32) ^ (x[1] ^ keys[0]);
    x[1] = b;
    x[2] = (a >> 32) ^ (x[3] ^ keys[1]);
    x[3] = a;
}

MT_INLINE void store_blocks(char *to, const mt_vu64 *x)
{
    mt_vu64 low = (x[0] & UINT32_MAX) | x[1] << 32, high = (x[2] & UINT32_MAX) | x[3] << 32;
    mt_u64_store(to, BINARY(unpacklo_epi64, low, high));
    mt_u64_store(to + MT_VECTOR_BYTES, BINARY(unpackhi_epi64, low, high));
}

static void make_bits(void *to, mt_philox from, int64_t bytes)
{
    mt_vu64 keys[MT_PHILOX_ROUNDS][2], positions = lane_blocks() + from.position;
    for (uint64_t round = 0; round < MT_PHILOX_ROUNDS; round++) {
        keys[round][0] = mt_u64_splat(from.key + round * MT_PHILOX_KEY_STEP_0);
        keys[round][1] = mt_u64_splat((from.key >> 32) + round * MT_PHILOX_KEY_STEP_1);
    }
    for (int64_t done = 0; done < bytes; done += TOGETHER * 2 * MT_VECTOR_BYTES) {
        mt_vu64 x[TOGETHER][4];
        for (int k = 0; k < TOGETHER; k++, positions += MT_LANES64) {
            x[k][0] = positions;
            x[k][1] = positions >> 32;
            x[k][2] = mt_u64_splat(from.stream);
            x[k][3] = mt_u64_splat(from.stream >> 32);
        }
        for (int round = 0; round < MT_PHILOX_ROUNDS; round++)
            for (int k = 0; k < TOGETHER; k++)
                mix(x[k], keys[round]);
        for (int k = 0; k < TOGETHER; k++)
            store_blocks((char *)to + done + k * 2 * MT_VECTOR_BYTES, x[k]);
    }
}

#else

static void make_bits(void *to, mt_philox from, int64_t bytes)
{
    for (int64_t done = 0; done < bytes; done += MT_PHILOX_BYTES, from.position++)
        mt_philox_block((uint32_t *)to + done / 4, from);
}

#endif

#endif
