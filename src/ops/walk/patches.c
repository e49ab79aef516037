#include "ops/walk/patches.h"

#include "kernel/move.h"

/* A patch is about this many additions: short enough to poll after, long enough to hide its start.
 */
#define PATCH_WORK (1 << 18)
#define MIN_PATCH_SIZE 1024
#define MAX_PATCH_SIZE (1 << 16)
#define TRANSPOSED_ROWS 256

/* Below this many elements a tile costs more to reach than to compute. */
#define TINY_TILE 32

/* A target of this many bytes would push itself out of a last-level cache. Streaming pays sooner
 * in a transposed walk, whose stores no prefetcher can follow. */
#define STREAM_BYTES (24 << 20)
#define TRANSPOSED_STREAM_BYTES (6 << 20)
#define STREAM_ROW_BYTES 1024

static void swap(int64_t *a, int64_t *b)
{
    int64_t old = *a;
    *a = *b;
    *b = old;
}

/* Makes the rows of a tiny tile run along the nearest long axis instead. */
static void enlarge_tiles(mt_iterator *iterator)
{
    if (iterator->shape[0] * iterator->shape[1] >= TINY_TILE)
        return;
    int axis = 2;
    while (axis < iterator->ndim && iterator->shape[axis] < TINY_TILE)
        axis++;
    if (axis == iterator->ndim)
        return;
    swap(&iterator->shape[1], &iterator->shape[axis]);
    for (int k = 0; k < iterator->operands; k++)
        swap(&iterator->strides[1][k], &iterator->strides[axis][k]);
}

void mt_patches_plan(mt_patches *patches, const mt_view *const *views, int count, int cost)
{
    mt_iterator *iterator = &patches->iterator;
    mt_iterator_init(iterator, views, count, mt_shape_of(views[0]), MT_ORDER_MEMORY);
    patches->views = views;
    patches->is_transposed = mt_iterator_tile_transposes(iterator);
    enlarge_tiles(iterator);

    int64_t columns = iterator->shape[0], rows = iterator->shape[1];
    patches->band_size = iterator->size;
    patches->strip_columns = columns;
    patches->strips = patches->count = 1;
    if (iterator->size <= MIN_PATCH_SIZE)
        return;

    int64_t size = mt_min(mt_max(PATCH_WORK / mt_max(cost, 1), MIN_PATCH_SIZE), MAX_PATCH_SIZE);
    int64_t least_rows = patches->is_transposed ? mt_min(rows, TRANSPOSED_ROWS) : 1;
    patches->strip_columns = mt_min(columns, mt_divide_up(size / least_rows, 64) * 64);
    patches->strips = mt_divide_up(columns, patches->strip_columns);
    int64_t band_rows = mt_max(size / patches->strip_columns / least_rows, 1) * least_rows;
    patches->band_size = mt_saturating_multiply(band_rows, columns);
    patches->count = mt_divide_up(iterator->size, patches->band_size) * patches->strips;
}

bool mt_patches_should_stream(const mt_patches *patches)
{
    const mt_iterator *iterator = &patches->iterator;
    int64_t size = mt_dtype_size(patches->views[0]->dtype);
    bool scatters = patches->is_transposed && iterator->shape[1] > MT_MAX_CHANNELS;
    return iterator->size * size >= (scatters ? TRANSPOSED_STREAM_BYTES : STREAM_BYTES) &&
           iterator->strides[0][0] == size && iterator->shape[0] * size >= STREAM_ROW_BYTES &&
           mt_moves()->stream != NULL;
}

void mt_patch_start(mt_patch *patch, const mt_patches *patches, int64_t index)
{
    int64_t first = index / patches->strips * patches->band_size;
    int64_t end = first + mt_min(patches->band_size, patches->iterator.size - first);
    patch->patches = patches;
    patch->first_column = index % patches->strips * patches->strip_columns;
    mt_cursor_start(&patch->cursor, &patches->iterator, first, end);
}

bool mt_patch_next(mt_patch *patch, mt_tile *tiles)
{
    const mt_patches *patches = patch->patches;
    mt_cursor *at = &patch->cursor;
    if (!mt_cursor_next(at))
        return false;
    for (int k = 0; k < patches->iterator.operands; k++) {
        mt_tile band = {at->data[k], patches->views[k]->dtype, at->rows,
                        at->columns, at->row_strides[k],       at->column_strides[k]};
        tiles[k] = mt_tile_part(&band, 0, patch->first_column, at->rows, patches->strip_columns);
    }
    return true;
}
