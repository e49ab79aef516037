/* Moving one tile between a tensor and a dense buffer, casting on the way. These allocate nothing
 * and need no context, so tasks can call them: they are how an operation casts in blocks. */
#ifndef MT_OPS_PACK_H
#define MT_OPS_PACK_H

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

MT_HIDE_END

#endif
