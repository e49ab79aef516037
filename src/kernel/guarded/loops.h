/* Counting from `low`, and wrapping, puts all that is outside the range above it, signed or not. */
#include "kernel/guarded.h"
#include "kernel/simd.h"

#if defined(__GNUC__) && !defined(__clang__)
#define UNROLLED _Pragma("GCC unroll 4")
#else
#define UNROLLED
#endif

/* Most vector levels have no maximum of 64-bit integers, so those note only whether one is over. */
#define DEFINE_LOOP(name, bits, statement)                                 \
    static bool name##bits(void *to, const void *from, int64_t count,      \
                           const mt_guarded_numbers *numbers)              \
    {                                                                      \
        typedef uint##bits##_t T;                                          \
        const T *in = from, b = (T)numbers->number, low = (T)numbers->low; \
        const T span = (T)(numbers->high - numbers->low);                  \
        T *out = to, farthest = 0, is_over = 0;                            \
        (void)out, (void)b;                                                \
        MT_INDEPENDENT_LOOP                                                \
        UNROLLED                                                           \
        for (int64_t i = 0; i < count; i++) {                              \
            const T a = in[i], distance = (T)(a - low);                    \
            if ((bits) == 64)                                              \
                is_over |= distance > span ? (T)-1 : 0;                    \
            else                                                           \
                farthest = distance > farthest ? distance : farthest;      \
            statement;                                                     \
        }                                                                  \
        return !is_over && farthest <= span;                               \
    }

#define DEFINE_SUMS(bits)                  \
    DEFINE_LOOP(look, bits, (void)a)       \
    DEFINE_LOOP(add, bits, out[i] = a + b) \
    DEFINE_LOOP(subtract_from, bits, out[i] = b - a)

#define DEFINE_PRODUCTS(bits)                        \
    DEFINE_LOOP(multiply, bits, out[i] = 1U * a * b) \
    DEFINE_LOOP(square, bits, out[i] = 1U * a * a)

DEFINE_SUMS(8)
DEFINE_SUMS(16)
DEFINE_SUMS(32)
DEFINE_SUMS(64)
DEFINE_PRODUCTS(8)
DEFINE_PRODUCTS(16)

const mt_guarded_kernels MT_AT_LEVEL(mt_guarded) = {{
    [1] = {look8, add8, subtract_from8, multiply8, square8},
    [2] = {look16, add16, subtract_from16, multiply16, square16},
    [4] = {look32, add32, subtract_from32},
    [8] = {look64, add64, subtract_from64},
}};
