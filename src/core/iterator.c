#include "core/iterator.h"
#include "base/checked.h"

#include <string.h>

static void move_axis(mt_iterator *iterator, int from, int to)
{
    iterator->shape[to] = iterator->shape[from];
    for (int k = 0; k < iterator->operands; k++)
        iterator->strides[to][k] = iterator->strides[from][k];
}

static void swap_axes(mt_iterator *iterator, int a, int b)
{
    int64_t length = iterator->shape[a];
    int64_t strides[MT_MAX_OPERANDS];
    memcpy(strides, iterator->strides[a], (size_t)iterator->operands * sizeof strides[0]);
    move_axis(iterator, b, a);
    iterator->shape[b] = length;
    memcpy(iterator->strides[b], strides, (size_t)iterator->operands * sizeof strides[0]);
}

/* Innermost first, without the axes of length 1. */
static void collect_axes(mt_iterator *iterator, const mt_view *const *views, mt_shape shape)
{
    iterator->ndim = 0;
    iterator->size = 1;
    for (int back = 1; back <= shape.ndim; back++) {
        int64_t length = shape.lengths[shape.ndim - back];
        if (length == 1)
            continue;
        for (int k = 0; k < iterator->operands; k++) {
            int own = views[k]->ndim - back;
            bool is_repeated = own < 0 || views[k]->shape[own] == 1;
            iterator->strides[iterator->ndim][k] = is_repeated ? 0 : views[k]->strides[own];
        }
        iterator->shape[iterator->ndim++] = length;
        iterator->size *= length;
    }
}

/* The first operand that moves along both axes decides. */
static bool is_denser(const mt_iterator *iterator, int axis, int other)
{
    for (int k = 0; k < iterator->operands; k++) {
        int64_t here = mt_magnitude(iterator->strides[axis][k]);
        int64_t there = mt_magnitude(iterator->strides[other][k]);
        if (here != 0 && there != 0 && here != there)
            return here < there;
    }
    return false;
}

static void sort_axes(mt_iterator *iterator)
{
    for (int next = 1; next < iterator->ndim; next++)
        for (int axis = next; axis > 0 && is_denser(iterator, axis, axis - 1); axis--)
            swap_axes(iterator, axis, axis - 1);
}

static bool continues(const mt_iterator *iterator, int inner, int outer)
{
    for (int k = 0; k < iterator->operands; k++)
        if (iterator->strides[outer][k] != iterator->strides[inner][k] * iterator->shape[inner])
            return false;
    return true;
}

static void merge_axes(mt_iterator *iterator)
{
    int last = 0;
    for (int axis = 1; axis < iterator->ndim; axis++) {
        if (continues(iterator, last, axis))
            iterator->shape[last] *= iterator->shape[axis];
        else
            move_axis(iterator, axis, ++last);
    }
    iterator->ndim = last + 1;
}

void mt_iterator_init(mt_iterator *iterator, const mt_view *const *views, int count, mt_shape shape,
                      mt_order order)
{
    iterator->operands = count;
    for (int k = 0; k < count; k++)
        iterator->data[k] = views[k]->data;
    collect_axes(iterator, views, shape);
    if (iterator->ndim > 1 && iterator->size > 0) {
        if (order == MT_ORDER_MEMORY)
            sort_axes(iterator);
        merge_axes(iterator);
    }
    for (; iterator->ndim < 2; iterator->ndim++) {
        iterator->shape[iterator->ndim] = 1;
        memset(iterator->strides[iterator->ndim], 0, sizeof iterator->strides[0]);
    }
}

static int densest_axis(const mt_iterator *iterator, int operand)
{
    int best = 0;
    for (int axis = 1; axis < iterator->ndim; axis++) {
        int64_t stride = mt_magnitude(iterator->strides[axis][operand]);
        if (stride != 0 && stride < mt_magnitude(iterator->strides[best][operand]))
            best = axis;
    }
    return best;
}

bool mt_iterator_tile_transposes(mt_iterator *iterator)
{
    for (int k = 0; k < iterator->operands; k++) {
        int densest = densest_axis(iterator, k);
        if (densest == 0)
            continue;
        for (int axis = densest; axis > 1; axis--)
            swap_axes(iterator, axis, axis - 1);
        return true;
    }
    return false;
}

static void split_position(const mt_iterator *iterator, int64_t position, int64_t *index)
{
    for (int axis = 0; axis < iterator->ndim; axis++) {
        index[axis] = position == 0 ? 0 : position % iterator->shape[axis];
        position = position == 0 ? 0 : position / iterator->shape[axis];
    }
}

static void locate_index(const mt_iterator *iterator, const int64_t *index, char **data)
{
    for (int k = 0; k < iterator->operands; k++) {
        int64_t offset = 0;
        for (int axis = 0; axis < iterator->ndim; axis++)
            offset += index[axis] * iterator->strides[axis][k];
        data[k] = iterator->data[k] + offset;
    }
}

void mt_iterator_locate(const mt_iterator *iterator, int64_t position, char **data)
{
    int64_t index[MT_MAX_AXES];
    split_position(iterator, position, index);
    locate_index(iterator, index, data);
}

void mt_cursor_start(mt_cursor *cursor, const mt_iterator *iterator, int64_t first, int64_t end)
{
    cursor->iterator = iterator;
    cursor->position = first;
    cursor->end = end;
    cursor->rows = cursor->columns = 0;
    cursor->column_strides = iterator->strides[0];
    cursor->row_strides = iterator->strides[1];
    split_position(iterator, first < end ? first : 0, cursor->index);
}

/* A tile that is not the last ends at the end of a row. */
static void step_past_tile(mt_cursor *cursor)
{
    const mt_iterator *iterator = cursor->iterator;
    cursor->index[0] = 0;
    cursor->index[1] += cursor->rows;
    for (int axis = 1; cursor->index[axis] == iterator->shape[axis]; axis++) {
        cursor->index[axis] = 0;
        cursor->index[axis + 1]++;
    }
}

bool mt_cursor_next(mt_cursor *cursor)
{
    const mt_iterator *iterator = cursor->iterator;
    cursor->position += cursor->rows * cursor->columns;
    int64_t left = cursor->end - cursor->position;
    if (left <= 0)
        return false;
    if (cursor->rows > 0)
        step_past_tile(cursor);
    locate_index(iterator, cursor->index, cursor->data);

    int64_t width = iterator->shape[0];
    int64_t rows_in_plane = iterator->shape[1] - cursor->index[1];
    cursor->columns = mt_min(width - cursor->index[0], left);
    if (cursor->columns < width)
        cursor->rows = 1;
    else
        cursor->rows = rows_in_plane * width <= left ? rows_in_plane : left / width;
    return true;
}
