/* The loops of convolution along one axis. */
#ifndef MT_KERNEL_CONVOLVE_H
#define MT_KERNEL_CONVOLVE_H

#include "kernel/dispatch.h"

MT_HIDE_BEGIN

/* Adds taps[j] * signal[i - j] to out[i], for each i below `count` and j below `tap_count`. */
typedef void (*mt_convolver)(void *out, int64_t count, const void *signal, const void *taps,
                             int64_t tap_count);

typedef struct mt_convolve_kernels {
    mt_convolver float32, float64, int64;
} mt_convolve_kernels;

MT_DECLARE_KERNELS(mt_convolve_kernels, mt_convolve);

MT_HIDE_END

#endif
