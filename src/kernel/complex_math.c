/* The inverse functions and tanh use the formulas of W. Kahan, "Branch Cuts for Complex Elementary
 * Functions" (1987). */
#include "base/unfused.h"

#include "kernel/complex_math.h"

#include "kernel/circular.h"

#include <math.h>

#define PAIR(re, im) ((mt_complex128){re, im})
#define LN2 0.69314718055994530942
#define LN10 2.30258509299404568402
#define HALF_PI 1.57079632679489661923

/* A square of anything between these is a normal number. */
#define TINY 0x1p-500
#define VAST 0x1p500

/* exp overflows a little above this. */
#define LARGEST_EXPONENT 709

static double larger_part(mt_complex128 z)
{
    return fmax(fabs(z.re), fabs(z.im));
}

static mt_complex128 scaled(mt_complex128 z, double factor)
{
    return PAIR(z.re * factor, z.im * factor);
}

static mt_complex128 product(mt_complex128 a, mt_complex128 b)
{
    return PAIR(a.re * b.re - a.im * b.im, a.re * b.im + a.im * b.re);
}

static mt_complex128 times_i(mt_complex128 z)
{
    return PAIR(-z.im, z.re);
}

static mt_complex128 over_i(mt_complex128 z)
{
    return PAIR(z.im, -z.re);
}

/* A power of 4 that brings z into the range where hypot neither overflows nor loses digits. */
static double safe_scale(mt_complex128 z)
{
    double size = larger_part(z);
    return size > VAST ? 0x1p-4 : size < TINY ? 0x1p108 : 1;
}

mt_complex128 mt_complex_sign(mt_complex128 z)
{
    if (!isinf(z.re) != !isinf(z.im))
        return isinf(z.re) ? PAIR(copysign(1, z.re), 0) : PAIR(0, copysign(1, z.im));
    z = scaled(z, safe_scale(z));
    double size = hypot(z.re, z.im);
    return size == 0 ? PAIR(0, 0) : PAIR(z.re / size, z.im / size);
}

mt_complex128 mt_complex_sqrt(mt_complex128 z)
{
    if (isinf(z.im))
        return PAIR(INFINITY, z.im);
    if (z.re == 0 && z.im == 0)
        return PAIR(0, z.im);
    double scale = safe_scale(z), re = z.re * scale;
    double large = sqrt((fabs(re) + hypot(re, z.im * scale)) / 2) / sqrt(scale);
    double small = fabs(z.im) / (2 * large);
    return z.re >= 0 ? PAIR(large, copysign(small, z.im)) : PAIR(small, copysign(large, z.im));
}

/* factor * exp(x) / divisor, for an x so large that exp(x) alone may overflow. */
static double times_exp(double factor, double x, double divisor)
{
    double root = exp(x / 4);
    return factor * root * root * root * (root / divisor);
}

mt_complex128 mt_complex_exp(mt_complex128 z)
{
    if (z.im == 0)
        return PAIR(exp(z.re), z.im);
    if (isinf(z.re) && !isfinite(z.im))
        return z.re > 0 ? PAIR(INFINITY, NAN) : PAIR(0, copysign(0, z.im));
    if (z.re > LARGEST_EXPONENT)
        return PAIR(times_exp(mt_cos(z.im), z.re, 1), times_exp(mt_sin(z.im), z.re, 1));
    return scaled(PAIR(mt_cos(z.im), mt_sin(z.im)), exp(z.re));
}

mt_complex128 mt_complex_exp2(mt_complex128 z)
{
    return z.im == 0 ? PAIR(exp2(z.re), z.im) : mt_complex_exp(scaled(z, LN2));
}

mt_complex128 mt_complex_expm1(mt_complex128 z)
{
    mt_complex128 power = mt_complex_exp(z);
    if (!(fabs(z.re) < 1))
        return PAIR(power.re - 1, power.im);
    double sine = mt_sin(z.im / 2);
    return PAIR(expm1(z.re) * mt_cos(z.im) - 2 * sine * sine, power.im);
}

