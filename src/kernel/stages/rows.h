/* Every stage, declared once. Define these four, then include the list:
 *
 *     MOVE(name, form, bits, type, expression)   between items of so many bits and lanes of a type
 *     SINGLE(name, form, type, expression)       for one type of vector
 *     REAL(name, form, expression)               for the floats of MT_BITS bits
 *     INTEGER(name, form, sign, expression)      for the integers of each width, signed (i) or not
 * (u)
 *
 * `a` is a vector of the accumulator, and `b` and `c` are vectors from the stage's ports. The
 * expression replaces `a`, unless it writes. The form says what it uses:
 *
 *     UNARY             a
 *     BINARY, TERNARY   b as well, or b and c; with further bodies, which load a uniform one only
 * once PLAIN             b as well, in one body CONSTANTS         b and c as well, which are
 * uniform READ, WRITE       `at`, an address in the first port
 *
 * A name that begins with `r_` has its operands reversed. Arithmetic gives the bits that
 * kernel/elementwise/rows.h does. */

/* clang-format off */

/* Moves. Widening fills a lane with zeros. */
MOVE(load, READ, 64, vu64, VECTOR_AT(at))
MOVE(widen_8_16, READ, 8, vu16, widen_8_16(at))
MOVE(widen_8_32, READ, 8, vu32, widen_8_32(at))
MOVE(widen_8_64, READ, 8, vu64, widen_8_64(at))
MOVE(widen_16_32, READ, 16, vu32, widen_16_32(at))
MOVE(widen_16_64, READ, 16, vu64, widen_16_64(at))
MOVE(widen_32_64, READ, 32, vu64, widen_32_64(at))
MOVE(store, WRITE, 64, vu64, VECTOR_AT(at) = a)
MOVE(narrow_8_16, WRITE, 8, vu16, narrow_8_16(at, a))
MOVE(narrow_8_32, WRITE, 8, vu32, narrow_8_32(at, a))
MOVE(narrow_8_64, WRITE, 8, vu64, narrow_8_64(at, a))
MOVE(narrow_16_32, WRITE, 16, vu32, narrow_16_32(at, a))
MOVE(narrow_16_64, WRITE, 16, vu64, narrow_16_64(at, a))
MOVE(narrow_32_64, WRITE, 32, vu64, narrow_32_64(at, a))
MOVE(store_bool_8, WRITE, 8, vu8, VECTOR_AT(at) = (vu64)(a & 1))
MOVE(store_bool_16, WRITE, 8, vu16, narrow_8_16(at, a & 1))
MOVE(store_bool_32, WRITE, 8, vu32, narrow_8_32(at, a & 1))
MOVE(store_bool_64, WRITE, 8, vu64, narrow_8_64(at, a & 1))

/* Bits and bools, of any width. */
SINGLE(invert, UNARY, vu64, ~a)
SINGLE(and, BINARY, vu64, a & b)
SINGLE(or, BINARY, vu64, a | b)
SINGLE(xor, BINARY, vu64, a ^ b)
SINGLE(choose, TERNARY, vu64, choose(a, b, c))
SINGLE(keep_if, TERNARY, vu64, choose(b, a, c))
SINGLE(replace_if, TERNARY, vu64, choose(b, c, a))
INTEGER(spread, UNARY, u, -(a & 1))

/* Integers. */
INTEGER(add, PLAIN, u, a + b)
INTEGER(subtract, PLAIN, u, a - b)
INTEGER(r_subtract, PLAIN, u, b - a)
INTEGER(multiply, PLAIN, u, a * b)
INTEGER(equal, PLAIN, u, a == b)
INTEGER(unequal, PLAIN, u, a != b)
INTEGER(less, PLAIN, i, a < b)
INTEGER(greater, PLAIN, i, a > b)
INTEGER(below, PLAIN, u, a < b)
INTEGER(above, PLAIN, u, a > b)
INTEGER(least, PLAIN, i, choose((vu64)(a < b), (vu64)a, (vu64)b))
INTEGER(greatest, PLAIN, i, choose((vu64)(a > b), (vu64)a, (vu64)b))
INTEGER(lowest, PLAIN, u, choose((vu64)(a < b), (vu64)a, (vu64)b))
INTEGER(highest, PLAIN, u, choose((vu64)(a > b), (vu64)a, (vu64)b))

