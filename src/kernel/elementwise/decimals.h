/* Rounding to a number of decimals, with halves to the even neighbour. `scale` is ten to the
 * magnitude of that number, and `tens` its magnitude if it is negative, and else 0. */
#ifndef MT_KERNEL_ELEMENTWISE_DECIMALS_H
#define MT_KERNEL_ELEMENTWISE_DECIMALS_H

#include "base/compiler.h"

#include <math.h>
#include <stdint.h>

/* By NumPy's steps, except that a number too large to scale has no such digits, and stays. */
#define DEFINE_DECIMALS(name, real, rint, fabs)                                      \
    MT_INLINE real name(real a, real scale, real tens)                               \
    {                                                                                \
        real whole = rint(tens > 0 ? a / scale : a * scale);                         \
        real result = whole == 0 ? whole : tens > 0 ? whole * scale : whole / scale; \
        return fabs(whole) < INFINITY ? result : a;                                  \
    }

DEFINE_DECIMALS(to_decimals_f32, float, rintf, fabsf)
DEFINE_DECIMALS(to_decimals_f64, double, rint, fabs)

/* Exact, and wraps. Every uint64 is below half of 10^20. */
static uint64_t natural_to_tens(uint64_t a, uint64_t tens)
{
    if (tens >= 20)
        return 0;
    uint64_t unit = 1;
    for (; tens > 0; tens--)
        unit *= 10;
    uint64_t units = a / unit, rest = a % unit;
    return (units + (rest > unit - rest || (rest == unit - rest && units % 2 == 1))) * unit;
}

MT_INLINE uint64_t integer_to_tens(int64_t a, uint64_t tens)
{
    return a < 0 ? 0 - natural_to_tens(0 - (uint64_t)a, tens) : natural_to_tens((uint64_t)a, tens);
}

#endif
