/* The kernels of one integer dtype, given WIDTH in bits and IS_SIGNED. */

#define U MT_JOIN(uint, WIDTH, _t)
#if IS_SIGNED
#define T MT_JOIN(int, WIDTH, _t)
#define TYPED(name) MT_JOIN(name, _i, WIDTH)
#define COLUMN(boolean, natural, integer, real, pair) integer
#else
#define T U
#define TYPED(name) MT_JOIN(name, _u, WIDTH)
#define COLUMN(boolean, natural, integer, real, pair) natural
#endif
#define R T

/* Processors divide vectors of floats but not of integers. A float with more digits than the
 * dividend cannot round a quotient up to the next whole number. */
MT_INLINE T TYPED(truncated_quotient)(T a, T b)
{
#if WIDTH == 64
    return a / b;
#elif WIDTH == 32
    return (T)((double)a / b);
#else
    return (T)((float)a / b);
#endif
}

/* Rounds down. Division by zero gives 0. */
MT_INLINE T TYPED(quotient)(T a, T b)
{
#if IS_SIGNED
    /* The lowest value over -1 overflows, so both are negated first, and wrap. */
    T dividend = b == -1 ? (T)(0 - (U)a) : a, divisor = b == -1 || b == 0 ? 1 : b;
    T quotient = TYPED(truncated_quotient)(dividend, divisor);
    T rest = dividend - quotient * divisor;
    return b == 0 ? 0 : quotient - ((rest != 0) & ((rest ^ divisor) < 0));
#else
    T quotient = TYPED(truncated_quotient)(a, b + (b == 0));
    return b == 0 ? 0 : quotient;
#endif
}

MT_INLINE T TYPED(modulo)(T a, T b)
{
    U rest = (U)a - 1u * (U)TYPED(quotient)(a, b) * (U)b;
    return b == 0 ? 0 : (T)rest;
}

MT_INLINE T TYPED(power)(T a, T b)
{
#if IS_SIGNED
    if (b < 0 && a != 1 && a != -1)
        return 0;
#endif
    U result = 1, base = (U)a;
    for (U exponent = (U)b; exponent != 0; exponent >>= 1, base = 1u * base * base)
        result = 1u * result * (1 + ((base - 1u) & (0 - (exponent & 1u)))); /* base, or 1 */
    return (T)result;
}

#if IS_SIGNED
/* Has the sign of a. Dividing by 1 in place of 0 or -1 gives the 0 that both call for. */
MT_INLINE T TYPED(truncated_rest)(T a, T b)
{
    T divisor = b == -1 || b == 0 ? 1 : b;
    return a - TYPED(truncated_quotient)(a, divisor) * divisor;
}

/* Shifts the complement of a negative number, since C leaves its own shift to the compiler. */
MT_INLINE T TYPED(shifted_right)(T a, T b)
{
    U sign = a < 0 ? (U)-1 : 0, bits = (U)a ^ sign;
    return (T)(((U)b < WIDTH ? bits >> (U)b : 0) ^ sign);
}
#endif

MT_INLINE T TYPED(clamp)(T a, T low, T high)
{
    T raised = a > low ? a : low;
    return raised < high ? raised : high;
}

#include "kernel/elementwise/column.h"

#undef U
#undef IS_SIGNED
