/* The kernels of the float of MT_BITS bits. */

#define T MT_REAL
#define R T
#define TYPED(name) MT_JOIN(name, _f, MT_BITS)
#define COLUMN(boolean, natural, integer, real, pair) real

#include "kernel/elementwise/library.h"

MT_INLINE MT_VF TYPED(lesser)(MT_VF a, MT_VF b)
{
    return MT_SELECT(a != a, a, MT_F(min)(a, b));
}

MT_INLINE MT_VF TYPED(greater_of)(MT_VF a, MT_VF b)
{
    return MT_SELECT(a != a, a, MT_F(max)(a, b));
}

MT_INLINE int TYPED(is_finite)(T a)
{
    return MT_LIBM(fabs)(a) < INFINITY;
}

MT_INLINE int TYPED(is_infinite)(T a)
{
    return MT_LIBM(fabs)(a) == INFINITY;
}

MT_INLINE T TYPED(replace)(T a, T nan, T above, T below)
{
    return a != a ? nan : a == INFINITY ? above : a == -INFINITY ? below : a;
}

MT_INLINE bool TYPED(is_close)(T a, T b, T relative, T absolute, T nans_match)
{
    bool is_near = MT_LIBM(fabs)(a - b) <= absolute + relative * MT_LIBM(fabs)(b);
    return (is_near & TYPED(is_finite)(b)) | (a == b) | ((a != a) & (b != b) & (nans_match != 0));
}

/* Has the sign of b, as Lua's % does. */
static T TYPED(lone_modulo)(T a, T b)
{
    T rest = MT_LIBM(fmod)(a, b);
    if (rest == 0)
        return MT_LIBM(copysign)(0, b);
    return (rest < 0) != (b < 0) ? rest + b : rest;
}

/* The floor of the exact quotient: a / b itself may round up to a whole number. */
static T TYPED(lone_quotient)(T a, T b)
{
    if (b == 0)
        return a / b;
    T rest = MT_LIBM(fmod)(a, b);
    T nearly_whole = (a - rest) / b - (T)(rest != 0 && (rest < 0) != (b < 0));
    if (nearly_whole == 0)
        return MT_LIBM(copysign)(0, a / b);
    T below = MT_LIBM(floor)(nearly_whole);
    return nearly_whole - below > (T)0.5 ? below + 1 : below;
}

MT_INLINE T TYPED(log_of_sum)(T a, T b)
{
    if (a == b) /* infinities too, whose difference is NaN */
        return a + (T)MT_LN2;
    return (a > b ? a : b) + MT_LIBM(log1p)(MT_LIBM(exp)(-MT_LIBM(fabs)(a - b)));
}

MT_INLINE unsigned TYPED(lanes_of)(MT_VI mask)
{
    return MT_BY_WIDTH(mt_mask32_bits(mask), mt_mask64_bits(mask));
}

/* With a fused multiply-add, the sign of a - q b is exact, and shows whether q was rounded up.
 * Returns the lanes that this cannot settle. */
MT_INLINE unsigned TYPED(divide_down)(MT_VF a, MT_VF b, MT_VF *quotient, MT_VF *rest)
{
    MT_VF guess = MT_F(floor)(a / b), excess = MT_FMA(-guess, b, a);
    MT_VI is_high = MT_MASK(excess * MT_F(copysign)(MT_K(1), b) < MT_K(0));
    *quotient = MT_F(select)(is_high, guess - MT_K(1), guess);
    *rest = MT_F(copysign)(MT_FMA(-*quotient, b, a), b);
    MT_VI is_safe =
        MT_MASK(MT_F(abs)(guess) < MT_K(MT_ALL_WHOLE / 8)) & MT_MASK(MT_F(abs)(b) < MT_K(INFINITY));
    return MT_HAS_FMA ? TYPED(lanes_of)(~is_safe) : MT_ALL_LANES;
}

MT_INLINE MT_VF TYPED(quotient)(MT_VF a, MT_VF b)
{
    MT_VF quotient, rest;
    unsigned lanes = TYPED(divide_down)(a, b, &quotient, &rest);
    return lanes ? TYPED(patch_pairs)(quotient, lanes, TYPED(lone_quotient), a, b) : quotient;
}

MT_INLINE MT_VF TYPED(modulo)(MT_VF a, MT_VF b)
{
    MT_VF quotient, rest;
    unsigned lanes = TYPED(divide_down)(a, b, &quotient, &rest);
    return lanes ? TYPED(patch_pairs)(rest, lanes, TYPED(lone_modulo), a, b) : rest;
}

