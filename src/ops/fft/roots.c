#include "ops/fft/roots.h"

#include "base/memory.h"

#include <math.h>

#define HALF_PI 1.57079632679489661923

/* Up to this order every root is computed on its own, so the simple ones are exact. */
#define SMALL_ORDER 24

/* Reduces the angle in whole numbers, so that sin and cos see at most an eighth of a turn. */
static mt_complex128 compute_root(int64_t power, int64_t order, int sign)
{
    int quarters = 0;
    int64_t rest = 4 * power;
    for (; rest > order / 2; rest -= order)
        quarters++;
    double angle = HALF_PI * ((double)rest / (double)order);
    mt_complex128 root = {cos(angle), sin(angle)};
    for (; quarters > 0; quarters--)
        root = (mt_complex128){0 - root.im, root.re};
    return (mt_complex128){root.re, sign < 0 ? 0 - root.im : root.im};
}

mt_status mt_roots_create(mt_context *context, mt_roots *roots, int64_t order, int sign)
{
    int shift = 0;
    while (order > SMALL_ORDER && order >> shift > INT64_C(2) << shift)
        shift++;
    int64_t fine = INT64_C(1) << shift, coarse = ((order - 1) >> shift) + 1;
    mt_complex128 *table = mt_allocate(context, (coarse + fine) * (int64_t)sizeof *table);
    if (!table)
        return MT_NO_MEMORY;
    *roots = (mt_roots){order, sign, shift, table, table + coarse};
    for (int64_t k = 0; k < coarse; k++)
        roots->coarse[k] = compute_root(k << shift, order, sign);
    for (int64_t k = 0; k < fine; k++)
        roots->fine[k] = compute_root(k, order, sign);
    return MT_OK;
}

void mt_roots_release(mt_context *context, mt_roots *roots)
{
    mt_deallocate(context, roots->coarse);
}