static double log_magnitude(mt_complex128 z)
{
    double large = larger_part(z);
    if (large > 0.5 && large < 2 && !isnan(z.re + z.im)) {
        double small = fmin(fabs(z.re), fabs(z.im));
        return log1p((large - 1) * (large + 1) + small * small) / 2;
    }
    double scale = safe_scale(z), result = log(hypot(z.re * scale, z.im * scale));
    return scale == 1 ? result : result - log(scale);
}

mt_complex128 mt_complex_log(mt_complex128 z)
{
    return PAIR(log_magnitude(z), atan2(z.im, z.re));
}

mt_complex128 mt_complex_log2(mt_complex128 z)
{
    mt_complex128 natural = mt_complex_log(z);
    return PAIR(natural.re / LN2, natural.im / LN2);
}

mt_complex128 mt_complex_log10(mt_complex128 z)
{
    mt_complex128 natural = mt_complex_log(z);
    return PAIR(natural.re / LN10, natural.im / LN10);
}

mt_complex128 mt_complex_log1p(mt_complex128 z)
{
    if (!(larger_part(z) < 0.5))
        return mt_complex_log(PAIR(1 + z.re, z.im));
    return PAIR(log1p(z.re * (2 + z.re) + z.im * z.im) / 2, atan2(z.im, 1 + z.re));
}

/* `exponent` is not 0. Starting from 1 would turn an infinite base into NaN. */
static mt_complex128 whole_power(mt_complex128 base, unsigned exponent)
{
    if (exponent == 1)
        return base;
    mt_complex128 even = whole_power(product(base, base), exponent / 2);
    return exponent % 2 ? product(base, even) : even;
}

static mt_complex128 reciprocal(mt_complex128 z)
{
    double size = hypot(z.re, z.im);
    return PAIR(z.re / size / size, -z.im / size / size);
}

mt_complex128 mt_complex_pow(mt_complex128 base, mt_complex128 exponent)
{
    if (exponent.re == 0 && exponent.im == 0)
        return PAIR(1, 0);
    if (base.re == 0 && base.im == 0)
        return exponent.re > 0 ? PAIR(0, 0) : PAIR(NAN, NAN);
    if (exponent.im == 0 && fabs(exponent.re) < 100 && exponent.re == floor(exponent.re)) {
        mt_complex128 power = whole_power(base, (unsigned)fabs(exponent.re));
        return exponent.re < 0 ? reciprocal(power) : power;
    }
    return mt_complex_exp(product(exponent, mt_complex_log(base)));
}

static double times_cosh(double factor, double x)
{
    return fabs(x) > LARGEST_EXPONENT ? times_exp(factor, fabs(x), 2) : factor * cosh(x);
}

static double times_sinh(double factor, double x)
{
    return fabs(x) > LARGEST_EXPONENT ? copysign(1, x) * times_cosh(factor, x) : factor * sinh(x);
}

mt_complex128 mt_complex_sinh(mt_complex128 z)
{
    if (z.im == 0)
        return PAIR(sinh(z.re), z.im);
    if (!isfinite(z.im) && (z.re == 0 || isinf(z.re)))
        return PAIR(z.re, NAN);
    return PAIR(times_sinh(mt_cos(z.im), z.re), times_cosh(mt_sin(z.im), z.re));
}

mt_complex128 mt_complex_cosh(mt_complex128 z)
{
    if (z.im == 0)
        return PAIR(cosh(z.re), copysign(0, z.re) * z.im);
    if (!isfinite(z.im) && (z.re == 0 || isinf(z.re)))
        return z.re == 0 ? PAIR(NAN, 0) : PAIR(INFINITY, NAN);
    return PAIR(times_cosh(mt_cos(z.im), z.re), times_sinh(mt_sin(z.im), z.re));
}

