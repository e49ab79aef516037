#include "kernel/random/philox.h"
#include "kernel/vector_math.h"

/* NAME(x) is x_32 or x_64. */
#define NAME(name) MT_JOIN(name, _, MT_BITS)

/* Taylor series in the square, for 4 atanh(x) / x, sin(x) / x and cos(x). Changing any of them
 * changes the numbers that a seed gives. */
static const double four_atanh_terms[] = {4.0,      4.0 / 3,  4.0 / 5,  4.0 / 7,  4.0 / 9,
                                          4.0 / 11, 4.0 / 13, 4.0 / 15, 4.0 / 17, 4.0 / 19};
static const double sine_terms[] = {1.0,
                                    -1.0 / 6,
                                    1.0 / 120,
                                    -1.0 / 5040,
                                    1.0 / 362880,
                                    -1.0 / 39916800,
                                    1.0 / 6227020800,
                                    -1.0 / 1307674368000,
                                    1.0 / 355687428096000};
static const double cosine_terms[] = {1.0,
                                      -1.0 / 2,
                                      1.0 / 24,
                                      -1.0 / 720,
                                      1.0 / 40320,
                                      -1.0 / 3628800,
                                      1.0 / 479001600,
                                      -1.0 / 87178291200,
                                      1.0 / 20922789888000};

/* What Stirling's series adds to log k!, times k, in powers of 1 / k^2. */
static const double stirling_terms[] = {1.0 / 12, -1.0 / 360, 1.0 / 1260, -1.0 / 1680};

#define MT_BITS 32
#include "kernel/random/floats.h"
#undef MT_BITS

#define MT_BITS 64
#include "kernel/random/floats.h" /* NOLINT(readability-duplicate-include) */
#include "kernel/random/poisson.h"
#undef MT_BITS

static bool make_integers(uint64_t *to, const uint32_t *words, int64_t count, uint64_t first,
                          uint32_t span, uint32_t threshold)
{
    uint32_t lowest = UINT32_MAX;
    MT_INDEPENDENT_LOOP
    for (int64_t i = 0; i < count; i++) {
        uint32_t low = words[i] * (span + 1);
        lowest = low < lowest ? low : lowest;
        to[i] = first + (((uint64_t)words[i] * span + words[i]) >> 32);
    }
    return lowest < threshold;
}

const mt_random_kernels MT_AT_LEVEL(mt_randoms) = {make_bits,
                                                   {uniform_32, uniform_64},
                                                   {normal_32, normal_64},
                                                   {exponential_32, exponential_64},
                                                   make_integers,
                                                   poisson_small,
                                                   poisson_large};
