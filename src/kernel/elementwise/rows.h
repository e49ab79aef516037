/* Every elementwise operation, declared once. Kernels, Lua functions and fusion all follow from
 * this list. Define ROW, and any of the others that you need, then include it.
 *
 *     ROW(name, signature, rule, cost,  bool, unsigned, signed, float, complex)
 *     LAYER(...)                        a ROW that is a function of tn.nn, and not a method
 *     INNER(function, ...)              a ROW that Lua reaches through that function's options
 *     SHORT(name, shorter)              a second name in Lua, for a binary operation
 *     OPERATOR(name, event)             a metamethod
 *
 * The signature names the arguments (binding/functions/elementwise.c), and the rule gives the
 * dtypes (ops/elementwise/elementwise.h). The cost of an element is counted in additions. The last
 * five columns say how each kind of dtype computes it from the inputs a, b, c, d and e, of type T:
 *
 *     NO                 it does not
 *     EACH(expression)   of single elements, for the compiler to vectorise
 *     RELATION(a < b)    the same, for a comparison that reads alike for vectors
 *     SLOW(expression)   of single elements, one at a time
 *     WIDE(expression)   of vectors
 *     BRISK(expression)  the same, in an unrolled loop: for the commonest and cheapest
 *     SLEEF(name, ...)   by SLEEF or the C library: see library.h
 *     DOUBLE(name)       by mt_complex_name, in double precision
 *     LIKE(name)         as another row does
 *     MIRROR(name)       as another row does with a and b exchanged
 *     PARTWISE(name)     as the floats do, on each part of a complex number
 *     TWIN               as the unsigned dtype of the same size does
 *     OWN(kernel)        by a kernel written out in full
 *
 * TYPED(name) is a helper in integer.h, real.h or complex.h. */
#ifndef LAYER
#define LAYER ROW
#endif
#ifndef INNER
#define INNER(function, ...) ROW(__VA_ARGS__)
#endif
#ifndef SHORT
#define SHORT(name, shorter)
#endif
#ifndef OPERATOR
#define OPERATOR(name, event)
#endif

/* clang-format off */

/* Arithmetic. The factor 1u keeps small unsigned operands from becoming int, which may overflow. */
ROW(add, BINARY, SAME, 1,
    EACH(a | b), EACH(a + b), TWIN, BRISK(MT_SUM(a, b)),
    EACH(PAIR(a.re + b.re, a.im + b.im)))
OPERATOR(add, __add)
ROW(subtract, BINARY, SAME, 1,
    NO, EACH(a - b), TWIN, BRISK(a - b), EACH(PAIR(a.re - b.re, a.im - b.im)))
SHORT(subtract, sub)
OPERATOR(subtract, __sub)
ROW(multiply, BINARY, SAME, 1,
    EACH(a & b), EACH(1u * a * b), TWIN, BRISK(MT_PRODUCT(a, b)),
    EACH(TYPED(product)(a, b)))
SHORT(multiply, mul)
OPERATOR(multiply, __mul)
ROW(divide, BINARY, QUOTIENT, 2,
    NO, NO, NO, EACH(a / b), EACH(TYPED(quotient)(a, b)))
SHORT(divide, div)
OPERATOR(divide, __div)
ROW(floor_divide, BINARY, NUMERIC, 6,
    NO, EACH(TYPED(quotient)(a, b)), EACH(TYPED(quotient)(a, b)), WIDE(TYPED(quotient)(a, b)), NO)
OPERATOR(floor_divide, __idiv)
ROW(remainder, BINARY, NUMERIC, 6,
    NO, EACH(TYPED(modulo)(a, b)), EACH(TYPED(modulo)(a, b)), WIDE(TYPED(modulo)(a, b)), NO)
OPERATOR(remainder, __mod)
ROW(fmod, BINARY, NUMERIC, 6,
    NO, LIKE(remainder), EACH(TYPED(truncated_rest)(a, b)), WIDE(TYPED(truncated_rest)(a, b)), NO)
