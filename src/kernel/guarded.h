/* Integer arithmetic with one number, in loops that also tell whether every element was within a
 * range. ops/elementwise/overflow.h uses them to refuse results that wrap around. */
#ifndef MT_KERNEL_GUARDED_H
#define MT_KERNEL_GUARDED_H

#include "kernel/dispatch.h"

MT_HIDE_BEGIN

typedef enum mt_guarded_form {
    MT_GUARDED_LOOK, /* writes nothing */
    MT_GUARDED_ADD,
    MT_GUARDED_SUBTRACT_FROM,
    MT_GUARDED_MULTIPLY,
    MT_GUARDED_SQUARE,
    MT_GUARDED_FORM_COUNT
} mt_guarded_form;

/* Each is a value of the elements' dtype, modulo 2^64. `low` is not above `high`. */
typedef struct mt_guarded_numbers {
    uint64_t number, low, high;
} mt_guarded_numbers;

/* `out` is exactly `in`, or apart from it. */
typedef bool (*mt_guarded_loop)(void *out, const void *in, int64_t count,
                                const mt_guarded_numbers *numbers);

/* By the size of an element, since signed and unsigned integers share their loops. */
typedef struct mt_guarded_kernels {
    mt_guarded_loop loops[1 + sizeof(uint64_t)][MT_GUARDED_FORM_COUNT];
} mt_guarded_kernels;

MT_DECLARE_KERNELS(mt_guarded_kernels, mt_guarded);

MT_HIDE_END

#endif