/* Floats. */
REAL(add, BINARY, MT_SUM(a, b))
REAL(r_add, BINARY, MT_SUM(b, a))
REAL(subtract, BINARY, a - b)
REAL(r_subtract, BINARY, b - a)
REAL(multiply, BINARY, MT_PRODUCT(a, b))
REAL(r_multiply, BINARY, MT_PRODUCT(b, a))
REAL(divide, BINARY, a / b)
REAL(r_divide, BINARY, b / a)
REAL(minimum, BINARY, MT_SELECT(a != a, a, MT_F(min)(a, b)))
REAL(r_minimum, BINARY, MT_SELECT(b != b, b, MT_F(min)(b, a)))
REAL(maximum, BINARY, MT_SELECT(a != a, a, MT_F(max)(a, b)))
REAL(r_maximum, BINARY, MT_SELECT(b != b, b, MT_F(max)(b, a)))
REAL(fmin, BINARY, MT_SELECT(b != b, a, MT_F(min)(a, b)))
REAL(r_fmin, BINARY, MT_SELECT(a != a, b, MT_F(min)(b, a)))
REAL(fmax, BINARY, MT_SELECT(b != b, a, MT_F(max)(a, b)))
REAL(r_fmax, BINARY, MT_SELECT(a != a, b, MT_F(max)(b, a)))
REAL(at_most, BINARY, MT_F(min)(b, a))
REAL(at_least, BINARY, MT_F(max)(b, a))
REAL(equal, BINARY, a == b)
REAL(unequal, BINARY, a != b)
REAL(less, BINARY, a < b)
REAL(greater, BINARY, a > b)
REAL(less_equal, BINARY, a <= b)
REAL(greater_equal, BINARY, a >= b)
REAL(negative, UNARY, -a)
REAL(abs, UNARY, MT_F(abs)(a))
REAL(square, UNARY, a * a)
REAL(sqrt, UNARY, MT_F(sqrt)(a))
REAL(rsqrt, UNARY, MT_K(1) / MT_F(sqrt)(a))
REAL(deg2rad, UNARY, a * MT_K(MT_RADIANS_PER_DEGREE))
REAL(rad2deg, UNARY, a * MT_K(MT_DEGREES_PER_RADIAN))
REAL(floor, UNARY, MT_F(floor)(a))
REAL(ceil, UNARY, MT_F(ceil)(a))
REAL(trunc, UNARY, MT_F(trunc)(a))
REAL(round, UNARY, MT_F(rint)(a))
REAL(lerp, TERNARY, MT_F(lerp)(a, b, c))
SINGLE(times_pair, CONSTANTS, mt_vf32, mt_f32_fma(a, b, a * c))

/* Two operations at once, each rounded. */
REAL(sum, TERNARY, MT_SUM(b, c))
REAL(difference, TERNARY, b - c)
REAL(product, TERNARY, MT_PRODUCT(b, c))
REAL(squared, PLAIN, b * b)
REAL(add_add, TERNARY, MT_SUM(MT_SUM(a, b), c))
REAL(add_multiply, TERNARY, MT_PRODUCT(MT_SUM(a, b), c))
REAL(subtract_multiply, TERNARY, MT_PRODUCT(a - b, c))
REAL(subtract_divide, TERNARY, (a - b) / c)
REAL(multiply_add, TERNARY, MT_SUM(MT_PRODUCT(a, b), c))
REAL(multiply_r_add, TERNARY, MT_SUM(c, MT_PRODUCT(a, b)))
REAL(add_product, TERNARY, MT_SUM(a, MT_PRODUCT(b, c)))
REAL(subtract_product, TERNARY, a - MT_PRODUCT(b, c))
REAL(add_square, PLAIN, MT_SUM(a, b * b))
REAL(clamp, CONSTANTS, MT_F(min)(c, MT_F(max)(b, a)))

/* Casts. `to_int32` makes NaN zero, and clamps between `b` and `c`. */
REAL(from_int32, UNARY, MT_F(from_int32)((MT_VI)a))
REAL(to_int32, CONSTANTS,
     MT_F(to_int32)(MT_F(min)(MT_F(max)(MT_SELECT(a == a, a, MT_K(0)), b), c)))
SINGLE(to_float64, UNARY, vu64, to_float64(a))
SINGLE(to_float32, UNARY, mt_vf64, to_float32(a))

/* clang-format on */

#undef MOVE
#undef SINGLE
#undef REAL
#undef INTEGER