ROW(pow, BINARY, NUMERIC, 16,
    NO, SLOW(TYPED(power)(a, b)), SLOW(TYPED(power)(a, b)), WIDE(TYPED(power)(a, b)),
    SLOW(TYPED(narrow)(mt_complex_pow(TYPED(widen)(a), TYPED(widen)(b)))))
OPERATOR(pow, __pow)
ROW(negative, UNARY, SAME, 1,
    NO, EACH(0 - a), TWIN, EACH(-a), EACH(PAIR(-a.re, -a.im)))
OPERATOR(negative, __unm)
ROW(positive, UNARY, SAME, 1,
    EACH(a), EACH(a), EACH(a), EACH(a), EACH(a))
ROW(square, UNARY, NUMERIC, 1,
    NO, EACH(1u * a * a), TWIN, BRISK(a * a), EACH(TYPED(product)(a, a)))
ROW(reciprocal, UNARY, NUMERIC, 2,
    NO, EACH(a == 1), EACH(a == 1 || a == -1 ? a : 0), EACH(1 / a),
    EACH(TYPED(quotient)(PAIR(1, 0), a)))
ROW(abs, UNARY, PART, 1,
    LIKE(positive), LIKE(positive), EACH(a < 0 ? 0 - (U)a : (U)a), WIDE(MT_F(abs)(a)),
    OWN(TYPED(magnitudes)))
ROW(sign, UNARY, SAME, 1,
    NO, EACH(a != 0), EACH(a > 0 ? 1 : a < 0 ? -1 : 0),
    EACH(a > 0 ? 1 : a < 0 ? -1 : a == 0 ? 0 : a), DOUBLE(sign))
ROW(lerp, WEIGHTED, QUOTIENT, 2,
    NO, NO, NO, WIDE(MT_F(lerp)(a, b, c)), EACH(TYPED(between)(a, b, c)))

/* Choosing. A NaN on either side wins a minimum or maximum, and loses an fmin or fmax. */
ROW(minimum, BINARY, SAME, 1,
    LIKE(multiply), EACH(a < b ? a : b), EACH(a < b ? a : b), WIDE(TYPED(lesser)(a, b)), NO)
ROW(maximum, BINARY, SAME, 1,
    LIKE(add), EACH(a > b ? a : b), EACH(a > b ? a : b), WIDE(TYPED(greater_of)(a, b)), NO)
ROW(fmin, BINARY, SAME, 1,
    LIKE(multiply), LIKE(minimum), LIKE(minimum), BRISK(MT_SELECT(b != b, a, MT_F(min)(a, b))), NO)
ROW(fmax, BINARY, SAME, 1,
    LIKE(add), LIKE(maximum), LIKE(maximum), BRISK(MT_SELECT(b != b, a, MT_F(max)(a, b))), NO)
ROW(clip, BOUNDED, CLIP, 1,
    EACH((a | b) & c), EACH(TYPED(clamp)(a, b, c)), EACH(TYPED(clamp)(a, b, c)),
    WIDE(TYPED(lesser)(TYPED(greater_of)(a, b), c)), NO)
ROW(where, CONDITIONAL, CHOICE, 1,
    EACH(a ? b : c), EACH(a ? b : c), TWIN, EACH(a ? b : c),
    EACH(PAIR(a ? b.re : c.re, a ? b.im : c.im)))
ROW(nan_to_num, REPLACING, SAME, 2,
    LIKE(positive), LIKE(positive), LIKE(positive), EACH(TYPED(replace)(a, b, c, d)),
    EACH(PAIR(PART(replace)(a.re, b.re, c.re, d.re), PART(replace)(a.im, b.re, c.re, d.re))))

