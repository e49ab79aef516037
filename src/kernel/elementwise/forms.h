/* Turns the columns of rows.h into kernels. Each form stands for the macro that defines its kernel,
 * the macro that names it, and their argument. */
#ifndef MT_KERNEL_ELEMENTWISE_FORMS_H
#define MT_KERNEL_ELEMENTWISE_FORMS_H

#include "base/prefetch.h"
#include "kernel/elementwise/finish.h"
#include "kernel/in_order.h"
#include "kernel/narrowing.h"
#include "kernel/vector_math.h"

#define NO (NO_KERNEL, NO_NAME, ~)
#define EACH(expression) (EACH_KERNEL, ITS_NAME, expression)
#define RELATION(expression) (RELATION_KERNEL, ITS_NAME, expression)
#define SLOW(expression) (SLOW_KERNEL, ITS_NAME, expression)
#define WIDE(expression) (WIDE_KERNEL, ITS_NAME, expression)
#define BRISK(expression) (BRISK_KERNEL, ITS_NAME, expression)
#define SLEEF(function, limit) SLEEF_OR(function, function, limit)
#define SLEEF_OR(function, scalar, limit) (SLEEF_KERNEL, ITS_NAME, ROUTINE(function, scalar, limit))
#define DOUBLE(function) SLOW(TYPED(narrow)(mt_complex_##function(TYPED(widen)(a))))
#define LIKE(row) (NO_KERNEL, GIVEN_NAME, KERNEL(row))
#define MIRROR(row) (MIRROR_KERNEL, ITS_NAME, KERNEL(row))
#define PARTWISE(row) (PARTWISE_KERNEL, ITS_NAME, PART(row##_loop))
#define TWIN (NO_KERNEL, TWIN_NAME, ~)
#define OWN(kernel) (NO_KERNEL, GIVEN_NAME, kernel)

#define KERNEL(row) TYPED(row##_loop)
#define NO_NAME(row, argument) NULL
#define ITS_NAME(row, argument) KERNEL(row)
#define GIVEN_NAME(row, kernel) kernel
#define TWIN_NAME(row, argument) MT_JOIN(row, _loop_u, WIDTH)

#define UNPACK(...) __VA_ARGS__
#define APPLY_UNPACK(form) UNPACK form
#define APPLY(macro, ...) macro(__VA_ARGS__)
#define DEFINE_FORM(row, inputs, rule, define, name, ...) define(row, inputs, rule, __VA_ARGS__)
#define NAME_FORM(row, define, name, ...) name(row, (__VA_ARGS__))

/* The type that each rule writes, and that of its first input. T is the column's own type, R that
 * of its parts, and C that of a pair of them. */
#define RESULT_SAME T
#define RESULT_NUMERIC T
#define RESULT_INEXACT T
#define RESULT_QUOTIENT T
#define RESULT_CLIP T
#define RESULT_CHOICE T
#define RESULT_ACTIVATION T
#define RESULT_COMPARE uint8_t
#define RESULT_CLOSE uint8_t
#define RESULT_TEST uint8_t
#define RESULT_LOGICAL uint8_t
#define RESULT_PART R
#define RESULT_JOIN C

#define FIRST_UNARY T
#define FIRST_BINARY T
#define FIRST_BOUNDED T
#define FIRST_WEIGHTED T
#define FIRST_CONDITIONAL uint8_t
#define FIRST_ROUNDING T
#define FIRST_APPROXIMABLE T
#define FIRST_SLOPED T
#define FIRST_SOFTENED T
#define FIRST_SCALED T
#define FIRST_REPLACING T
#define FIRST_TOLERANT T

#define NO_KERNEL(row, signature, rule, argument)

/* Inputs that the operation lacks are read from the last that it has, and dropped as unused. */
#define INPUT(k, signature) operands[k < MT_INPUTS_##signature ? k : MT_INPUTS_##signature]

#define ELEMENT_LOOP(signature, rule, expression, end)                              \
    RESULT_##rule *out = operands[0];                                               \
    const FIRST_##signature *as = operands[1];                                      \
    const T *bs = INPUT(2, signature), *cs = INPUT(3, signature);                   \
    const T *ds = INPUT(4, signature), *es = INPUT(5, signature);                   \
    MT_INDEPENDENT_LOOP                                                             \
    for (int64_t i = 0; i < (end); i++) {                                           \
        const FIRST_##signature a = READ(as[i]);                                    \
        const T b = READ(bs[i]), c = READ(cs[i]), d = READ(ds[i]), e = READ(es[i]); \
        (void)a, (void)b, (void)c, (void)d, (void)e;                                \
        out[i] = expression;                                                        \
    }

#define KERNEL_HEAD(kernel) \
    static void kernel(void *const *operands, int64_t count, const void *parameters)

#define SLOW_KERNEL(row, signature, rule, expression)    \
    KERNEL_HEAD(KERNEL(row))                             \
    {                                                    \
        (void)parameters;                                \
        ELEMENT_LOOP(signature, rule, expression, count) \
    }

