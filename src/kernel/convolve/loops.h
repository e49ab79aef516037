/* Results stay in registers while the taps go by. */
#include "kernel/convolve.h"
#include "kernel/simd.h"

#define DEFINE_PLAIN(name, scalar)                                                         \
    static void name(void *to, int64_t count, const void *signal, const void *taps,        \
                     int64_t tap_count)                                                    \
    {                                                                                      \
        scalar *out = to;                                                                  \
        for (int64_t j = 0; j < tap_count; j++) {                                          \
            const scalar tap = ((const scalar *)taps)[j], *x = (const scalar *)signal - j; \
            MT_INDEPENDENT_LOOP                                                            \
            for (int64_t i = 0; i < count; i++)                                            \
                out[i] += tap * x[i];                                                      \
        }                                                                                  \
    }

#define DEFINE_BLOCKED(bits, scalar)                                                               \
    DEFINE_PLAIN(plain_float##bits, scalar)                                                        \
    static void convolve_float##bits(void *to, int64_t count, const void *signal,                  \
                                     const void *taps, int64_t tap_count)                          \
    {                                                                                              \
        const int64_t lanes = MT_LANES##bits;                                                      \
        const scalar *x = signal;                                                                  \
        scalar *out = to;                                                                          \
        for (; count >= 8 * lanes; count -= 8 * lanes, out += 8 * lanes, x += 8 * lanes) {         \
            mt_vf##bits sums[8];                                                                   \
            for (int k = 0; k < 8; k++)                                                            \
                sums[k] = mt_f##bits##_splat(0);                                                   \
            for (int64_t j = 0; j < tap_count; j++) {                                              \
                mt_vf##bits tap = mt_f##bits##_splat(((const scalar *)taps)[j]);                   \
                for (int k = 0; k < 8; k++)                                                        \
                    sums[k] =                                                                      \
                        mt_f##bits##_fma(tap, mt_f##bits##_load(x + k * lanes - j), sums[k]);      \
            }                                                                                      \
            for (int k = 0; k < 8; k++)                                                            \
                mt_f##bits##_store(out + k * lanes, mt_f##bits##_load(out + k * lanes) + sums[k]); \
        }                                                                                          \
        if (count > 0)                                                                             \
            plain_float##bits(out, count, x, taps, tap_count);                                     \
    }

DEFINE_BLOCKED(32, float)
DEFINE_BLOCKED(64, double)
DEFINE_PLAIN(convolve_int64, uint64_t)

const mt_convolve_kernels MT_AT_LEVEL(mt_convolve) = {convolve_float32, convolve_float64,
                                                      convolve_int64};
