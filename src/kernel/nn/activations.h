/* exp for x up to 0, giving 0 in place of most subnormal results. The floor makes the power of two
 * exactly zero, so that masked scores take no slow path. */
MT_INLINE MT_VF NN(decay)(MT_VF x)
{
    MT_VF n, r = MT_F(exp_reduce)(MT_F(max)(MT_K(MT_BY_WIDTH(-88, -709)), x), &n);
    return MT_F(exp_near_zero)(r) * MT_F(power_of_two)(n);
}

/* scale / (1 + exp -x), from the side on which nothing overflows. */
MT_INLINE MT_VF NN(logistic)(MT_VF scale, MT_VF x)
{
    MT_VF small = NN(decay)(-MT_F(abs)(x));
    return scale * MT_SELECT(x < MT_K(0), small, MT_K(1)) / (small + MT_K(1));
}

MT_INLINE MT_VF NN(relu)(MT_VF x)
{
    return MT_F(max)(MT_K(0), x);
}

MT_INLINE MT_VF NN(sigmoid)(MT_VF x)
{
    return NN(logistic)(MT_K(1), x);
}

MT_INLINE MT_VF NN(silu)(MT_VF x)
{
    return NN(logistic)(x, x);
}

MT_INLINE MT_VF NN(gelu)(MT_VF x)
{
    const double one_over_root_two = 0.70710678118654752440;
    return x * MT_K(0.5) * (MT_F(erf)(x * MT_K(one_over_root_two)) + MT_K(1));
}

/* (1 + tanh u) / 2 is the logistic function of 2u. */
MT_INLINE MT_VF NN(gelu_tanh)(MT_VF x)
{
    const double root_eight_over_pi = 1.59576912160573071176;
    MT_VF factor = MT_FMA(x * x, MT_K(0.044715 * root_eight_over_pi), MT_K(root_eight_over_pi));
    return NN(logistic)(x, x * factor);
}

#define DEFINE_LOOP(name)                                                                          \
    static void NN(name##_loop)(void *const *operands, int64_t count, const void *unused)          \
    {                                                                                              \
        (void)unused;                                                                              \
        MT_REAL *out = operands[0];                                                                \
        const MT_REAL *in = operands[1];                                                           \
        int64_t k = 0;                                                                             \
        for (; k + MT_LANES <= count; k += MT_LANES)                                               \
            MT_F(store)(out + k, NN(name)(MT_F(load)(in + k)));                                    \
        if (k < count)                                                                             \
            MT_F(store_part)(out + k, count - k, NN(name)(MT_F(load_part)(in + k, count - k, 0))); \
    }

DEFINE_LOOP(relu)
DEFINE_LOOP(sigmoid)
DEFINE_LOOP(silu)
DEFINE_LOOP(gelu)
DEFINE_LOOP(gelu_tanh)

#undef DEFINE_LOOP

static void NN(standardize)(void *const *operands, int64_t count, const void *unused)
{
    (void)unused;
    MT_REAL *out = operands[0];
    const MT_REAL *x = operands[1], *mean = operands[2], *scale = operands[3], *bias = operands[4];
    MT_INDEPENDENT_LOOP
    for (int64_t k = 0; k < count; k++)
        out[k] = (x[k] - mean[k]) * scale[k] + bias[k];
}
