#include "ops/walk/pack.h"

#include "base/memory.h"
#include "kernel/cast.h"
#include "kernel/move.h"

/* A strided tile of another dtype is moved in its own dtype and cast as dense runs, which meet in
 * this much of the stack. */
#define STAGE_BYTES 4096

/* A contiguous row of this many elements is worth a call of its own. */
#define LONG_ROW 32

void mt_tile_copy(const mt_tile *target, const mt_tile *source)
{
    if (target->rows == 0 || target->columns == 0)
        return;
    mt_move move = {target->data,       source->data,         target->rows,
                    target->columns,    target->row_stride,   target->column_stride,
                    source->row_stride, source->column_stride};
    mt_move_items(move, mt_dtype_size(target->dtype));
}

static mt_tile dense_tile(const void *buffer, mt_dtype dtype, const mt_tile *like)
{
    return mt_tile_dense((void *)buffer, dtype, like->rows, like->columns);
}

static bool has_contiguous_rows(const mt_tile *tile)
{
    return mt_tile_has_rows_of(tile, tile->dtype);
}

static bool is_dense(const mt_tile *tile)
{
    return has_contiguous_rows(tile) &&
           (tile->rows == 1 || tile->row_stride == tile->columns * mt_dtype_size(tile->dtype));
}

/* Both tiles have contiguous rows. */
static void cast_rows(const mt_tile *target, const mt_tile *source)
{
    int64_t rows = target->rows, columns = target->columns;
    if (is_dense(target) && is_dense(source)) {
        columns *= rows;
        rows = 1;
    }
    for (int64_t row = 0; row < rows; row++)
        mt_cast(target->data + row * target->row_stride, target->dtype,
                source->data + row * source->row_stride, source->dtype, columns);
}

/* How many rows and columns of `tile` to stage at once. Several rows of a transposed tile go
 * together, because they share cache lines. */
static void choose_stage(const mt_tile *tile, int64_t *rows, int64_t *columns)
{
    int64_t capacity = STAGE_BYTES / mt_dtype_size(tile->dtype);
    bool is_transposed = mt_magnitude(tile->row_stride) < mt_magnitude(tile->column_stride);
    *columns = mt_min(tile->columns, is_transposed ? capacity / mt_min(tile->rows, 16) : capacity);
    *rows = capacity / *columns;
}

/* Casts through a dense stage in the dtype of `strided`, which is one of the two tiles. */
static MT_NOINLINE void cast_staged(const mt_tile *target, const mt_tile *source,
                                    const mt_tile *strided)
{
    _Alignas(MT_ALIGNMENT) char memory[STAGE_BYTES];
    int64_t rows, columns;
    choose_stage(strided, &rows, &columns);
    for (int64_t row = 0; row < target->rows; row += rows) {
        for (int64_t column = 0; column < target->columns; column += columns) {
            mt_tile to = mt_tile_part(target, row, column, rows, columns);
            mt_tile from = mt_tile_part(source, row, column, rows, columns);
            mt_tile stage = dense_tile(memory, strided->dtype, &to);
            if (strided == source) {
                mt_tile_copy(&stage, &from);
                cast_rows(&to, &stage);
            } else {
                cast_rows(&stage, &from);
                mt_tile_copy(&to, &stage);
            }
        }
    }
}

/* `strided` is one of the two tiles, and the other is dense. */
static void convert(const mt_tile *target, const mt_tile *source, const mt_tile *strided)
{
    if (target->dtype == source->dtype)
        mt_tile_copy(target, source);
    else if (is_dense(strided) || (has_contiguous_rows(strided) && strided->columns >= LONG_ROW))
        cast_rows(target, source);
    else if (strided->rows > 0 && strided->columns > 0)
        cast_staged(target, source, strided);
}

void mt_pack(void *buffer, mt_dtype dtype, const mt_tile *source)
{
    mt_tile target = dense_tile(buffer, dtype, source);
    convert(&target, source, source);
}

void mt_unpack(const mt_tile *target, const void *buffer, mt_dtype dtype)
{
    mt_tile source = dense_tile(buffer, dtype, target);
    convert(target, &source, target);
}

void mt_unpack_streaming(const mt_tile *target, const void *buffer)
{
    const mt_move_kernels *kernels = mt_moves();
    int64_t rows = is_dense(target) ? 1 : target->rows;
    int64_t bytes = target->rows / rows * target->columns * mt_dtype_size(target->dtype);
    for (int64_t row = 0; row < rows; row++)
        kernels->stream(target->data + row * target->row_stride, (const char *)buffer + row * bytes,
                        bytes);
}

/* `from` is dense, and of the target's dtype. */
static void merge_rows(const mt_tile *target, const char *from, const uint8_t *mask)
{
    int64_t size = mt_dtype_size(target->dtype), columns = target->columns;
    const mt_item_loops *loops = mt_item_loops_for(size);
    if (is_dense(target)) {
        loops->merge(target->data, size, from, mask, target->rows * columns);
        return;
    }
    for (int64_t row = 0; row < target->rows; row++)
        loops->merge(target->data + row * target->row_stride, target->column_stride,
                     from + row * columns * size, mask + row * columns, columns);
}

void mt_unpack_where(const mt_tile *target, const void *buffer, mt_dtype dtype, const uint8_t *mask)
{
    if (target->dtype == dtype || target->columns == 0) {
        merge_rows(target, buffer, mask);
        return;
    }
    _Alignas(MT_ALIGNMENT) char stage[STAGE_BYTES];
    int64_t capacity = STAGE_BYTES / mt_dtype_size(target->dtype);
    int64_t columns = mt_min(target->columns, capacity), rows = capacity / columns;
    for (int64_t row = 0; row < target->rows; row += rows) {
        for (int64_t column = 0; column < target->columns; column += columns) {
            mt_tile part = mt_tile_part(target, row, column, rows, columns);
            int64_t first = row * target->columns + column;
            mt_cast(stage, part.dtype, (const char *)buffer + first * mt_dtype_size(dtype), dtype,
                    part.rows * part.columns);
            merge_rows(&part, stage, mask + first);
        }
    }
}
