/* Chooses the loop for a move by its strides. */
#include "base/checked.h"
#include "kernel/move.h"

#include <string.h>

/* Along fewer items than this a vector loop does not get going. */
#define SHORT_ROW 8

static void swap_axes(mt_move *move)
{
    *move = (mt_move){move->to,        move->from,   move->columns,     move->rows,
                      move->to_column, move->to_row, move->from_column, move->from_row};
}

/* Makes the target's rows run forwards along its densest axis, and as long as they can be. */
static void normalise(mt_move *move)
{
    if (move->rows > 1 &&
        (move->columns == 1 || mt_magnitude(move->to_row) < mt_magnitude(move->to_column)))
        swap_axes(move);
    if (move->rows > 1 && move->to_row == move->columns * move->to_column &&
        move->from_row == move->columns * move->from_column) {
        move->columns *= move->rows;
        move->rows = 1;
    }
    if (move->to_column < 0) {
        move->to += (move->columns - 1) * move->to_column;
        move->from += (move->columns - 1) * move->from_column;
        move->to_column = -move->to_column;
        move->from_column = -move->from_column;
    }
}

/* Copies rows of `width` to 2 * `width` bytes as two pieces, which may overlap each other. */
MT_INLINE void copy_short_rows(mt_move move, int64_t bytes, int64_t width)
{
    for (int64_t row = 0; row < move.rows; row++) {
        char *to = move.to + row * move.to_row;
        const char *from = move.from + row * move.from_row;
        memcpy(to, from, (size_t)width);
        memcpy(to + bytes - width, from + bytes - width, (size_t)width);
    }
}

/* A long memcpy uses the processor's string copy, which on AMD's is several times slower when the
 * target lies just after the source within a page. Short pieces take the vector loop instead. */
static void copy_bytes(char *to, const char *from, int64_t bytes)
{
    uintptr_t lead = ((uintptr_t)to - (uintptr_t)from) % 4096;
    int64_t piece = lead > 0 && lead < 32 ? 1024 : bytes;
    for (int64_t done = 0; done < bytes; done += piece)
        memcpy(to + done, from + done, (size_t)mt_min(piece, bytes - done));
}

static void copy_rows(const mt_move *move, int64_t bytes)
{
    if (bytes > 32 || bytes < 2) {
        for (int64_t row = 0; row < move->rows; row++)
            copy_bytes(move->to + row * move->to_row, move->from + row * move->from_row, bytes);
    } else if (bytes >= 16) {
        copy_short_rows(*move, bytes, 16);
    } else if (bytes >= 8) {
        copy_short_rows(*move, bytes, 8);
    } else if (bytes >= 4) {
        copy_short_rows(*move, bytes, 4);
    } else {
        copy_short_rows(*move, bytes, 2);
    }
}

/* Repeats one row through a dense target, by copying from its own start while that is in cache. */
static void repeat_row(const mt_move *move, int64_t bytes)
{
    int64_t total = move->rows * bytes, period = bytes;
    memcpy(move->to, move->from, (size_t)bytes);
    for (int64_t done = bytes; done < total;) {
        int64_t length = mt_min(period, total - done);
        memcpy(move->to + done, move->to, (size_t)length);
        done += length;
        if (period < 4096)
            period = done;
    }
}

/* A loop for contiguous target rows, or NULL when none is better than the general one. */
static mt_move_loop special_loop(const mt_item_loops *loops, const mt_move *move, int64_t size)
{
    bool has_dense_target = move->to_row == move->columns * size;
    bool has_dense_columns = move->rows > 1 && move->from_row == size;
    bool is_short = move->columns < SHORT_ROW && move->columns * size < 64;
    if (has_dense_columns && has_dense_target && is_short && move->columns <= MT_MAX_CHANNELS)
        return (move->from_column == 0 ? loops->spread : loops->weave)[move->columns];
    if (is_short)
        return NULL;
    if (move->from_column == 0)
        return loops->fill;
    if (has_dense_columns && move->rows <= MT_MAX_CHANNELS && loops->split[move->rows] &&
        move->from_column == move->rows * size)
        return loops->split[move->rows];
    if (move->from_column == -size)
        return loops->reverse;
    for (int step = 2; step <= MT_MAX_CHANNELS; step++)
        if (move->from_column == step * size && loops->step[step])
            return loops->step[step];
    return has_dense_columns ? loops->transpose : NULL;
}

/* Runs along the long axis, over few enough rows at a time that they stay in cache. */
static void move_by_columns(const mt_item_loops *loops, const mt_move *move)
{
    enum {
        BAND = 128
    };
    for (int64_t row = 0; row < move->rows; row += BAND) {
        mt_move band = *move;
        band.to += row * move->to_row;
        band.from += row * move->from_row;
        band.rows = mt_min(BAND, move->rows - row);
        swap_axes(&band);
        loops->any(&band);
    }
}

void mt_move_items(mt_move move, int64_t size)
{
    normalise(&move);
    int64_t row_bytes = move.columns * size;
    if (move.to_column == size && move.from_column == size) {
        if (move.from_row == 0 && move.to_row == row_bytes && move.rows > 16)
            repeat_row(&move, row_bytes);
        else
            copy_rows(&move, row_bytes);
        return;
    }
    const mt_item_loops *loops = mt_item_loops_for(size);
    mt_move_loop loop = move.to_column == size ? special_loop(loops, &move, size) : NULL;
    if (loop)
        loop(&move);
    else if (move.columns < SHORT_ROW && move.rows > move.columns)
        move_by_columns(loops, &move);
    else
        loops->any(&move);
}
