/* Choosing a family's kernels at run time.
 *
 * A family NAME has a header kernel/NAME.h with the type of its table, its loops in kernel/NAME/,
 * written once, and three small files there: baseline.c, avx2.c and avx512.c, each like this:
 *
 *     #define MT_LEVEL_AVX2
 *     #include "kernel/level_begin.h"
 *     #if MT_LEVEL_IS_BUILT
 *     #include "kernel/NAME/loops.h"
 *     #endif
 *     #include "kernel/level_end.h"
 *
 * The loops are static and end by defining `const mt_NAME_kernels MT_AT_LEVEL(mt_NAME) = {...}`. */
#ifndef MT_KERNEL_DISPATCH_H
#define MT_KERNEL_DISPATCH_H

#include "base/os/cpu.h"

/* An elementwise loop over `count` contiguous elements. `operands` holds the outputs, then the
 * inputs. An output may be exactly an input, but overlaps none otherwise. */
typedef void (*mt_kernel)(void *const *operands, int64_t count, const void *parameters);

/* Declares a family's tables, and `const type *name(void)`, which gives the one for this CPU. */
#if MT_X86_LEVELS
#define MT_DECLARE_KERNELS(type, name)                               \
    extern const type name##_baseline, name##_avx2, name##_avx512;   \
    static inline const type *name(void)                             \
    {                                                                \
        mt_isa isa = mt_cpu_isa();                                   \
        if (isa == MT_ISA_AVX512)                                    \
            return &name##_avx512;                                   \
        return isa == MT_ISA_AVX2 ? &name##_avx2 : &name##_baseline; \
    }                                                                \
    extern const type name##_baseline
#else
#define MT_DECLARE_KERNELS(type, name)   \
    extern const type name##_baseline;   \
    static inline const type *name(void) \
    {                                    \
        return &name##_baseline;         \
    }                                    \
    extern const type name##_baseline
#endif

#endif
