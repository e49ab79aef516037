/* Reductions of bools, in which any byte but zero is true. */
#ifndef MT_KERNEL_REDUCE_TRUTH_H
#define MT_KERNEL_REDUCE_TRUTH_H

#include "kernel/reduce/fold.h"

#define TRUTH(x) ((uint8_t)((x) != 0))
#define EITHER(a, b) ((uint8_t)((a) | (b)))
#define BOTH(a, b) ((uint8_t)((a) & (b)))

/* The position of the first true element, or `count`. */
static int64_t first_true(const uint8_t *x, int64_t count)
{
    enum {
        STEP = 256
    };
    int64_t at = 0;
    for (; at + STEP <= count; at += STEP) {
        uint64_t bits = 0, word = 0;
        for (int i = 0; i < STEP; i += 8) {
            memcpy(&word, x + at + i, 8);
            bits |= word;
        }
        if (bits != 0)
            break;
    }
    while (at < count && x[at] == 0)
        at++;
    return at;
}

static int64_t first_false(const uint8_t *x, int64_t count)
{
    const uint8_t *zero = memchr(x, 0, (size_t)count);
    return zero ? zero - x : count;
}

static uint8_t any_bool_row(const uint8_t *x, int64_t count)
{
    return first_true(x, count) < count;
}

static uint8_t all_bool_row(const uint8_t *x, int64_t count)
{
    return first_false(x, count) == count;
}

DEFINE_FOLD(any_bool, uint8_t, uint8_t, MT_BOOL, TRUTH, EITHER)
DEFINE_FOLD(all_bool, uint8_t, uint8_t, MT_BOOL, TRUTH, BOTH)

/* Counts in bytes, a lane of which cannot overflow in 255 steps. */
static int64_t count_bool_row(const uint8_t *x, int64_t count)
{
    enum {
        LANES = 2 * MT_VECTOR_BYTES
    };
    int64_t total = 0, at = 0;
    while (at + LANES <= count) {
        uint8_t lanes[LANES] = {0};
        for (int step = 0; step < 255 && at + LANES <= count; step++, at += LANES)
            for (int lane = 0; lane < LANES; lane++)
                lanes[lane] += TRUTH(x[at + lane]);
        uint16_t subtotal = 0;
        for (int lane = 0; lane < LANES; lane++)
            subtotal += lanes[lane];
        total += subtotal;
    }
    for (; at < count; at++)
        total += TRUTH(x[at]);
    return total;
}

#define ADD_COUNTS(a, b) ((int64_t)(a) + (b))
DEFINE_FOLD(count_bool, uint8_t, int64_t, MT_INT64, TRUTH, ADD_COUNTS)

#endif
