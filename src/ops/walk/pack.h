/* Moving one tile between a tensor and a dense buffer, casting on the way. These allocate nothing
 * and need no context, so tasks can call them: they are how an operation casts in blocks. */
#ifndef MT_OPS_WALK_PACK_H
#define MT_OPS_WALK_PACK_H

#include "base/checked.h"
#include "core/dtype.h"

MT_HIDE_BEGIN

typedef struct mt_tile {
    char *data;
    mt_dtype dtype;
    int64_t rows, columns;
    int64_t row_stride, column_stride; /* in bytes; either may be negative, or 0 in a source */
} mt_tile;

/* `buffer` holds rows * columns elements of `dtype`, row after row, and does not overlap the tile.
 */
void mt_pack(void *buffer, mt_dtype dtype, const mt_tile *source);
void mt_unpack(const mt_tile *target, const void *buffer, mt_dtype dtype);

/* Stores only the elements whose byte of `mask`, which is laid out like `buffer`, is not zero. */
void mt_unpack_where(const mt_tile *target, const void *buffer, mt_dtype dtype,
                     const uint8_t *mask);

/* Between tiles of one shape and item size that do not overlap. */
void mt_tile_copy(const mt_tile *target, const mt_tile *source);

/* For a target with contiguous rows that will not stay in cache anyway: as mt_unpack in its own
 * dtype, but bypassing the cache. Only where the move kernels have `stream`, and the task must end
 * with their `finish_streams`. */
void mt_unpack_streaming(const mt_tile *target, const void *buffer);

static inline mt_tile mt_tile_dense(void *data, mt_dtype dtype, int64_t rows, int64_t columns)
{
    int64_t size = mt_dtype_size(dtype);
    return (mt_tile){data, dtype, rows, columns, columns * size, size};
}

static inline mt_tile mt_tile_transposed(const mt_tile *tile)
{
    return (mt_tile){tile->data, tile->dtype,         tile->columns,
                     tile->rows, tile->column_stride, tile->row_stride};
}

/* Whether each row is an array of `dtype`. */
static inline bool mt_tile_has_rows_of(const mt_tile *tile, mt_dtype dtype)
{
    return tile->dtype == dtype &&
           (tile->columns == 1 || tile->column_stride == mt_dtype_size(dtype));
}

/* Up to `rows` by `columns` elements of `tile`, from the one at `row` and `column`. */
static inline mt_tile mt_tile_part(const mt_tile *tile, int64_t row, int64_t column, int64_t rows,
                                   int64_t columns)
{
    mt_tile part = *tile;
    part.data += row * tile->row_stride + column * tile->column_stride;
    part.rows = mt_min(rows, tile->rows - row);
    part.columns = mt_min(columns, tile->columns - column);
    return part;
}

MT_HIDE_END

#endif
