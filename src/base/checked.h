/* Integer arithmetic on sizes, with overflow reported. */
#ifndef MT_BASE_CHECKED_H
#define MT_BASE_CHECKED_H

#include "base/compiler.h"

/* Each returns true on success. After a failure `*result` is unspecified. */

static inline bool mt_checked_add(int64_t a, int64_t b, int64_t *result)
{
    if (b > 0 ? a > INT64_MAX - b : a < INT64_MIN - b)
        return false;
    *result = a + b;
    return true;
}

static inline bool mt_checked_multiply(int64_t a, int64_t b, int64_t *result)
{
#ifdef __GNUC__
    return !__builtin_mul_overflow(a, b, result);
#else
    *result = (int64_t)((uint64_t)a * (uint64_t)b);
    return a == 0 || (a == -1 ? b != INT64_MIN : *result / a == b);
#endif
}

static inline int64_t mt_min(int64_t a, int64_t b)
{
    return a < b ? a : b;
}

static inline int64_t mt_max(int64_t a, int64_t b)
{
    return a > b ? a : b;
}

/* `a` is not INT64_MIN; no valid stride or length is. */
static inline int64_t mt_magnitude(int64_t a)
{
    return a < 0 ? -a : a;
}

/* For a count of at least 0 and a divisor of at least 1. */
static inline int64_t mt_divide_up(int64_t count, int64_t divisor)
{
    return count / divisor + (count % divisor != 0);
}

/* A product of two counts that sticks at INT64_MAX: for estimates of work, and for sizes that go
 * straight to mt_allocate, which then refuses. */
static inline int64_t mt_saturating_multiply(int64_t a, int64_t b)
{
    int64_t product = 0;
    return mt_checked_multiply(a, b, &product) ? product : INT64_MAX;
}

#endif
