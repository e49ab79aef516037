/* Natural numbers of a few thousand bits, for exact conversions between decimal and binary. */
#ifndef MT_IO_DECIMAL_BIG_H
#define MT_IO_DECIMAL_BIG_H

#include "base/compiler.h"

MT_HIDE_BEGIN

/* The largest in use is 800 decimal digits, or a float's significand times 5^1143: 2,710 bits. */
#define MT_BIG_LIMBS 96

typedef struct mt_big {
    int count; /* the highest limb is not 0 */
    uint32_t limbs[MT_BIG_LIMBS];
} mt_big;

void mt_big_set(mt_big *big, uint64_t value);
void mt_big_multiply_add(mt_big *big, uint32_t factor, uint32_t addend);

/* Multiplies by `base` to the power `exponent`. */
void mt_big_scale(mt_big *big, uint32_t base, int exponent);

/* Rounds down. */
void mt_big_divide(mt_big *big, uint32_t divisor);

int mt_big_compare(const mt_big *a, const mt_big *b);

/* The 64 bits that follow the `skipped` highest, with zeros past the lowest. */
uint64_t mt_big_leading(const mt_big *big, int skipped);

MT_HIDE_END

#endif
