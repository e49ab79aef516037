/* Loops that move items without looking at them. They need no alignment, and what they read does
 * not overlap what they write. Strides are in bytes. */
#ifndef MT_KERNEL_MOVE_H
#define MT_KERNEL_MOVE_H

#include "kernel/dispatch.h"

MT_HIDE_BEGIN

#define MT_ITEM_SIZES 5 /* 1, 2, 4, 8 and 16 bytes */
#define MT_MAX_CHANNELS 4

/* A copy of rows * columns items, at least one. */
typedef struct mt_move {
    char *to;
    const char *from;
    int64_t rows, columns;
    int64_t to_row, to_column, from_row, from_column;
} mt_move;

typedef void (*mt_move_loop)(const mt_move *move);

/* All but `any` write rows that are contiguous. */
typedef struct mt_item_loops {
    mt_move_loop any;
    mt_move_loop fill;      /* each row from one item */
    mt_move_loop reverse;   /* from rows that run backwards */
    mt_move_loop transpose; /* from contiguous columns */
    /* The rest are indexed by a number from 2 to MT_MAX_CHANNELS, and may be NULL. */
    mt_move_loop step[MT_MAX_CHANNELS + 1];   /* from every so many items */
    mt_move_loop split[MT_MAX_CHANNELS + 1];  /* so many rows, from dense columns */
    mt_move_loop weave[MT_MAX_CHANNELS + 1];  /* so many dense columns, from contiguous ones */
    mt_move_loop spread[MT_MAX_CHANNELS + 1]; /* so many dense columns, from one contiguous one */
    mt_kernel interleave; /* makes groups of four items from four inputs; may be NULL */
    /* Stores those of `count` contiguous items whose byte of `mask` is not zero. */
    void (*merge)(char *to, int64_t stride, const char *from, const uint8_t *mask, int64_t count);
} mt_item_loops;

typedef struct mt_move_kernels {
    mt_item_loops by_size[MT_ITEM_SIZES];
    /* A copy that bypasses the cache, and so does not first read the lines that it overwrites.
     * Other threads see it only after `finish_streams`. Both are NULL where there is no such store.
     */
    void (*stream)(char *to, const char *from, int64_t bytes);
    void (*finish_streams)(void);
} mt_move_kernels;

MT_DECLARE_KERNELS(mt_move_kernels, mt_moves);

static inline const mt_item_loops *mt_item_loops_for(int64_t size)
{
    return &mt_moves()->by_size[size == 16 ? 4 : size == 8 ? 3 : size / 2];
}

/* Runs `move` on items of `size` bytes, with the loop that suits its strides. */
void mt_move_items(mt_move move, int64_t size);

MT_HIDE_END

#endif
