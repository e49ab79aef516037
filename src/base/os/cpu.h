/* Which vector instructions the kernels may use. */
#ifndef MT_BASE_OS_CPU_H
#define MT_BASE_OS_CPU_H

#include "base/compiler.h"

MT_HIDE_BEGIN

#if defined(__x86_64__) && defined(__GNUC__)
#define MT_X86_LEVELS 1 /* this build has AVX2 and AVX-512 kernels */
#else
#define MT_X86_LEVELS 0
#endif

/* NEON is part of the baseline of 64-bit Arm. AVX2 includes FMA, F16C and BMI2; AVX-512 means the
 * F, BW, DQ and VL sets. */
typedef enum mt_isa {
    MT_ISA_BASELINE,
    MT_ISA_AVX2,
    MT_ISA_AVX512
} mt_isa;

/* The best level that the CPU and the OS support, capped by MOONTENSOR_ISA. */
mt_isa mt_cpu_isa(void);
const char *mt_cpu_isa_name(void);

MT_HIDE_END

#endif