/* Comparisons. The standard's `equal` is left out on purpose: see binding/functions/elementwise.c. */
ROW(eq, BINARY, COMPARE, 1,
    EACH(a == b), RELATION(a == b), TWIN, RELATION(a == b),
    EACH((a.re == b.re) & (a.im == b.im)))
ROW(not_equal, BINARY, COMPARE, 1,
    EACH(a != b), RELATION(a != b), TWIN, RELATION(a != b),
    EACH((a.re != b.re) | (a.im != b.im)))
SHORT(not_equal, ne)
ROW(less, BINARY, COMPARE, 1,
    EACH(a < b), RELATION(a < b), RELATION(a < b), RELATION(a < b), NO)
SHORT(less, lt)
ROW(less_equal, BINARY, COMPARE, 1,
    EACH(a <= b), RELATION(a <= b), RELATION(a <= b), RELATION(a <= b), NO)
SHORT(less_equal, le)
ROW(greater, BINARY, COMPARE, 1,
    MIRROR(less), MIRROR(less), MIRROR(less), MIRROR(less), NO)
SHORT(greater, gt)
ROW(greater_equal, BINARY, COMPARE, 1,
    MIRROR(less_equal), MIRROR(less_equal), MIRROR(less_equal), MIRROR(less_equal), NO)
SHORT(greater_equal, ge)
ROW(isclose, TOLERANT, CLOSE, 3,
    NO, NO, NO, EACH(TYPED(is_close)(a, b, c, d, e)), SLOW(TYPED(is_close)(a, b, c.re, d.re, e.re)))

/* Tests. */
ROW(isnan, UNARY, TEST, 1,
    EACH(0), EACH(0), EACH(0), EACH(a != a), EACH((a.re != a.re) | (a.im != a.im)))
ROW(isinf, UNARY, TEST, 1,
    LIKE(isnan), LIKE(isnan), LIKE(isnan), EACH(TYPED(is_infinite)(a)),
    EACH(PART(is_infinite)(a.re) | PART(is_infinite)(a.im)))
ROW(isfinite, UNARY, TEST, 1,
    EACH(1), EACH(1), TWIN, EACH(TYPED(is_finite)(a)),
    EACH(PART(is_finite)(a.re) & PART(is_finite)(a.im)))
ROW(signbit, UNARY, TEST, 1,
    LIKE(isnan), LIKE(isnan), EACH(a < 0), EACH(MT_LIBM(copysign)(1, a) < 0), NO)

/* Logic and bits. */
ROW(logical_and, BINARY, LOGICAL, 1, LIKE(multiply), NO, NO, NO, NO)
ROW(logical_or, BINARY, LOGICAL, 1, LIKE(add), NO, NO, NO, NO)
ROW(logical_xor, BINARY, LOGICAL, 1, LIKE(not_equal), NO, NO, NO, NO)
ROW(logical_not, UNARY, LOGICAL, 1, EACH(!a), NO, NO, NO, NO)
ROW(bitwise_and, BINARY, SAME, 1, LIKE(multiply), EACH(a & b), TWIN, NO, NO)
OPERATOR(bitwise_and, __band)
ROW(bitwise_or, BINARY, SAME, 1, LIKE(add), EACH(a | b), TWIN, NO, NO)
OPERATOR(bitwise_or, __bor)
ROW(bitwise_xor, BINARY, SAME, 1, LIKE(not_equal), EACH(a ^ b), TWIN, NO, NO)
OPERATOR(bitwise_xor, __bxor)
ROW(bitwise_invert, UNARY, SAME, 1, LIKE(logical_not), EACH(~a), TWIN, NO, NO)
OPERATOR(bitwise_invert, __bnot)
ROW(bitwise_left_shift, BINARY, NUMERIC, 1,
    NO, EACH(b < WIDTH ? 1u * a << b : 0), TWIN, NO, NO)
OPERATOR(bitwise_left_shift, __shl)
ROW(bitwise_right_shift, BINARY, NUMERIC, 1,
    NO, EACH(b < WIDTH ? a >> b : 0), EACH(TYPED(shifted_right)(a, b)), NO, NO)
