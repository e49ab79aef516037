/* Casts between contiguous runs of any two dtypes, by the rules of ops/copy/copy.h. Each rounds
 * once. The two runs are the same memory, with one item size, or do not overlap. */
#ifndef MT_KERNEL_CAST_H
#define MT_KERNEL_CAST_H

#include "core/dtype.h"
#include "kernel/dispatch.h"

MT_HIDE_BEGIN

void mt_cast(void *to, mt_dtype to_dtype, const void *from, mt_dtype from_dtype, int64_t count);

/* The same, except that a cast between integers clamps instead of wrapping. */
void mt_cast_saturating(void *to, mt_dtype to_dtype, const void *from, mt_dtype from_dtype,
                        int64_t count);

typedef void (*mt_cast_loop)(void *to, const void *from, int64_t count);

typedef struct mt_cast_kernels {
    /* By source, then target. The pairs left NULL pass through a third dtype. */
    mt_cast_loop direct[MT_DTYPE_COUNT][MT_DTYPE_COUNT];
    /* From a 64-bit dtype towards float32, rounding to odd, after which a second rounding to a much
     * narrower float gives what a single one would: integers to float64, and float64 to float32. */
    mt_cast_loop to_odd[MT_DTYPE_COUNT];
    /* Within one integer dtype, which holds both bounds. */
    void (*clamp[MT_DTYPE_COUNT])(void *to, const void *from, int64_t count, int64_t low,
                                  uint64_t high);
} mt_cast_kernels;

MT_DECLARE_KERNELS(mt_cast_kernels, mt_casts);

MT_HIDE_END

#endif
