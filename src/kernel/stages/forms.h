/* Turns the rows of rows.h into labelled bodies within the interpreter. CODE_form writes a row's
 * bodies, and LABELS_form lists them by which operands are uniform. */
#ifndef MT_KERNEL_STAGES_FORMS_H
#define MT_KERNEL_STAGES_FORMS_H

#include "kernel/stages/lanes.h"

#define EACH_VECTOR(macro, ...)                                                             \
    macro(0, __VA_ARGS__) macro(1, __VA_ARGS__) macro(2, __VA_ARGS__) macro(3, __VA_ARGS__) \
        macro(4, __VA_ARGS__) macro(5, __VA_ARGS__) macro(6, __VA_ARGS__) macro(7, __VA_ARGS__)

#define ADDRESS(of, k) ((of)->rows[k] + (done & (size_t)(of)->moves[k]))

/* Each stage finds the first address of the next. Loads that waited for their address would fill
 * the processor's queues. The empty assembly keeps the compiler from finding it later instead. */
#define BODY(label, statements)            \
    label : {                              \
        char *const first = next;          \
        next = ADDRESS(stage + 1, 0);      \
        __asm__ volatile("" : "+r"(next)); \
        (void)first;                       \
        statements                         \
    }                                      \
    goto *labels[(++stage)->code];

/* GCC 12 crashes if it has to take apart a vector that came through a computed goto, as it does for
 * an operation that the processor lacks. The empty assembly makes another vector of it. */
MT_INLINE vu64 afresh(vu64 vector)
{
#if defined(__clang__)
#elif defined(MT_X86)
    __asm__("" : "+v"(vector));
#elif defined(MT_USE_NEON)
    __asm__("" : "+w"(vector));
#else
    __asm__("" : "+m"(vector));
#endif
    return vector;
}

/* Where an operand comes from. A uniform float is read as one item, and so needs no group. */
#define ABSENT(address, type, k) x##k
#define VARYING(address, type, k) VECTOR_AT((address) + offset##k)
#define UNIFORM(address, type, k)                                      \
    load_uniform(address, __builtin_types_compatible_p(type, mt_vf32), \
                 __builtin_types_compatible_p(type, mt_vf64))

#define COMPUTE(k, type, b_from, c_from, expression)                         \
    {                                                                        \
        const type a = (type)afresh(x##k), b = (type)b_from(first, type, k), \
                   c = (type)c_from(second, type, k);                        \
        (void)a, (void)b, (void)c;                                           \
        x##k = (vu64)(expression);                                           \
    }
#define SECOND_ABSENT
#define SECOND_VARYING const char *const second = ADDRESS(stage, 1);
#define SECOND_UNIFORM const char *const second = stage->rows[1];
#define COMPUTING(label, type, b_from, c_from, expression) \
    BODY(label, SECOND_##c_from EACH_VECTOR(COMPUTE, type, b_from, c_from, expression))

#define LABELS_ALIKE(label) &&label, &&label, &&label, &&label,

#define LABELS_UNARY LABELS_ALIKE
#define CODE_UNARY(label, type, expression) COMPUTING(label, type, ABSENT, ABSENT, expression)

#define LABELS_PLAIN LABELS_ALIKE
#define CODE_PLAIN(label, type, expression) COMPUTING(label, type, VARYING, ABSENT, expression)

#define LABELS_BINARY(label) &&label, &&label##_b, &&label, &&label##_b,
#define CODE_BINARY(label, type, expression)            \
    COMPUTING(label, type, VARYING, ABSENT, expression) \
    COMPUTING(label##_b, type, UNIFORM, ABSENT, expression)

#define LABELS_TERNARY(label) &&label, &&label##_b, &&label##_c, &&label##_bc,
#define CODE_TERNARY(label, type, expression)                \
    COMPUTING(label, type, VARYING, VARYING, expression)     \
    COMPUTING(label##_b, type, UNIFORM, VARYING, expression) \
    COMPUTING(label##_c, type, VARYING, UNIFORM, expression) \
    COMPUTING(label##_bc, type, UNIFORM, UNIFORM, expression)

#define LABELS_CONSTANTS LABELS_ALIKE
#define CODE_CONSTANTS(label, type, expression) COMPUTING(label, type, UNIFORM, UNIFORM, expression)

/* `ratio` is the width of a lane over that of an item. */
#define FIND_GROUP(ratio) \
    char *const group =   \
        (ratio) == 1 ? first : stage->rows[0] + (done & (size_t)stage->moves[0]) / (ratio);

#define READ_ONE(k, ratio, expression)                \
    {                                                 \
        const char *at = group + offset##k / (ratio); \
        x##k = (vu64)(expression);                    \
    }
#define LABELS_READ LABELS_ALIKE
#define CODE_READ(label, item, type, expression) \
    BODY(label, FIND_GROUP(RATIO(item, type)) EACH_VECTOR(READ_ONE, RATIO(item, type), expression))

#define WRITE_ONE(k, ratio, type, expression)   \
    {                                           \
        char *at = group + offset##k / (ratio); \
        const type a = (type)afresh(x##k);      \
        expression;                             \
    }
#define LABELS_WRITE LABELS_ALIKE
#define CODE_WRITE(label, item, type, expression) \
    BODY(label, FIND_GROUP(RATIO(item, type))     \
                    EACH_VECTOR(WRITE_ONE, RATIO(item, type), type, expression))

#define RATIO(item, type) (sizeof((type){0}[0]) * 8 / (item))

#endif
