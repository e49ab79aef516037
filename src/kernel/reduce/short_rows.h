/* Reducing rows that are too short for vectors of their own. A vector's worth of rows is transposed
 * in registers, a few columns at a time, so that each lane follows one row and the columns are
 * joined as `down` joins rows. The last columns of a row may come with some that lie after it,
 * which are ignored. Nothing may be read after the last row, so that one goes to `down` itself. */
#ifndef MT_KERNEL_REDUCE_SHORT_ROWS_H
#define MT_KERNEL_REDUCE_SHORT_ROWS_H

#include "base/checked.h"
#include "kernel/move/transpose.h"
#include "kernel/reduce/compare.h"

#if MT_HAS_VECTORS

/* The columns in one transposition: 4 or 2. */
#define SIDE_OF(type) ((int)(LANE_BYTES / sizeof(type##_scalar)))

/* Fills `columns` with SIDE_OF(type) columns of the rows at `x`, from column `at` on. */
#define TURN(type, columns, x, stride, at)                    \
    transpose_block((char *)(columns), sizeof(type##_vector), \
                    (x) + (at) * (int64_t)sizeof(type##_scalar), stride, sizeof(type##_scalar))

/* name_across_short, from a name_turned that writes the cells of one vector of rows. The commonest
 * lengths get loops of their own. */
#define DEFINE_SHORT(name, type, cell)                                                  \
    MT_INLINE void name##_vectors_of(cell *out, mt_reduce_block block, int64_t columns) \
    {                                                                                   \
        const int64_t last = block.rows - WIDTH_OF(type);                               \
        for (int64_t next = 0; next < block.rows; next += WIDTH_OF(type)) {             \
            int64_t row = mt_min(next, last);                                           \
            name##_turned(out + row, row_of(&block, row), block.row_stride, columns,    \
                          block.position);                                              \
        }                                                                               \
    }                                                                                   \
    static void name##_across_short(void *cells, const mt_reduce_block *block)          \
    {                                                                                   \
        mt_reduce_block most = *block;                                                  \
        most.rows -= block->columns % SIDE_OF(type) != 0;                               \
        if (most.rows < WIDTH_OF(type))                                                 \
            most.rows = 0;                                                              \
        if (block->columns == 2)                                                        \
            name##_vectors_of(cells, most, 2);                                          \
        else if (block->columns == 3)                                                   \
            name##_vectors_of(cells, most, 3);                                          \
        else if (block->columns == 4)                                                   \
            name##_vectors_of(cells, most, 4);                                          \
        else                                                                            \
            name##_vectors_of(cells, most, block->columns);                             \
        for (int64_t row = most.rows; row < block->rows; row++)                         \
            name##_down((cell *)cells + row,                                            \
                        &(mt_reduce_block){row_of(block, row), block->columns, 1,       \
                                           sizeof(type##_scalar), block->position});    \
    }
#define SHORT_REDUCER(loops, finish, cell, dtype) \
    REDUCER_WITH(loops##_across_short, loops, finish, cell, dtype)

/* Over the rows at `x`: runs `start` with the first column as `next`, and `step` with each other.
 */
#define EACH_COLUMN(type, start, step)                                    \
    type##_vector turned[SIDE_OF(type)];                                  \
    TURN(type, turned, x, stride, 0);                                     \
    type##_vector next = turned[0];                                       \
    start;                                                                \
    for (int k = 1; k < SIDE_OF(type) && k < columns; k++) {              \
        next = turned[k];                                                 \
        step;                                                             \
    }                                                                     \
    for (int64_t at = SIDE_OF(type); at < columns; at += SIDE_OF(type)) { \
        TURN(type, turned, x, stride, at);                                \
        for (int k = 0; k < SIDE_OF(type) && at + k < columns; k++) {     \
            next = turned[k];                                             \
            step;                                                         \
        }                                                                 \
    }

#define DEFINE_SHORT_EXTREME(name, type)                                            \
    MT_INLINE void name##_turned(type##_scalar *out, const char *x, int64_t stride, \
                                 int64_t columns, int64_t position)                 \
    {                                                                               \
        type##_vector best;                                                         \
        (void)position;                                                             \
        EACH_COLUMN(type, best = next, best = name##_of_lanes(best, next))          \
        memcpy(out, &best, sizeof best);                                            \
    }                                                                               \
    DEFINE_SHORT(name, type, type##_scalar)

/* For floats. Comparing numbers alone is faster, so rows among which a NaN is met are taken again.
 */
#define DEFINE_SHORT_POSITION(name, bits, pick, beats)                                         \
    MT_INLINE bool name##_search(located *out, mt_reduce_block block, bool heeds_nan)          \
    {                                                                                          \
        const char *x = block.data;                                                            \
        const int64_t stride = block.row_stride, columns = block.columns;                      \
        mt_vf##bits best;                                                                      \
        mt_vi##bits here = {0}, where = {0}, wins, nans;                                       \
        EACH_COLUMN(float##bits, (best = next, nans = UNORDERED##bits(next, next)), {          \
            wins = heeds_nan ? MT_MASK##bits(beats##_OR_NAN(next, best))                       \
                             : MT_MASK##bits(beats(next, best));                               \
            best = heeds_nan ? mt_f##bits##_select(wins, next, best) : pick(next, best);       \
            where = mt_i##bits##_select(wins, here += 1, where);                               \
            nans |= UNORDERED##bits(next, next);                                               \
        })                                                                                     \
        for (int lane = 0; lane < MT_LANES##bits; lane++) {                                    \
            out[lane].position = block.position + where[lane];                                 \
            out[lane].float##bits = best[lane];                                                \
        }                                                                                      \
        return mt_mask##bits##_bits(nans) != 0;                                                \
    }                                                                                          \
    MT_NOINLINE static void name##_search_again(located *out, const mt_reduce_block *block)    \
    {                                                                                          \
        name##_search(out, *block, true);                                                      \
    }                                                                                          \
    MT_INLINE void name##_turned(located *out, const char *x, int64_t stride, int64_t columns, \
                                 int64_t position)                                             \
    {                                                                                          \
        if (name##_search(out, (mt_reduce_block){x, 0, columns, stride, position}, false))     \
            name##_search_again(out, &(mt_reduce_block){x, 0, columns, stride, position});     \
    }                                                                                          \
    DEFINE_SHORT(name, float##bits, located)

/* After the first column they go in fours, as the rows of DEFINE_DOWN do. The first three of a four
 * come with the column before them. */
#define DEFINE_SHORT_SUM(name, type)                                                           \
    MT_INLINE void name##_turn(type##_vector *four, const char *x, int64_t stride, int64_t at, \
                               int64_t columns)                                                \
    {                                                                                          \
        TURN(type, four, x, stride, at);                                                       \
        if (SIDE_OF(type) == 2 && at + 2 < columns)                                            \
            TURN(type, four + 2, x, stride, at + 2);                                           \
    }                                                                                          \
    MT_INLINE void name##_turned(type##_scalar *out, const char *x, int64_t stride,            \
                                 int64_t columns, int64_t position)                            \
    {                                                                                          \
        type##_vector four[4] = {{0}};                                                         \
        (void)position;                                                                        \
        name##_turn(four, x, stride, 0, columns);                                              \
        type##_vector total = four[0] + 0;                                                     \
        int64_t at = 4;                                                                        \
        for (; at < columns; at += 4) {                                                        \
            type##_vector first = four[1] + four[2], third = four[3];                          \
            name##_turn(four, x, stride, at, columns);                                         \
            total += first + (third + four[0]);                                                \
        }                                                                                      \
        for (int k = 1; k < 4; k++)                                                            \
            if (at - 4 + k < columns)                                                          \
                total += four[k];                                                              \
        memcpy(out, &total, sizeof total);                                                     \
    }                                                                                          \
    DEFINE_SHORT(name, type, type##_scalar)

#else

#define DEFINE_SHORT_EXTREME(name, type)
#define DEFINE_SHORT_POSITION(name, bits, pick, beats)
#define DEFINE_SHORT_SUM(name, type)
#define SHORT_REDUCER REDUCER

#endif

#endif
