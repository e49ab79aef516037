/* Sums and products of vectors of MT_BITS bits. Of two NaNs they keep the one that comes first in
 * the instruction, and a compiler may order the operands differently in each copy of a loop. So the
 * instruction is spelt out where it can be. */
#ifndef MT_KERNEL_IN_ORDER_H
#define MT_KERNEL_IN_ORDER_H

#include "kernel/vector_math.h"

/* Clang would put in memory any operand that may be there. */
#ifdef __clang__
#define MT_LAST_OPERAND "v"
#else
#define MT_LAST_OPERAND "vm"
#endif

#if defined(MT_USE_AVX2) || defined(MT_USE_AVX512) || (defined(MT_USE_SSE2) && defined(__AVX__))
#define MT_IN_ORDER(instruction, operator, a, b)                      \
    __extension__({                                                   \
        MT_VF ordered;                                                \
        __asm__("v" instruction MT_BY_WIDTH("ps", "pd") " %2, %1, %0" \
                : "=v"(ordered)                                       \
                : "v"(a), MT_LAST_OPERAND(b));                        \
        ordered;                                                      \
    })
#elif defined(MT_EMULATE_AVX512) && MT_VECTOR_BYTES == 64
#define MT_IN_ORDER(instruction, operator, a, b)                          \
    __extension__({                                                       \
        union {                                                           \
            MT_VF whole;                                                  \
            float __attribute__((vector_size(32))) halves[2];             \
        } left = {a}, right = {b};                                        \
        for (int half = 0; half < 2; half++)                              \
            __asm__("v" instruction MT_BY_WIDTH("ps", "pd") " %1, %0, %0" \
                    : "+x"(left.halves[half])                             \
                    : "x"(right.halves[half]));                           \
        left.whole;                                                       \
    })
#elif defined(MT_USE_SSE2)
#define MT_IN_ORDER(instruction, operator, a, b)                                                 \
    __extension__({                                                                              \
        MT_VF ordered;                                                                           \
        __asm__(instruction MT_BY_WIDTH("ps", "pd") " %2, %0" : "=x"(ordered) : "0"(a), "x"(b)); \
        ordered;                                                                                 \
    })
#elif defined(MT_USE_NEON) && MT_HAS_VECTORS
#define MT_IN_ORDER(instruction, operator, a, b)                                            \
    __extension__({                                                                         \
        MT_VF ordered;                                                                      \
        __asm__("f" instruction MT_BY_WIDTH(" %0.4s, %1.4s, %2.4s", " %0.2d, %1.2d, %2.2d") \
                : "=w"(ordered)                                                             \
                : "w"(a), "w"(b));                                                          \
        ordered;                                                                            \
    })
#else
#define MT_IN_ORDER(instruction, operator, a, b) (a operator b)
#endif

#define MT_SUM(a, b) MT_IN_ORDER("add", +, a, b)
#define MT_PRODUCT(a, b) MT_IN_ORDER("mul", *, a, b)

/* a + weight (b - a), measured from the nearer end so that both ends are exact. */
#define MT_DEFINE_LERP()                                                 \
    MT_INLINE MT_VF MT_F(lerp)(MT_VF a, MT_VF b, MT_VF weight)           \
    {                                                                    \
        MT_VI is_near_a = MT_MASK(MT_F(abs)(weight) < MT_K(0.5));        \
        MT_VF end = MT_F(select)(is_near_a, a, b), span = b - a;         \
        MT_VF part = weight - MT_F(select)(is_near_a, MT_K(0), MT_K(1)); \
        MT_VF step = MT_PRODUCT(part, span);                             \
        return MT_SUM(end, step);                                        \
    }

#define MT_BITS 32
MT_DEFINE_LERP()
#undef MT_BITS
#define MT_BITS 64
MT_DEFINE_LERP()
#undef MT_BITS

#endif
