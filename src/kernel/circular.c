/* Payne and Hanek's reduction: the argument is multiplied by 2/pi in whole numbers. Only a window
 * of that constant's digits matters, since the earlier ones add whole turns and the later ones
 * nothing that a double could hold. */
#include "kernel/circular.h"

#ifdef MT_REDUCES_ANGLES

/* A long number has digits in base 2^32. The first is the units, and the rest are a fraction. */
#define DIGITS 8

static const uint32_t TWO_OVER_PI[] = {
    0,          0xa2f9836e, 0x4e441529, 0xfc2757d1, 0xf534ddc0, 0xdb629599, 0x3c439041, 0xfe5163ab,
    0xdebbc561, 0xb7246e3a, 0x424dd2e0, 0x06492eea, 0x09d1921c, 0xfe1deb1c, 0xb129a73e, 0xe88235f5,
    0x2ebb4484, 0xe99c7026, 0xb45f7e41, 0x3991d639, 0x835339f4, 0x9c845f8b, 0xbdf9283b, 0x1ff897ff,
    0xde05980f, 0xef2f118b, 0x5a0a6d1f, 0x6d367ecf, 0x27cb09b7, 0x4f463f66, 0x9e5fea2d, 0x7527bac7,
    0xebe5f17b, 0x3d0739f7, 0x8a5292ea, 0x6bfb5fb1, 0x1f8d5d08, 0x56033046, 0xfc7b6bab, 0xf0cfbc20};
static const uint32_t HALF_PI[] = {1, 0x921fb544, 0x42d18469, 0x898cc517, 0x01b839a2};

/* Multiplies `number` by `factor`, and by the base to the power `shift`, modulo the base. */
static void multiply(uint32_t number[DIGITS], const uint32_t *factor, int length, int shift)
{
    uint64_t sums[DIGITS + 1] = {0}; /* the first takes what carries out of the units */
    for (int i = 0; i < DIGITS; i++)
        for (int place = 0; place < DIGITS; place++) {
            int j = place + shift - i;
            uint64_t product = j >= 0 && j < length ? (uint64_t)number[i] * factor[j] : 0;
            sums[place + 1] += product & UINT32_MAX;
            sums[place] += product >> 32;
        }
    for (int place = DIGITS - 1; place >= 0; place--) {
        number[place] = (uint32_t)sums[place + 1];
        sums[place] += sums[place + 1] >> 32;
    }
}

/* quarters * pi/2 + high + low, where `high` is within pi/4 of 0 and `low` is its rounding error.
 */
typedef struct angle {
    unsigned quarters;
    double high, low;
} angle;

/* `x` is finite and at least 1/2. */
static angle reduce(double x)
{
    uint32_t number[DIGITS];
    int exponent = 0;
    (void)frexp(x, &exponent);
    int shift = exponent / 32;
    x = ldexp(x, -32 * shift);
    for (int place = 0; place < DIGITS; place++) {
        number[place] = (uint32_t)x;
        x = (x - number[place]) * 0x1p32;
    }
    multiply(number, TWO_OVER_PI, MT_COUNT_OF(TWO_OVER_PI), shift);

    bool rounds_up = number[1] >> 31;
    angle result = {number[0] + rounds_up, 0, 0};
    number[0] = 0;
    for (int place = 1; rounds_up && place < DIGITS; place++)
        number[place] = ~number[place];
    multiply(number, HALF_PI, MT_COUNT_OF(HALF_PI), 0);
    for (int place = 1; place < DIGITS; place++) {
        double term = ldexp(rounds_up ? -(double)number[place] : number[place], -32 * place);
        double sum = result.high + term;
        result.low += result.high - sum + term;
        result.high = sum;
    }
    return result;
}

static bool needs_reducing(double x)
{
    return fabs(x) > 0.78 && isfinite(x);
}

static double sine_of(angle a, unsigned more_quarters)
{
    unsigned quarters = a.quarters + more_quarters;
    double sine = sin(a.high), cosine = cos(a.high);
    double value = quarters & 1 ? cosine - a.low * sine : sine + a.low * cosine;
    return quarters & 2 ? -value : value;
}

double mt_sin(double x)
{
    return needs_reducing(x) ? sine_of(reduce(fabs(x)), x < 0 ? 2 : 0) : sin(x);
}

double mt_cos(double x)
{
    return needs_reducing(x) ? sine_of(reduce(fabs(x)), 1) : cos(x);
}

double mt_tan(double x)
{
    if (!needs_reducing(x))
        return tan(x);
    angle a = reduce(fabs(x));
    double tangent = tan(a.high), rest = a.low * (1 + tangent * tangent);
    double value = a.quarters & 1 ? rest / tangent / tangent - 1 / tangent : tangent + rest;
    return x < 0 ? -value : value;
}

float mt_sinf(float x)
{
    return (float)mt_sin(x);
}

float mt_cosf(float x)
{
    return (float)mt_cos(x);
}

float mt_tanf(float x)
{
    return (float)mt_tan(x);
}

#endif
