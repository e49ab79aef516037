/* Poisson numbers. Like the floats, they take nothing from the C library that could differ between
 * systems, and fuse no multiply with an add. */

/* Below MT_POISSON_LARGE, the tail beyond this many values is far too thin to draw from. */
#define TABLE_SIZE 256

/* By inversion: a binary search for a uniform number among the running sums of lam^k / k!. */
static void poisson_small(int64_t *to, const uint64_t *words, int64_t count, double lam)
{
    double sums[TABLE_SIZE], term = 1, total = 0;
    int size = 0;
    /* The search needs a power of two. */
    for (; term > total * 0x1p-64 || (size & (size - 1)) != 0; term *= lam / size) {
        total += term;
        sums[size++] = total;
    }
    for (int64_t i = 0; i < count; i++) {
        double target = (double)(int64_t)(words[i] >> 11) * 0x1p-53 * total;
        int below = 0;
        for (int step = size / 2; step > 0; step /= 2)
            below += step & -(sums[below + step - 1] <= target);
        to[i] = below;
    }
}

#undef TABLE_SIZE

/* -log(sqrt(2 pi k) P(k)), for k = lam + excess. By Stirling's series that is
 * k log(k / lam) - excess + 1 / 12k - ..., whose first two terms nearly cancel near the mean. There
 * the logarithm is 2 atanh(excess / (k + lam)), and they cancel on paper (Loader, 2000). The series
 * is poor only for a k too small ever to be drawn. */
MT_INLINE MT_VF rarity(MT_VF k, MT_VF excess, MT_VF lam)
{
    MT_VF v = excess / (k + lam), half_k = k * MT_K(0.5), inverse = MT_K(1) / k;
    MT_VF close = excess * v + half_k * v * v * v * series_64(v * v, four_atanh_terms + 1, 9);
    MT_VF distant = -half_k * minus_two_log_64(k / lam) - excess;
    return MT_SELECT(MT_F(abs)(v) < MT_K(0.17), close, distant) +
           inverse * series_64(inverse * inverse, stirling_terms, MT_COUNT_OF(stirling_terms));
}

/* By transformed rejection (Hoermann, 1993), with the full test in every lane instead of his
 * squeezes. His hat dips under the probabilities by up to 0.3%, so ours is 1% higher. The whole
 * part of lam is added last, as an integer, so that no count is rounded. */
static void poisson_large(int64_t *to, const uint64_t *words, int64_t count, double lam)
{
    const double b = 0.931 + 2.53 * sqrt(lam), a = -0.059 + 0.02483 * b;
    const double area = 1.01 * (1.1239 + 1.1328 / (b - 3.4)), whole = floor(lam);
    for (int64_t done = 0; done < count; done += MT_LANES) {
        uint64_t halves[2][MT_LANES];
        for (int lane = 0; lane < MT_LANES; lane++) {
            halves[0][lane] = words[2 * (done + lane)];
            halves[1][lane] = words[2 * (done + lane) + 1];
        }
        MT_VF u = one_to_two_64(mt_u64_load(halves[0])) - MT_K(1.5);
        MT_VF margin = MT_K(0.5) - MT_F(abs)(u), bend = MT_K(a) / margin;
        MT_VF offset = MT_F(floor)((bend + bend + MT_K(b)) * u + MT_K(lam - whole + 0.43));
        MT_VF k = MT_K(whole) + offset;
        MT_VF height =
            above_zero_64(mt_u64_load(halves[1])) * MT_K(area) / (bend / margin + MT_K(b));
        MT_VF room = minus_two_log_64(height * height * k * MT_K(6.28318530717958647693));
        MT_VI is_kept = MT_MASK(k >= MT_K(1)) &
                        MT_MASK(room >= MT_K(4) * rarity(k, offset - MT_K(lam - whole), MT_K(lam)));
        MT_VF rounded = MT_F(select)(is_kept, offset, MT_K(0)) + MT_K(MT_ROUNDER);
        MT_VI drawn = MT_F(to_bits)(rounded) - MT_F(to_bits)(MT_K(MT_ROUNDER)) + (int64_t)whole;
        mt_i64_store(to + done, drawn | ~is_kept);
    }
}
