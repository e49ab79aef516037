/* The multiplications between transforms, for each MT_BITS. */

static void NAME(twist)(void *lines, int64_t count, int64_t line_bytes, const void *steps,
                        const mt_roots *roots, int64_t first)
{
    const mt_roots table = *roots;
    const int64_t per_chunk = MT_FFT_CHUNK / sizeof(COMPLEX);
    for (int64_t chunk = 0; chunk < line_bytes / MT_FFT_CHUNK; chunk++) {
        for (int64_t k = 1; k < count; k++) {
            mt_complex128 root = mt_root(&table, k * (first + chunk * per_chunk));
            NAME(factor) factor = NAME(constant_factor)((MT_REAL)root.re, (MT_REAL)root.im);
            char *data = (char *)lines + k * line_bytes + chunk * MT_FFT_CHUNK;
            for (int at = 0; at < MT_FFT_CHUNK; at += sizeof(VECTOR)) {
                VECTOR step = NAME(load)((const char *)steps + k * MT_FFT_CHUNK + at, NUMBERS);
                VECTOR x = NAME(product)(NAME(load)(data + at, NUMBERS), step);
                NAME(store)(data + at, NUMBERS, NAME(times)(x, factor));
            }
        }
    }
}

static void NAME(scale)(void *lines, int64_t bytes, double factor)
{
    const VECTOR factors = BOTH((MT_REAL)factor);
    for (char *at = lines; at < (char *)lines + bytes; at += sizeof(VECTOR))
        NAME(store)(at, NUMBERS, BY_PARTS(NAME(load)(at, NUMBERS), factors));
}

/* Folds `count` pairs, which is 1 or NUMBERS, from the k-th. */
MT_INLINE void NAME(fold_pairs)(COMPLEX *to, const COMPLEX *from, const mt_fft_fold *fold,
                                int64_t k, int count)
{
    int64_t mirror = fold->half - k - (count - 1);
    VECTOR low = NAME(load)(from + k, count), high = NAME(load)(from + mirror, count);
    high = NAME(conjugate)(count > 1 ? REVERSE(high) : high);
    NAME(butterfly_2)(&low, &high);
    high = NAME(product)(high, NAME(load)((const COMPLEX *)fold->factors + k, count));
    NAME(butterfly_2)(&low, &high);
    NAME(store)(to + mirror, count, NAME(conjugate)(count > 1 ? REVERSE(high) : high));
    NAME(store)(to + k, count, low);
}

static void NAME(fold)(void *to, const void *from, const mt_fft_fold *fold)
{
    const mt_fft_fold own = *fold;
    int64_t k = own.first;
    for (; k + NUMBERS <= own.end; k += NUMBERS)
        NAME(fold_pairs)(to, from, &own, k, NUMBERS);
    for (; k < own.end; k++)
        NAME(fold_pairs)(to, from, &own, k, 1);
}

static void NAME(multiply)(void *const *operands, int64_t count, const void *parameters)
{
    (void)parameters;
    COMPLEX *to = operands[0];
    const COMPLEX *a = operands[1], *b = operands[2];
    int64_t i = 0;
    for (; i + NUMBERS <= count; i += NUMBERS) {
        VECTOR product = NAME(product)(NAME(load)(a + i, NUMBERS), NAME(load)(b + i, NUMBERS));
        NAME(store)(to + i, NUMBERS, product);
    }
    for (; i < count; i++)
        NAME(store)(to + i, 1, NAME(product)(NAME(load)(a + i, 1), NAME(load)(b + i, 1)));
}
