#include "kernel/fft.h"
#include "kernel/math/width.h"
#include "kernel/simd.h"

/* NAME(x) is x_32 or x_64. */
#define NAME(name) MT_JOIN(name, _, MT_BITS)

#define MT_BITS 32
#include "kernel/fft/complex.h"
#include "kernel/fft/passes.h"
#include "kernel/fft/products.h"
#undef MT_BITS

#define MT_BITS 64
#include "kernel/fft/complex.h"  /* NOLINT(readability-duplicate-include) */
#include "kernel/fft/passes.h"   /* NOLINT(readability-duplicate-include) */
#include "kernel/fft/products.h" /* NOLINT(readability-duplicate-include) */
#undef MT_BITS

const mt_fft_kernels MT_AT_LEVEL(mt_ffts) = {
    {pass_32, twist_32, scale_32, fold_32, multiply_32},
    {pass_64, twist_64, scale_64, fold_64, multiply_64},
};
