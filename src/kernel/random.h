/* Philox4x32-10 (Salmon, Moraes, Dror and Shaw, 2011), and the loops that shape its bits. They use
 * only operations that IEEE 754 rounds exactly, so every level gives the same numbers. */
#ifndef MT_KERNEL_RANDOM_H
#define MT_KERNEL_RANDOM_H

#include "kernel/dispatch.h"

MT_HIDE_BEGIN

/* Block number `position` of a sequence: the counter is (position, stream), low words first. */
typedef struct mt_philox {
    uint64_t key, stream, position;
} mt_philox;

#define MT_PHILOX_BYTES 16
#define MT_PHILOX_ROUNDS 10
#define MT_PHILOX_MULTIPLIER_0 UINT32_C(0xd2511f53)
#define MT_PHILOX_MULTIPLIER_1 UINT32_C(0xcd9e8d57)
#define MT_PHILOX_KEY_STEP_0 UINT32_C(0x9e3779b9)
#define MT_PHILOX_KEY_STEP_1 UINT32_C(0xbb67ae85)

/* Normal numbers come in groups of this many bytes: radii in one half, angles in the other. */
#define MT_NORMAL_GROUP 128

/* The mean from which Poisson numbers are drawn by rejection. */
#define MT_POISSON_LARGE 64

MT_INLINE void mt_philox_block(uint32_t *words, mt_philox at)
{
    uint32_t key_0 = (uint32_t)at.key, key_1 = (uint32_t)(at.key >> 32);
    uint32_t x0 = (uint32_t)at.position, x1 = (uint32_t)(at.position >> 32);
    uint32_t x2 = (uint32_t)at.stream, x3 = (uint32_t)(at.stream >> 32);
    for (int round = 0; round < MT_PHILOX_ROUNDS; round++) {
        uint64_t a = (uint64_t)x0 * MT_PHILOX_MULTIPLIER_0,
                 b = (uint64_t)x2 * MT_PHILOX_MULTIPLIER_1;
        x0 = (uint32_t)(b >> 32) ^ x1 ^ key_0;
        x1 = (uint32_t)b;
        x2 = (uint32_t)(a >> 32) ^ x3 ^ key_1;
        x3 = (uint32_t)a;
        key_0 += MT_PHILOX_KEY_STEP_0;
        key_1 += MT_PHILOX_KEY_STEP_1;
    }
    words[0] = x0, words[1] = x1, words[2] = x2, words[3] = x3;
}

/* A number becomes offset + scale * itself; a uniform one is then kept from `least` to `most`. */
typedef struct mt_spread {
    double offset, scale, least, most;
} mt_spread;

/* Turns random bits into floats of the same size. `to` may be `bits`. */
typedef void (*mt_random_loop)(void *to, const void *bits, int64_t bytes, const mt_spread *spread);

/* The loops may round a size up to a multiple of 256 bytes. */
typedef struct mt_random_kernels {
    void (*bits)(void *to, mt_philox from, int64_t bytes);
    mt_random_loop uniform[2], normal[2], exponential[2]; /* float32, then float64 */
    /* Lemire's method: sets each of `count` numbers to first + word * (span + 1) / 2^32. Returns
     * whether the low half of some product is under `threshold`, and so has to be drawn again. */
    bool (*integers)(uint64_t *to, const uint32_t *words, int64_t count, uint64_t first,
                     uint32_t span, uint32_t threshold);
    /* For a mean below MT_POISSON_LARGE, from one word each. */
    void (*poisson_small)(int64_t *to, const uint64_t *words, int64_t count, double lam);
    /* For any other, from two words each. An attempt that fails gives -1. */
    void (*poisson_large)(int64_t *to, const uint64_t *words, int64_t count, double lam);
} mt_random_kernels;

MT_DECLARE_KERNELS(mt_random_kernels, mt_randoms);

MT_HIDE_END

#endif
