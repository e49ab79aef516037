/* The best k elements of a line lie in the k groups whose own best are best. So one pass of nanmax
 * over groups leaves few to order, whatever the data. */
#include "ops/sort/sort.h"

#include "base/checked.h"
#include "ops/reduce/reducers.h"
#include "ops/sort/keys.h"
#include "ops/sort/lines.h"

#include <string.h>

enum {
    SMALLEST_GROUP = 32,
    LARGEST_GROUP = 1024,
    GROUPS_AT_ONCE = 64
};

typedef struct plan {
    mt_key_format format;
    mt_reducer_choice best;
    int64_t count; /* the k */
    int64_t group; /* 0 when the whole line is ordered */
    int64_t room;  /* for keys, and as much again for their order */
    int base;
} plan;

/* Writes the key of each group's best element. */
static mt_status summarise(mt_context *context, const plan *job, int64_t *keys, const mt_tile *line)
{
    int64_t buffer[LARGEST_GROUP], cells[GROUPS_AT_ONCE], size = mt_dtype_size(job->best.reads);
    bool is_direct = line->dtype == job->best.reads && line->column_stride == size;
    int64_t most = is_direct ? GROUPS_AT_ONCE : LARGEST_GROUP / job->group;
    for (int64_t done = 0; done < line->columns;) {
        int64_t left = line->columns - done, width = mt_min(job->group, left);
        int64_t groups = mt_min(most, left / width);
        mt_tile part = mt_tile_part(line, 0, done, 1, groups * width);
        if (!is_direct)
            mt_pack(buffer, job->best.reads, &part);
        const char *data = is_direct ? part.data : (const char *)buffer;
        job->best.reducer->across(cells, &(mt_reduce_block){data, groups, width, width * size, 0});
        mt_tile bests = {(char *)cells, job->best.reads, 1, groups, 0, size};
        MT_TRY(mt_pack_keys(NULL, keys + done / job->group, &bests, &job->format, NULL));
        MT_TRY(mt_poll_unless_task(context, part.columns));
        done += part.columns;
    }
    return MT_OK;
}

/* Starts `order` with the positions of the line's best. `chosen` has room for k groups' numbers. */
static mt_status order_by_groups(mt_context *context, const plan *job, int64_t *order,
                                 int64_t *keys, int64_t *chosen, const mt_tile *line)
{
    int64_t count = job->count, candidates = 0;
    MT_TRY(summarise(context, job, keys, line));
    MT_TRY(mt_order_keys(context, order, keys, mt_divide_up(line->columns, job->group), count));
    memcpy(chosen, order, (size_t)count * sizeof *chosen);
    MT_TRY(mt_sort_keys(context, job->format.loops, chosen, count, count));
    for (int64_t i = 0; i < count; i++) {
        mt_tile part = mt_tile_part(line, 0, chosen[i] * job->group, 1, job->group);
        MT_TRY(mt_pack_keys(context, keys + candidates, &part, &job->format, NULL));
        candidates += part.columns;
    }
    MT_TRY(mt_order_keys(context, order, keys, candidates, count));
    for (int64_t i = 0; i < count; i++)
        order[i] = chosen[order[i] / job->group] * job->group + order[i] % job->group;
    return MT_OK;
}

static mt_status select_lines(mt_context *context, const mt_tile *tiles, char *scratch,
                              const void *shared)
{
    const plan *job = shared;
    int64_t *keys = (int64_t *)scratch, *order = keys + job->room;
    for (int64_t row = 0; row < tiles[0].rows; row++) {
        mt_tile line = mt_line_of(&tiles[0], row), values = mt_line_of(&tiles[1], row);
        mt_tile positions = mt_line_of(&tiles[2], row);
        if (job->group > 0) {
            MT_TRY(order_by_groups(context, job, order, keys, order + job->room, &line));
        } else {
            MT_TRY(mt_pack_keys(context, keys, &line, &job->format, NULL));
            MT_TRY(mt_order_keys(context, order, keys, line.columns, job->count));
        }
        for (int64_t i = 0; i < job->count; i++) {
            memcpy(values.data + i * values.column_stride,
                   line.data + order[i] * line.column_stride, (size_t)mt_dtype_size(line.dtype));
            *(int64_t *)(positions.data + i * positions.column_stride) = order[i] + job->base;
            MT_TRY(mt_poll_in_pass(context, i));
        }
    }
    return MT_OK;
}

/* About the square root of length / k, which balances the groups against the candidates. */
static int64_t group_size(int64_t length, int64_t count)
{
    int64_t share = length / mt_max(count, 1), group = SMALLEST_GROUP;
    if (share < 2 * SMALLEST_GROUP)
        return 0;
    while (group < LARGEST_GROUP && 2 * group * group <= share)
        group *= 2;
    return group;
}

static mt_status create_results(mt_context *context, mt_view *results, const mt_view *source,
                                int axis, int64_t count)
{
    mt_view model;
    mt_view_alias(&model, source);
    model.shape[axis] = count;
    MT_TRY(mt_view_create(context, &results[0], source->dtype, mt_shape_of(&model)));
    return mt_view_keep_if(context, &results[0],
                           mt_view_create(context, &results[1], MT_INT64, mt_shape_of(&model)));
}

mt_status mt_op_topk(mt_context *context, mt_view *results, const mt_view *source, int64_t count,
                     const mt_sorting *how)
{
    int64_t length = source->shape[how->axis];
    if (count < 0 || count > length)
        return mt_fail(context, MT_INVALID,
                       "k must be from 0 to the length of axis %d of shape %s, got %lld",
                       how->axis + 1, MT_SHAPE_TEXT(source), (long long)count);
    plan job = {.count = count, .group = group_size(length, count), .base = how->base};
    MT_TRY(mt_check_computable(context, source->dtype, true));
    MT_TRY(mt_choose_reducer(context, &job.best, how->descending ? MT_NANMAX : MT_NANMIN,
                             source->dtype, MT_NO_DTYPE, MT_NO_DTYPE));
    job.format = mt_key_format_of(source->dtype, true, how->descending);
    job.room = job.group > 0 ? mt_max(mt_divide_up(length, job.group), count * job.group) : length;

    mt_line_work work = {select_lines, &job, {source, &results[0], &results[1]}, how->axis, 0};
    /* Keys, their order, and the chosen groups, which take under a byte for each key. */
    work.scratch = mt_saturating_multiply(job.room, 2 * sizeof(int64_t) + 1);
    MT_TRY(create_results(context, results, source, how->axis, count));
    mt_status status = mt_view_keep_if(context, &results[0], mt_run_lines(context, &work));
    return mt_view_keep_if(context, &results[1], status);
}
