/* Each loop is written once for any item size, and compiled with the size as a constant. */
#include "base/checked.h"
#include "kernel/move.h"
#include "kernel/move/transpose.h"

#define CACHE_LINE 64

MT_INLINE void copy_item(char *to, const char *from, int size)
{
    memcpy(to, from, (size_t)size);
}

MT_INLINE void move_any(mt_move move, int size)
{
    for (int64_t row = 0; row < move.rows; row++) {
        char *to = move.to + row * move.to_row;
        const char *from = move.from + row * move.from_row;
        int64_t i = 0;
        for (; i + 4 <= move.columns; i += 4)
            for (int k = 0; k < 4; k++)
                copy_item(to + (i + k) * move.to_column, from + (i + k) * move.from_column, size);
        for (; i < move.columns; i++)
            copy_item(to + i * move.to_column, from + i * move.from_column, size);
    }
}

MT_INLINE void move_fill(mt_move move, int size)
{
    for (int64_t row = 0; row < move.rows; row++) {
        char *to = move.to + row * move.to_row, item[16];
        copy_item(item, move.from + row * move.from_row, size);
        for (int64_t i = 0; i < move.columns; i++)
            copy_item(to + i * size, item, size);
    }
}

MT_INLINE void move_step(mt_move move, int size, int step)
{
    for (int64_t row = 0; row < move.rows; row++) {
        char *to = move.to + row * move.to_row;
        const char *from = move.from + row * move.from_row;
        MT_INDEPENDENT_LOOP
        for (int64_t i = 0; i < move.columns; i++)
            copy_item(to + i * size, from + i * step * size, size);
    }
}

MT_INLINE void move_split(mt_move move, int size, int channels)
{
    MT_INDEPENDENT_LOOP
    for (int64_t i = 0; i < move.columns; i++)
        for (int k = 0; k < channels; k++)
            copy_item(move.to + k * move.to_row + i * size, move.from + (i * channels + k) * size,
                      size);
}

MT_INLINE void move_weave(mt_move move, int size, int channels, int64_t from_column)
{
    MT_INDEPENDENT_LOOP
    for (int64_t i = 0; i < move.rows; i++)
        for (int k = 0; k < channels; k++)
            copy_item(move.to + (i * channels + k) * size, move.from + k * from_column + i * size,
                      size);
}

/* Uses up a cache line of each source column before it goes on. At the edges the last block steps
 * back over items that are done already. */
MT_INLINE void move_transpose(mt_move move, int size, mt_move_loop any)
{
    const int64_t height = LANE_BYTES / size, width = MT_VECTOR_BYTES / size;
    const int64_t band = CACHE_LINE / size;
    if (move.rows < height || move.columns < width) {
        any(&move);
        return;
    }
    for (int64_t top = 0; top < move.rows; top += band) {
        int64_t bottom = mt_min(top + band, move.rows);
        for (int64_t left = 0; left < move.columns; left += width) {
            int64_t column = mt_min(left, move.columns - width);
            for (int64_t next = top; next < bottom; next += height) {
                int64_t row = mt_min(next, move.rows - height);
                transpose_block(move.to + row * move.to_row + column * size, move.to_row,
                                move.from + row * size + column * move.from_column,
                                move.from_column, size);
            }
        }
    }
}

/* Neither form branches on the mask, which is often unpredictable. */
#define DEFINE_MERGE(size, word)                                                              \
    static void merge_##size(char *to, int64_t stride, const char *from, const uint8_t *mask, \
                             int64_t count)                                                   \
    {                                                                                         \
        if (stride != size || size != sizeof(word)) {                                         \
            char discarded[size];                                                             \
            for (int64_t i = 0; i < count; i++) {                                             \
                char *places[2] = {discarded, to + i * stride};                               \
                copy_item(places[mask[i] != 0], from + i * size, size);                       \
            }                                                                                 \
            return;                                                                           \
        }                                                                                     \
        MT_INDEPENDENT_LOOP                                                                   \
        for (int64_t i = 0; i < count; i++) {                                                 \
            word kept, fresh, chosen = (word)(0 - (word)(mask[i] != 0));                      \
            memcpy(&kept, to + i * size, sizeof kept);                                        \
            memcpy(&fresh, from + i * size, sizeof fresh);                                    \
            kept = (word)((fresh & chosen) | (kept & ~chosen));                               \
            memcpy(to + i * size, &kept, sizeof kept);                                        \
        }                                                                                     \
    }

#define DEFINE_LOOP(name, statement)      \
    static void name(const mt_move *move) \
    {                                     \
        statement;                        \
    }

#define DEFINE_SIZE(size, word)                                            \
    DEFINE_LOOP(any_##size, move_any(*move, size))                         \
    DEFINE_LOOP(fill_##size, move_fill(*move, size))                       \
    DEFINE_LOOP(reverse_##size, move_step(*move, size, -1))                \
    DEFINE_LOOP(transpose_##size, move_transpose(*move, size, any_##size)) \
    DEFINE_MERGE(size, word)

#define DEFINE_CHANNELS(size, n)                                                   \
    DEFINE_LOOP(step_##size##_##n, move_step(*move, size, n))                      \
    DEFINE_LOOP(split_##size##_##n, move_split(*move, size, n))                    \
    DEFINE_LOOP(weave_##size##_##n, move_weave(*move, size, n, move->from_column)) \
    DEFINE_LOOP(spread_##size##_##n, move_weave(*move, size, n, 0))

/* For wider items, moving one at a time keeps up with memory. */
#define DEFINE_NARROW_SIZE(size, word) \
    DEFINE_SIZE(size, word)            \
    DEFINE_CHANNELS(size, 2)           \
    DEFINE_CHANNELS(size, 3)           \
    DEFINE_CHANNELS(size, 4)

DEFINE_NARROW_SIZE(1, uint8_t)
DEFINE_NARROW_SIZE(2, uint16_t)
DEFINE_NARROW_SIZE(4, uint32_t)
DEFINE_SIZE(8, uint64_t)
DEFINE_SIZE(16, uint64_t)

#define LOOPS(size)                                                    \
    .any = any_##size, .fill = fill_##size, .reverse = reverse_##size, \
    .transpose = transpose_##size, .merge = merge_##size
#define BY_CHANNELS(name, size) \
    .name = {NULL, NULL, name##_##size##_2, name##_##size##_3, name##_##size##_4}
#define NARROW_LOOPS(size)                                                                    \
    LOOPS(size), BY_CHANNELS(step, size), BY_CHANNELS(split, size), BY_CHANNELS(weave, size), \
        BY_CHANNELS(spread, size)

const mt_move_kernels MT_AT_LEVEL(mt_moves) = {
    {{NARROW_LOOPS(1)}, {NARROW_LOOPS(2)}, {NARROW_LOOPS(4)}, {LOOPS(8)}, {LOOPS(16)}}};