OPERATOR(bitwise_right_shift, __shr)

/* Rounding, and the parts of a number. */
ROW(floor, UNARY, SAME, 1,
    LIKE(positive), LIKE(positive), LIKE(positive), WIDE(MT_F(floor)(a)), NO)
ROW(ceil, UNARY, SAME, 1,
    LIKE(positive), LIKE(positive), LIKE(positive), WIDE(MT_F(ceil)(a)), NO)
ROW(trunc, UNARY, SAME, 1,
    LIKE(positive), LIKE(positive), LIKE(positive), WIDE(MT_F(trunc)(a)), NO)
ROW(round, ROUNDING, SAME, 1,
    LIKE(positive), LIKE(positive), LIKE(positive), WIDE(MT_F(rint)(a)), PARTWISE(round))
INNER(round, round_decimals, SCALED, SAME, 4,
    LIKE(positive), SLOW((T)natural_to_tens(a, c)), SLOW((T)integer_to_tens(a, (U)c)),
    EACH(TYPED(to_decimals)(a, b, c)),
    SLOW(PAIR(PART(to_decimals)(a.re, b.re, c.re), PART(to_decimals)(a.im, b.re, c.re))))
ROW(real, UNARY, PART, 1,
    LIKE(positive), LIKE(positive), LIKE(positive), LIKE(positive), EACH(a.re))
ROW(imag, UNARY, PART, 1, LIKE(isnan), EACH(0), TWIN, EACH(0), EACH(a.im))
ROW(conj, UNARY, NUMERIC, 1,
    NO, LIKE(positive), LIKE(positive), LIKE(positive), EACH(PAIR(a.re, -a.im)))
ROW(complex, BINARY, JOIN, 1, NO, NO, NO, EACH(PAIR(a, b)), NO)
ROW(copysign, BINARY, INEXACT, 1, NO, NO, NO, WIDE(MT_F(copysign)(a, b)), NO)
ROW(nextafter, BINARY, INEXACT, 8, NO, NO, NO, SLOW(MT_LIBM(nextafter)(a, b)), NO)

/* Elementary functions. */
ROW(sqrt, UNARY, INEXACT, 3, NO, NO, NO, WIDE(MT_F(sqrt)(a)), DOUBLE(sqrt))
ROW(rsqrt, UNARY, INEXACT, 5,
    NO, NO, NO, WIDE(MT_K(1) / MT_F(sqrt)(a)), SLOW(TYPED(inverse_root)(a)))
