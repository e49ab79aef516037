/* The loops of sorting. Elements are sorted as keys: signed integers of 32 or 64 bits that are in
 * the same order, with both zeros equal and every NaN last. */
#ifndef MT_KERNEL_SORT_H
#define MT_KERNEL_SORT_H

#include "core/dtype.h"
#include "kernel/dispatch.h"

MT_HIDE_BEGIN

/* For keys of one size. */
typedef struct mt_key_loops {
    int size;
    int few;         /* how many keys `sort_few` can take */
    int64_t highest; /* the key of NaN */
    /* Turn values of the keys' size into keys in place, and back. `kind` is SIGNED, UNSIGNED or
     * FLOAT. `encode` says whether it met a value that will not come back: NaN or -0. */
    bool (*encode)(void *values, int64_t count, mt_kind kind, bool descending);
    void (*decode)(void *keys, int64_t count, mt_kind kind, bool descending);
    void (*sort_few)(void *keys, int64_t count);
    bool (*is_ascending)(const void *keys, int64_t count);
    /* These two take more than a few. The first guesses the median. The second moves the keys of
     * at most `pivot` to the front, and counts them. */
    int64_t (*choose_pivot)(const void *keys, int64_t count);
    int64_t (*partition)(void *keys, int64_t count, int64_t pivot);
} mt_key_loops;

typedef struct mt_sort_kernels {
    mt_key_loops narrow, wide;
} mt_sort_kernels;

MT_DECLARE_KERNELS(mt_sort_kernels, mt_sort);

MT_HIDE_END

#endif
