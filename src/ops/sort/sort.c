#include "ops/sort/sort.h"

#include "base/checked.h"
#include "ops/reduce/reducers.h"
#include "ops/sort/keys.h"
#include "ops/sort/lines.h"

#include <math.h>
#include <string.h>

enum {
    STRETCH = 1024
};

typedef struct plan {
    mt_key_format format;
    int base;
    bool is_in_place; /* the result's own memory holds the keys or the order */
} plan;

/* Where the zeros and the NaNs of a sorted line begin. */
typedef struct landmarks {
    int64_t zeros, nans;
} landmarks;

/* Keys forget the sign of a zero and the bits of a NaN, so those are copied over in their order. */
static mt_status restore_specials(mt_context *context, const mt_tile *target, const mt_tile *source,
                                  landmarks next)
{
    double values[STRETCH];
    for (int64_t done = 0; done < source->columns; done += STRETCH) {
        mt_tile part = mt_tile_part(source, 0, done, 1, STRETCH);
        mt_pack(values, MT_FLOAT64, &part);
        for (int64_t i = 0; i < part.columns; i++) {
            if (fabs(values[i]) > 0)
                continue;
            int64_t place = isnan(values[i]) ? next.nans++ : next.zeros++;
            if (place < target->columns) /* another thread may be writing to the source */
                memcpy(target->data + place * target->column_stride,
                       part.data + i * part.column_stride, (size_t)mt_dtype_size(part.dtype));
        }
        MT_TRY(mt_poll_unless_task(context, part.columns));
    }
    return MT_OK;
}

static mt_status unpack_restoring(mt_context *context, const mt_tile *tiles, char *keys,
                                  const mt_key_format *format)
{
    const mt_key_loops *loops = format->loops;
    int64_t length = tiles[0].columns;
    for (int64_t row = 0; row < tiles[0].rows; row++, keys += length * loops->size) {
        mt_tile source = mt_line_of(&tiles[0], row), target = mt_line_of(&tiles[1], row);
        landmarks places = {mt_count_keys_below(loops, keys, length, 0),
                            mt_count_keys_below(loops, keys, length, loops->highest)};
        MT_TRY(mt_unpack_keys(context, &target, keys, format));
        MT_TRY(restore_specials(context, &target, &source, places));
    }
    return MT_OK;
}

static mt_status sort_lines(mt_context *context, const mt_tile *tiles, char *scratch,
                            const void *shared)
{
    const plan *job = shared;
    const mt_key_loops *loops = job->format.loops;
    char *keys = job->is_in_place ? tiles[1].data : scratch;
    int64_t length = tiles[0].columns;
    bool is_lossy = false;
    MT_TRY(mt_pack_keys(context, keys, &tiles[0], &job->format, &is_lossy));
    for (int64_t row = 0; row < tiles[0].rows; row++)
        MT_TRY(mt_sort_keys(context, loops, keys + row * length * loops->size, length, length));
    if (is_lossy)
        return unpack_restoring(context, tiles, keys, &job->format);
    return mt_unpack_keys(context, &tiles[1], keys, &job->format);
}

static mt_status order_lines(mt_context *context, const mt_tile *tiles, char *scratch,
                             const void *shared)
{
    const plan *job = shared;
    int64_t length = tiles[0].columns, size = tiles[0].rows * length, base = job->base;
    int64_t *keys = (int64_t *)scratch;
    int64_t *order = job->is_in_place ? (int64_t *)tiles[1].data : keys + size;
    MT_TRY(mt_pack_keys(context, keys, &tiles[0], &job->format, NULL));
    for (int64_t first = 0; first < size; first += length)
        MT_TRY(mt_order_keys(context, order + first, keys + first, length, length));
    for (int64_t first = 0; first < size; first += STRETCH) {
        for (int64_t i = first; i < size && i < first + STRETCH; i++)
            order[i] += base;
        MT_TRY(mt_poll_unless_task(context, STRETCH));
    }
    if (!job->is_in_place)
        mt_unpack(&tiles[1], order, MT_INT64);
    return MT_OK;
}

/* Whether each batch of lines is one dense run of the result. */
static bool has_dense_batches(const mt_view *source, int axis)
{
    return mt_view_size(source) == source->shape[axis] ||
           (axis == source->ndim - 1 && mt_view_is_contiguous(source));
}

mt_status mt_op_sort(mt_context *context, mt_view *result, const mt_view *source,
                     const mt_sorting *how)
{
    MT_TRY(mt_check_computable(context, source->dtype, true));
    plan job = {mt_key_format_of(source->dtype, false, how->descending), 0, false};
    job.is_in_place = job.format.dtype == source->dtype && has_dense_batches(source, how->axis);
    mt_line_work work = {sort_lines, &job, {source, result}, how->axis, 0};
    if (!job.is_in_place)
        work.scratch = mt_saturating_multiply(source->shape[how->axis], job.format.loops->size);
    MT_TRY(mt_view_create(context, result, source->dtype, mt_shape_of(source)));
    return mt_view_keep_if(context, result, mt_run_lines(context, &work));
}

mt_status mt_op_argsort(mt_context *context, mt_view *result, const mt_view *source,
                        const mt_sorting *how)
{
    MT_TRY(mt_check_computable(context, source->dtype, true));
    plan job = {mt_key_format_of(source->dtype, true, how->descending), how->base,
                has_dense_batches(source, how->axis)};
    mt_line_work work = {order_lines, &job, {source, result}, how->axis, 0};
    work.scratch = mt_saturating_multiply(source->shape[how->axis], job.is_in_place ? 8 : 16);
    MT_TRY(mt_view_create(context, result, MT_INT64, mt_shape_of(source)));
    return mt_view_keep_if(context, result, mt_run_lines(context, &work));
}
