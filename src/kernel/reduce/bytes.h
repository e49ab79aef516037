/* Reductions that read bytes as they are: those of bools, in which any byte but zero is true, and
 * the sums of uint8, which images make common. */
#ifndef MT_KERNEL_REDUCE_BYTES_H
#define MT_KERNEL_REDUCE_BYTES_H

#include "kernel/reduce/extremes.h"
#include "kernel/reduce/sums.h"

#define TRUTH(x) ((uint8_t)((x) != 0))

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

/* Down the rows, these are the greatest and the least byte. */
#define DEFINE_TRUTH(name, extreme)  \
    DEFINE_ACROSS(name, uint8_t)     \
    static const mt_reducer name = { \
        name##_across, extreme##_down, extreme##_merge, finish_truth, 1, MT_BOOL};

static void finish_truth(void *results, const void *cells, int64_t count,
                         const mt_reduce_ending *ending)
{
    (void)ending;
    MT_INDEPENDENT_LOOP
    for (int64_t i = 0; i < count; i++)
        ((uint8_t *)results)[i] = TRUTH(((const uint8_t *)cells)[i]);
}

DEFINE_TRUTH(any_bool, max_uint8)
DEFINE_TRUTH(all_bool, min_uint8)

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

/* 32 bits hold the sum of a row, and 16 that of a column. */
DEFINE_ROW(sum_uint8, uint8_t, uint32_t, 0, SAME, ADD)

static void add_bytes_down(uint64_t *cells, const mt_reduce_block *block, uint8_t cap)
{
    enum {
        WIDTH = 1024
    };
    uint16_t sums[WIDTH];
    for (int64_t first = 0; first < block->columns; first += WIDTH) {
        int64_t width = mt_min(WIDTH, block->columns - first);
        memset(sums, 0, (size_t)width * sizeof *sums);
        for (int64_t row = 0; row < block->rows; row++) {
            const uint8_t *x = (const uint8_t *)row_of(block, row) + first;
            for (int64_t i = 0; i < width; i++)
                sums[i] += min_uint8_of(x[i], cap);
        }
        for (int64_t i = 0; i < width; i++)
            cells[first + i] = sums[i];
    }
}

static void divide_total(void *results, const void *cells, int64_t count,
                         const mt_reduce_ending *ending)
{
    for (int64_t i = 0; i < count; i++)
        ((double *)results)[i] = (double)((const int64_t *)cells)[i] / (double)ending->count;
}

#define DEFINE_BYTE_SUM(name, cap)                                     \
    DEFINE_ACROSS(name, uint64_t)                                      \
    static void name##_down(void *cells, const mt_reduce_block *block) \
    {                                                                  \
        add_bytes_down(cells, block, cap);                             \
    }
#define BYTE_SUM(loops, finish, dtype)                                                 \
    {                                                                                  \
        loops##_across, loops##_down, sum_int64_merge, finish, sizeof(uint64_t), dtype \
    }

DEFINE_BYTE_SUM(count_bool, 1)
DEFINE_BYTE_SUM(sum_uint8, UINT8_MAX)
static const mt_reducer count_bool = BYTE_SUM(count_bool, NULL, MT_INT64);
static const mt_reducer mean_bool = BYTE_SUM(count_bool, divide_total, MT_FLOAT64);
static const mt_reducer sum_uint8 = BYTE_SUM(sum_uint8, NULL, MT_UINT64);
static const mt_reducer mean_uint8 = BYTE_SUM(sum_uint8, divide_total, MT_FLOAT64);

#endif
