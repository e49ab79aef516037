/* Butterflies, and the pass that applies one throughout, for each MT_BITS. A butterfly is a short
 * transform in place. `turn` is (-sign, sign), which with swapped parts is a quarter turn. */

/* Replaces a and b by their sum and difference. */
MT_INLINE void NAME(butterfly_2)(VECTOR *a, VECTOR *b)
{
    VECTOR sum = ADD(*a, *b);
    *b = SUBTRACT(*a, *b);
    *a = sum;
}

/* The same after a quarter turn of b. */
MT_INLINE void NAME(turned_butterfly_2)(VECTOR *a, VECTOR *b, VECTOR turn)
{
    VECTOR swapped = SWAP_PARTS(*b);
    *b = ADD_PRODUCT(*a, swapped, SWAP_PARTS(turn));
    *a = ADD_PRODUCT(*a, swapped, turn);
}

MT_INLINE void NAME(butterfly_4)(VECTOR *x0, VECTOR *x1, VECTOR *x2, VECTOR *x3, VECTOR turn)
{
    NAME(butterfly_2)(x0, x2);
    NAME(butterfly_2)(x1, x3);
    NAME(butterfly_2)(x0, x1);
    NAME(turned_butterfly_2)(x2, x3, turn);
    VECTOR second = *x2;
    *x2 = *x1;
    *x1 = second;
}

MT_INLINE VECTOR NAME(eighth_turn)(VECTOR x, VECTOR turn)
{
    return BY_PARTS(ADD_PRODUCT(x, SWAP_PARTS(x), turn), BOTH((MT_REAL)0.70710678118654752440));
}

MT_INLINE void NAME(butterfly_8)(VECTOR *x, VECTOR turn)
{
    NAME(butterfly_4)(&x[0], &x[2], &x[4], &x[6], turn);
    NAME(butterfly_4)(&x[1], &x[3], &x[5], &x[7], turn);
    VECTOR even[4] = {x[0], x[2], x[4], x[6]};
    VECTOR odd[4] = {x[1], NAME(eighth_turn)(x[3], turn), x[5], NAME(eighth_turn)(x[7], turn)};
    NAME(butterfly_2)(&even[0], &odd[0]);
    NAME(butterfly_2)(&even[1], &odd[1]);
    NAME(turned_butterfly_2)(&even[2], &odd[2], turn);
    NAME(turned_butterfly_2)(&even[3], &odd[3], turn);
    for (int k = 0; k < 4; k++) {
        x[k] = even[k];
        x[k + 4] = odd[k];
    }
}

/* Outputs k and radix - k share their cosines and, but for the sign, their sines. */
MT_INLINE void NAME(butterfly_odd)(VECTOR *x, int radix, const COMPLEX *circle)
{
    VECTOR sums[MT_FFT_MAX_RADIX / 2], differences[MT_FFT_MAX_RADIX / 2], first = x[0];
    for (int j = 0; j < radix / 2; j++) {
        sums[j] = ADD(x[j + 1], x[radix - 1 - j]);
        differences[j] = SUBTRACT(x[j + 1], x[radix - 1 - j]);
        x[0] = ADD(x[0], sums[j]);
    }
    for (int k = 1; k <= radix / 2; k++) {
        VECTOR cosines = first, sines = BOTH(0);
        for (int j = 0, power = k; j < radix / 2; j++) {
            cosines = ADD_PRODUCT(cosines, sums[j], BOTH(circle[power].re));
            sines = ADD_PRODUCT(sines, differences[j], BOTH(circle[power].im));
            power += power + k < radix ? k : k - radix;
        }
        NAME(turned_butterfly_2)(&cosines, &sines, NAME(repeat)(-1, 1));
        x[k] = cosines;
        x[radix - k] = sines;
    }
}

MT_INLINE void NAME(butterfly)(VECTOR *x, int radix, VECTOR turn, const COMPLEX *circle)
{
    if (radix % 2 == 1)
        NAME(butterfly_odd)(x, radix, circle);
    else if (radix == 8)
        NAME(butterfly_8)(x, turn);
    else if (radix == 4)
        NAME(butterfly_4)(&x[0], &x[1], &x[2], &x[3], turn);
    else
        NAME(butterfly_2)(&x[0], &x[1]);
}

/* `x`, `factors` and `circle` have room for the radix. They are the caller's so that, where that is
 * a constant, they are small enough to become registers. */
MT_INLINE void NAME(run_pass)(char *to, const char *from, int64_t run, mt_fft_pass pass, int radix,
                              VECTOR *x, NAME(factor) * factors, COMPLEX *circle)
{
    const COMPLEX *twiddles = pass.twiddles;
    const VECTOR turn = NAME(repeat)((MT_REAL)-pass.sign, (MT_REAL)pass.sign);
    const int64_t apart = pass.groups * run;
    for (int k = 0; k < radix && radix % 2 == 1; k++)
        circle[k] = ((const COMPLEX *)pass.circle)[k];
    for (int k = 1; k < radix; k++)
        factors[k] = NAME(constant_factor)(1, 0);

    for (int64_t group = 0; group < pass.groups; group++, from += run, to += radix * run) {
        for (int k = 1; k < radix && group > 0; k++, twiddles++)
            factors[k] = NAME(constant_factor)(twiddles->re, twiddles->im);
        for (int64_t at = 0; at < run; at += sizeof(VECTOR)) {
            for (int k = 0; k < radix; k++)
                x[k] = NAME(load)(from + at + k * apart, NUMBERS);
            NAME(butterfly)(x, radix, turn, circle);
            for (int k = 1; k < radix && group > 0; k++)
                x[k] = NAME(times)(x[k], factors[k]);
            for (int k = 0; k < radix; k++)
                NAME(store)(to + at + k * run, NUMBERS, x[k]);
        }
    }
}

#ifndef DEFINE_PASS
#define DEFINE_PASS(name, room, radix)                                          \
    static MT_NOINLINE void NAME(name)(void *to, const void *from, int64_t run, \
                                       const mt_fft_pass *pass)                 \
    {                                                                           \
        VECTOR x[room];                                                         \
        NAME(factor) factors[room];                                             \
        COMPLEX circle[room];                                                   \
        NAME(run_pass)(to, from, run, *pass, radix, x, factors, circle);        \
    }
#endif

DEFINE_PASS(pass_2, 2, 2)
DEFINE_PASS(pass_3, 3, 3)
DEFINE_PASS(pass_4, 4, 4)
DEFINE_PASS(pass_5, 5, 5)
DEFINE_PASS(pass_7, 7, 7)
DEFINE_PASS(pass_8, 8, 8)
DEFINE_PASS(pass_odd, MT_FFT_MAX_RADIX, pass->radix | 1)

static void NAME(pass)(void *to, const void *from, int64_t run, const mt_fft_pass *pass)
{
    static void (*const by_radix[])(void *, const void *, int64_t, const mt_fft_pass *) = {
        [2] = NAME(pass_2), [3] = NAME(pass_3), [4] = NAME(pass_4),  [5] = NAME(pass_5),
        [7] = NAME(pass_7), [8] = NAME(pass_8), [9] = NAME(pass_odd)};
    by_radix[pass->radix < 9 ? pass->radix : 9](to, from, run, pass);
}
