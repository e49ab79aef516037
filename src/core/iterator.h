/* The one strided iterator. It broadcasts its operands, orders and merges their axes, and hands
 * out any range of the elements as two-axis tiles, so that threads can share a walk.
 *
 *     mt_iterator_init(&iterator, views, 2, shape, MT_ORDER_MEMORY);
 *     for (mt_cursor_start(&at, &iterator, 0, iterator.size); mt_cursor_next(&at);)
 *         ... at.data[k] + row * at.row_strides[k] + column * at.column_strides[k] ...
 */
#ifndef MT_CORE_ITERATOR_H
#define MT_CORE_ITERATOR_H

#include "core/view.h"

MT_HIDE_BEGIN

#define MT_MAX_OPERANDS 16

typedef enum mt_order {
    MT_ORDER_LOGICAL, /* row-major, as a script counts the elements */
    MT_ORDER_MEMORY   /* axes sorted by stride, with the earlier operands deciding */
} mt_order;

typedef struct mt_iterator {
    int operands;
    int ndim; /* at least 2. Axis 0 is the innermost here: columns, then rows, then the rest. */
    int64_t size;
    char *data[MT_MAX_OPERANDS];
    int64_t shape[MT_MAX_AXES];
    int64_t strides[MT_MAX_AXES][MT_MAX_OPERANDS];
} mt_iterator;

/* Every view broadcasts to `shape`, whose size fits in 63 bits. */
void mt_iterator_init(mt_iterator *iterator, const mt_view *const *views, int count, mt_shape shape,
                      mt_order order);

/* Makes the rows of a tile run along the axis on which some transposed operand is densest, so that
 * a caller working in small squares reads whole cache lines. Returns whether there is such an
 * operand. This changes the order of the walk. */
bool mt_iterator_tile_transposes(mt_iterator *iterator);

/* Sets each operand's address for the element at `position` of the walk. */
void mt_iterator_locate(const mt_iterator *iterator, int64_t position, char **data);

typedef struct mt_cursor {
    /* The current tile, which is never empty. */
    char *data[MT_MAX_OPERANDS];
    int64_t rows, columns;
    const int64_t *row_strides, *column_strides;
    int64_t position; /* of the tile's first element in the walk */

    const mt_iterator *iterator;
    int64_t end;
    int64_t index[MT_MAX_AXES];
} mt_cursor;

/* Prepares to walk the positions from `first` up to, but not including, `end`. */
void mt_cursor_start(mt_cursor *cursor, const mt_iterator *iterator, int64_t first, int64_t end);

/* Moves to the next tile; false when there is none. */
bool mt_cursor_next(mt_cursor *cursor);

MT_HIDE_END

#endif