#define SMALLER(a, b) ((a) < (b) ? (a) : (b))

/* A count that is a multiple of the vector's lanes spares the compiler a second loop. */
#define EACH_KERNEL(row, signature, rule, expression)                                      \
    KERNEL_HEAD(KERNEL(row))                                                               \
    {                                                                                      \
        (void)parameters;                                                                  \
        const layout sizes = {MT_INPUTS_##signature, sizeof(RESULT_##rule),                \
                              sizeof(FIRST_##signature), sizeof(T)};                       \
        const int lanes =                                                                  \
            MT_VECTOR_BYTES /                                                              \
            SMALLER(sizeof(R), SMALLER(sizeof(RESULT_##rule), sizeof(FIRST_##signature))); \
        const int64_t whole = count & -lanes;                                              \
        ELEMENT_LOOP(signature, rule, expression, whole)                                   \
        if (whole < count)                                                                 \
            finish(KERNEL(row), operands, whole, count, sizes, lanes);                     \
    }

#ifdef MT_USE_AVX2
#define RELATION_KERNEL(row, signature, rule, expression)                                   \
    EACH_KERNEL(row##_each, signature, rule, expression)                                    \
    KERNEL_HEAD(KERNEL(row))                                                                \
    {                                                                                       \
        typedef T vector MT_VECTOR;                                                         \
        uint8_t *out = operands[0];                                                         \
        T *as = operands[1], *bs = operands[2];                                             \
        for (; sizeof(T) == 8 && count >= 32; count -= 32, out += 32, as += 32, bs += 32) { \
            mt_vi64 masks[8];                                                               \
            for (int k = 0; k < 8; k++) {                                                   \
                const vector a = (vector)mt_i64_load(as + 4 * k),                           \
                             b = (vector)mt_i64_load(bs + 4 * k);                           \
                masks[k] = (mt_vi64)(expression);                                           \
            }                                                                               \
            mt_store_low_bytes(out, masks, 1);                                              \
        }                                                                                   \
        KERNEL(row##_each)((void *[]){out, as, bs}, count, parameters);                     \
    }
#else
#define RELATION_KERNEL EACH_KERNEL
#endif

#if defined(__GNUC__) && !defined(__clang__)
#define UNROLLED _Pragma("GCC unroll 4")
#else
#define UNROLLED
#endif

#define WIDE_KERNEL(row, signature, rule, expression) \
    VECTOR_KERNEL(row, signature, expression, , false)

/* On AVX2 a brisk loop gets a second form, which fetches ahead lest it wait on its stores. A short
 * run is a block of something longer, and what follows its output may be of no use. */
#ifdef MT_USE_AVX2
#define FETCHES_AHEAD (count >= 2 * MT_PREFETCH_LEAD / (int)sizeof(T))
#else
#define FETCHES_AHEAD false
#endif

#define BRISK_KERNEL(row, signature, rule, expression) \
    VECTOR_KERNEL(row, signature, expression, UNROLLED, FETCHES_AHEAD)

#define VECTOR_KERNEL(row, signature, expression, hint, fetches)                                \
    KERNEL_HEAD(KERNEL(row))                                                                    \
    {                                                                                           \
        (void)parameters;                                                                       \
        const layout sizes = {MT_INPUTS_##signature, sizeof(T), sizeof(T), sizeof(T)};          \
        const int64_t whole = count & -MT_LANES;                                                \
        T *out = operands[0];                                                                   \
        const T *as = operands[1], *bs = INPUT(2, signature), *cs = INPUT(3, signature);        \
        hint for (int64_t i = 0; i < whole; i += MT_LANES)                                      \
        {                                                                                       \
            const MT_VF a = MT_F(load)(as + i), b = MT_F(load)(bs + i), c = MT_F(load)(cs + i); \
            (void)b, (void)c;                                                                   \
            if (fetches)                                                                        \
                mt_prefetch_span(out + i, MT_PREFETCH_LEAD, 1);                                 \
            MT_F(store)(out + i, expression);                                                   \
        }                                                                                       \
        if (whole < count)                                                                      \
            finish(KERNEL(row), operands, whole, count, sizes, MT_LANES);                       \
    }

#define SLEEF_KERNEL(row, signature, rule, ...)               \
    static TYPED(routine) TYPED(row##_routine) = __VA_ARGS__; \
    WIDE_KERNEL(row, signature, rule, TYPED(call_##signature)(&TYPED(row##_routine), a, b))

#define MIRROR_KERNEL(row, signature, rule, kernel)                       \
    KERNEL_HEAD(KERNEL(row))                                              \
    {                                                                     \
        void *const mirrored[] = {operands[0], operands[2], operands[1]}; \
        kernel(mirrored, count, parameters);                              \
    }

#define PARTWISE_KERNEL(row, signature, rule, kernel) \
    KERNEL_HEAD(KERNEL(row))                          \
    {                                                 \
        kernel(operands, 2 * count, parameters);      \
    }

#endif