mt_complex128 mt_complex_tanh(mt_complex128 z)
{
    if (z.im == 0)
        return PAIR(tanh(z.re), z.im);
    if (!isfinite(z.im)) {
        if (isinf(z.re))
            return PAIR(copysign(1, z.re), copysign(0, z.im));
        return PAIR(z.re == 0 ? z.re : NAN, NAN);
    }
    if (fabs(z.re) > 22)
        return PAIR(copysign(1, z.re), 4 * mt_sin(z.im) * mt_cos(z.im) * exp(-2 * fabs(z.re)));
    double tangent = mt_tan(z.im), secant_squared = 1 + tangent * tangent, s = sinh(z.re);
    double divisor = 1 + secant_squared * s * s;
    return PAIR(secant_squared * sqrt(1 + s * s) * s / divisor, tangent / divisor);
}

mt_complex128 mt_complex_sin(mt_complex128 z)
{
    return over_i(mt_complex_sinh(times_i(z)));
}

mt_complex128 mt_complex_cos(mt_complex128 z)
{
    return mt_complex_cosh(times_i(z));
}

mt_complex128 mt_complex_tan(mt_complex128 z)
{
    return over_i(mt_complex_tanh(times_i(z)));
}

mt_complex128 mt_complex_asin(mt_complex128 z)
{
    if (larger_part(z) > VAST)
        return PAIR(atan2(z.re, fabs(z.im)), copysign(log_magnitude(z) + LN2, z.im));
    if (z.re == 0)
        return PAIR(z.re, asinh(z.im));
    mt_complex128 minus = mt_complex_sqrt(PAIR(1 - z.re, -z.im));
    mt_complex128 plus = mt_complex_sqrt(PAIR(1 + z.re, z.im));
    return PAIR(atan2(z.re, minus.re * plus.re - minus.im * plus.im),
                asinh(minus.re * plus.im - minus.im * plus.re));
}

mt_complex128 mt_complex_acos(mt_complex128 z)
{
    if (larger_part(z) > VAST)
        return PAIR(atan2(fabs(z.im), z.re), copysign(log_magnitude(z) + LN2, -z.im));
    if (z.re == 0)
        return PAIR(HALF_PI, -asinh(z.im));
    mt_complex128 minus = mt_complex_sqrt(PAIR(1 - z.re, -z.im));
    mt_complex128 plus = mt_complex_sqrt(PAIR(1 + z.re, z.im));
    return PAIR(2 * atan2(minus.re, plus.re), asinh(plus.re * minus.im - plus.im * minus.re));
}

mt_complex128 mt_complex_asinh(mt_complex128 z)
{
    return over_i(mt_complex_asin(times_i(z)));
}

mt_complex128 mt_complex_acosh(mt_complex128 z)
{
    mt_complex128 angle = mt_complex_acos(z);
    return PAIR(fabs(angle.im), copysign(angle.re, z.im));
}

mt_complex128 mt_complex_atanh(mt_complex128 z)
{
    double x = fabs(z.re), y = z.im;
    if (larger_part(z) > VAST) {
        double half_size = hypot(x / 2, y / 2);
        double re = isinf(half_size) ? 0 : x / 4 / half_size / half_size;
        bool is_unknown = isnan(y) || isnan(half_size);
        return PAIR(copysign(re, z.re), is_unknown ? NAN : copysign(HALF_PI, y));
    }
    if (x == 0)
        return PAIR(z.re, atan(y));
    double re = x == 1 && fabs(y) < TINY ? (LN2 - log(fabs(y))) / 2
                                         : log1p(4 * x / ((1 - x) * (1 - x) + y * y)) / 4;
    return PAIR(copysign(re, z.re), atan2(2 * y, (1 - x) * (1 + x) - y * y) / 2);
}

mt_complex128 mt_complex_atan(mt_complex128 z)
{
    return over_i(mt_complex_atanh(times_i(z)));
}