/* Has the sign of a, as C's fmod does. */
MT_INLINE MT_VF TYPED(truncated_rest)(MT_VF a, MT_VF b)
{
    MT_VF quotient, rest;
    unsigned lanes = TYPED(divide_down)(MT_F(abs)(a), MT_F(abs)(b), &quotient, &rest);
    rest = MT_F(copysign)(rest, a);
    return lanes ? TYPED(patch_pairs)(rest, lanes, MT_LIBM(fmod), a, b) : rest;
}

/* Where the squares overflow or underflow, the C library takes over. */
MT_INLINE MT_VF TYPED(hypotenuse)(MT_VF a, MT_VF b)
{
    MT_VF squares = MT_FMA(a, a, b * b), result = MT_F(sqrt)(squares);
    MT_VI is_safe = MT_MASK(squares > MT_K(MT_BY_WIDTH(0x1p-100, 0x1p-960))) &
                    MT_MASK(squares < MT_K(INFINITY));
    MT_VI is_zero = MT_MASK(a == MT_K(0)) & MT_MASK(b == MT_K(0));
    unsigned lanes = TYPED(lanes_of)(~(is_safe | is_zero));
    return MT_UNLIKELY(lanes) ? TYPED(patch_pairs)(result, lanes, MT_LIBM(hypot), a, b) : result;
}

#if MT_BITS == 32
#include "kernel/elementwise/power.h"
#endif

MT_INLINE MT_VF TYPED(any_power)(MT_VF a, MT_VF b)
{
    static TYPED(routine) general = ROUTINE(pow, pow, 1e37);
#if MT_BITS == 32
    MT_VI is_done;
    MT_VF result = normal_power(a, b, &is_done);
    if (MT_LIKELY(TYPED(lanes_of)(is_done) == MT_ALL_LANES))
        return result;
    return MT_F(select)(is_done, result, TYPED(call_BINARY)(&general, a, b));
#else
    return TYPED(call_BINARY)(&general, a, b);
#endif
}

/* Squares and square roots are common, and have quick, correctly rounded forms. */
MT_INLINE MT_VF TYPED(power)(MT_VF a, MT_VF b)
{
    MT_VI is_square = MT_MASK(b == MT_K(2)),
          is_root = MT_MASK(b == MT_K(0.5)) & MT_MASK(a >= MT_K(0));
    MT_VF result = a * a;
    if (TYPED(lanes_of)(is_square) == MT_ALL_LANES)
        return result;
    if (TYPED(lanes_of)(is_square | is_root) != MT_ALL_LANES)
        result = MT_F(select)(is_square, result, TYPED(any_power)(a, b));
    return TYPED(lanes_of)(is_root) ? MT_F(select)(is_root, MT_F(sqrt)(MT_F(abs)(a)), result)
                                    : result;
}

/* scale / (1 + exp -x), from the side on which nothing overflows. */
MT_INLINE MT_VF TYPED(logistic)(MT_VF scale, MT_VF x)
{
    MT_VF small = MT_F(decay)(-MT_F(abs)(x));
    return scale * MT_SELECT(x < MT_K(0), small, MT_K(1)) / (small + MT_K(1));
}

MT_INLINE MT_VF TYPED(hardswish)(MT_VF x)
{
    return x * (MT_F(min)(MT_K(6), MT_F(max)(MT_K(0), x + MT_K(3))) / MT_K(6));
}

/* log(1 + exp z) is max(z, 0) + log(1 + exp -|z|). The quotient restores what that sum rounds off.
 */
MT_INLINE MT_VF TYPED(softplus)(MT_VF x, MT_VF beta, MT_VF threshold)
{
    MT_VF z = x * beta, small = MT_F(decay)(-MT_F(abs)(z)), sum = small + MT_K(1);
    MT_VF excess = MT_F(log)(sum) + (small - (sum - MT_K(1))) / sum;
    return MT_SELECT(z > threshold, x, (MT_F(max)(MT_K(0), z) + excess) / beta);
}

MT_INLINE MT_VF TYPED(gelu)(MT_VF x)
{
    const double one_over_root_two = 0.70710678118654752440;
    return x * MT_K(0.5) * (MT_F(erf)(x * MT_K(one_over_root_two)) + MT_K(1));
}

/* (1 + tanh u) / 2 is the logistic function of 2u. */
MT_INLINE MT_VF TYPED(gelu_tanh)(MT_VF x)
{
    const double root_eight_over_pi = 1.59576912160573071176;
    MT_VF factor = MT_FMA(x * x, MT_K(0.044715 * root_eight_over_pi), MT_K(root_eight_over_pi));
    return TYPED(logistic)(x, x * factor);
}

#include "kernel/elementwise/column.h"