ROW(cbrt, UNARY, INEXACT, 16, NO, NO, NO, SLEEF(cbrt, INFINITY), NO)
ROW(hypot, BINARY, INEXACT, 4, NO, NO, NO, WIDE(TYPED(hypotenuse)(a, b)), NO)
ROW(exp, UNARY, INEXACT, 4, NO, NO, NO, WIDE(MT_F(exp)(a)), DOUBLE(exp))
ROW(exp2, UNARY, INEXACT, 8, NO, NO, NO, SLEEF(exp2, INFINITY), DOUBLE(exp2))
ROW(expm1, UNARY, INEXACT, 16, NO, NO, NO, SLEEF(expm1, 88), DOUBLE(expm1))
ROW(log, UNARY, INEXACT, 4, NO, NO, NO, WIDE(MT_F(log)(a)), DOUBLE(log))
ROW(log2, UNARY, INEXACT, 16, NO, NO, NO, SLEEF(log2, INFINITY), DOUBLE(log2))
ROW(log10, UNARY, INEXACT, 16, NO, NO, NO, SLEEF(log10, INFINITY), DOUBLE(log10))
ROW(log1p, UNARY, INEXACT, 16, NO, NO, NO, SLEEF(log1p, 1e37), DOUBLE(log1p))
ROW(logaddexp, BINARY, INEXACT, 32, NO, NO, NO, SLOW(TYPED(log_of_sum)(a, b)), NO)
ROW(deg2rad, UNARY, INEXACT, 1, NO, NO, NO, WIDE(a * MT_K(MT_RADIANS_PER_DEGREE)), NO)
ROW(rad2deg, UNARY, INEXACT, 1, NO, NO, NO, WIDE(a * MT_K(MT_DEGREES_PER_RADIAN)), NO)
ROW(sin, UNARY, INEXACT, 6, NO, NO, NO, WIDE(MT_F(sin)(a)), DOUBLE(sin))
ROW(cos, UNARY, INEXACT, 6, NO, NO, NO, WIDE(MT_F(cos)(a)), DOUBLE(cos))
ROW(tan, UNARY, INEXACT, 16, NO, NO, NO, SLEEF_OR(tan, mt_tan, INFINITY), DOUBLE(tan))
ROW(asin, UNARY, INEXACT, 16, NO, NO, NO, SLEEF(asin, INFINITY), DOUBLE(asin))
ROW(acos, UNARY, INEXACT, 16, NO, NO, NO, SLEEF(acos, INFINITY), DOUBLE(acos))
ROW(atan, UNARY, INEXACT, 16, NO, NO, NO, SLEEF(atan, INFINITY), DOUBLE(atan))
ROW(atan2, BINARY, INEXACT, 16, NO, NO, NO, SLEEF(atan2, 1e37), NO)
ROW(sinh, UNARY, INEXACT, 16, NO, NO, NO, SLEEF(sinh, 88), DOUBLE(sinh))
ROW(cosh, UNARY, INEXACT, 16, NO, NO, NO, SLEEF(cosh, 88), DOUBLE(cosh))
ROW(tanh, UNARY, INEXACT, 5, NO, NO, NO, WIDE(MT_F(tanh)(a)), DOUBLE(tanh))
ROW(asinh, UNARY, INEXACT, 32, NO, NO, NO, SLEEF(asinh, 1e18), DOUBLE(asinh))
ROW(acosh, UNARY, INEXACT, 32, NO, NO, NO, SLEEF(acosh, 1e18), DOUBLE(acosh))
ROW(atanh, UNARY, INEXACT, 32, NO, NO, NO, SLEEF(atanh, INFINITY), DOUBLE(atanh))
ROW(erf, UNARY, INEXACT, 8, NO, NO, NO, WIDE(MT_F(erf)(a)), NO)

/* Activations. */
LAYER(relu, UNARY, ACTIVATION, 1,
    NO, LIKE(positive), EACH(a > 0 ? a : 0), WIDE(MT_F(max)(MT_K(0), a)), NO)
LAYER(leaky_relu, SLOPED, ACTIVATION, 1, NO, NO, NO, WIDE(MT_SELECT(a > MT_K(0), a, a * b)), NO)
LAYER(sigmoid, UNARY, ACTIVATION, 4, NO, NO, NO, WIDE(TYPED(logistic)(MT_K(1), a)), NO)
LAYER(silu, UNARY, ACTIVATION, 4, NO, NO, NO, WIDE(TYPED(logistic)(a, a)), NO)
LAYER(hardswish, UNARY, ACTIVATION, 2, NO, NO, NO, WIDE(TYPED(hardswish)(a)), NO)
LAYER(softplus, SOFTENED, ACTIVATION, 10, NO, NO, NO, WIDE(TYPED(softplus)(a, b, c)), NO)
LAYER(gelu, APPROXIMABLE, ACTIVATION, 4, NO, NO, NO, WIDE(TYPED(gelu)(a)), NO)
INNER(nn.gelu, gelu_tanh, UNARY, ACTIVATION, 4, NO, NO, NO, WIDE(TYPED(gelu_tanh)(a)), NO)

/* clang-format on */

#undef ROW
#undef LAYER
#undef INNER
#undef SHORT
#undef OPERATOR
