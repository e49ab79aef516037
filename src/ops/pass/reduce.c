/* A program as the producer of a reduction's blocks. */
#include "base/memory.h"
#include "base/parallel.h"
#include "ops/pass/program.h"
#include "ops/pass/reduce_layout.h"

/* A task is about this many additions. */
#define TASK_WORK (1 << 20)

typedef struct source {
    mt_program *program;
    mt_reduce_layout layout;
} source;

/* The axes along which a block's first element is not the first, and how far. */
typedef struct place {
    int count;
    int64_t indices[MT_PASS_AXES];
    const int64_t *strides[MT_PASS_AXES];
} place;

static void add_place(place *start, const mt_axis_group *group, const mt_piece *piece)
{
    for (int axis = 0; axis < group->count; axis++) {
        int64_t index = piece->at.index[axis];
        index += axis == 0 ? piece->column : axis == 1 ? piece->row : 0;
        if (index != 0) {
            start->indices[start->count] = index;
            start->strides[start->count++] = group->at[axis]->strides;
        }
    }
}

static const void *run_block(const source *from, int worker, const place *start, int64_t rows,
                             int64_t columns)
{
    const mt_reduce_layout *layout = &from->layout;
    mt_tile tiles[MT_PASS_ACCESSES];
    for (int k = 0; k < layout->count; k++) {
        int64_t offset = 0;
        for (int axis = 0; axis < start->count; axis++)
            offset += start->indices[axis] * start->strides[axis][k];
        tiles[layout->used[k]] =
            (mt_tile){layout->data[k] + offset, layout->dtypes[k],          rows, columns,
                      layout->rows->strides[k], layout->columns->strides[k]};
    }
    return mt_program_run(mt_program_workspace(from->program, worker), tiles);
}

static mt_reduce_block produce(const mt_reduce_walk *walk, int worker, char *buffer,
                               const mt_piece *results, const mt_piece *elements)
{
    const source *from = walk->source;
    const mt_reduce_layout *layout = &from->layout;
    int64_t columns = (layout->columns->is_reduced ? elements : results)->columns;
    int64_t rows = layout->rows->is_reduced ? elements->size : results->size;
    if (walk->joins_rows)
        rows = (layout->rows->is_reduced ? elements : results)->rows;
    place start;
    start.count = 0;
    add_place(&start, &layout->kept, results);
    add_place(&start, &layout->reduced, elements);
    const void *values = run_block(from, worker, &start, rows, columns);

    mt_dtype dtype = walk->choice->reads;
    if (layout->is_turned) {
        mt_tile block = mt_tile_dense((void *)values, dtype, rows, columns);
        block = mt_tile_transposed(&block);
        mt_pack(buffer, dtype, &block);
        values = buffer;
    }
    bool is_across = mt_reduce_is_across(walk->form);
    rows = (is_across ? results : elements)->size;
    columns = (is_across ? elements : results)->size;
    return (mt_reduce_block){values, rows, columns, columns * mt_dtype_size(dtype), 0};
}

/* Copies access k along `count` axes, innermost first, to dense memory. Returns the copy's end. */
static char *copy_axes(char *to, char *from, mt_dtype dtype, mt_walk_axis *const *axes, int count,
                       int k)
{
    const mt_walk_axis *last = axes[count - 1];
    if (count > 2) {
        for (int64_t at = 0; at < last->length; at++)
            to = copy_axes(to, from + at * last->strides[k], dtype, axes, count - 1, k);
        return to;
    }
    mt_tile tile = {from,
                    dtype,
                    count == 2 ? last->length : 1,
                    axes[0]->length,
                    last->strides[k],
                    axes[0]->strides[k]};
    mt_pack(to, dtype, &tile);
    return to + tile.rows * tile.columns * mt_dtype_size(dtype);
}

/* Replaces access k by a copy at `to` that has the columns innermost. */
static void copy_load(mt_reduce_layout *layout, int k, char *to)
{
    mt_walk_axis *axes[MT_PASS_AXES + 4];
    mt_axis_group *groups[] = {&layout->reduced, &layout->kept};
    int count = 0, first = !layout->columns->is_reduced;
    for (int axis = 0; axis < MT_PASS_AXES; axis++)
        for (int g = 0; g < 2; g++)
            if (axis < groups[g ^ first]->count && groups[g ^ first]->at[axis]->strides[k] != 0)
                axes[count++] = groups[g ^ first]->at[axis];
    copy_axes(to, layout->data[k], layout->dtypes[k], axes, count, k);
    layout->data[k] = to;
    int64_t stride = mt_dtype_size(layout->dtypes[k]);
    for (int axis = 0; axis < count; stride *= axes[axis++]->length)
        axes[axis]->strides[k] = stride;
}

static int64_t copy_bytes(const mt_reduce_layout *layout, int k)
{
    int64_t bytes = layout->copied[k] * mt_dtype_size(layout->dtypes[k]);
    return mt_divide_up(bytes, MT_ALIGNMENT) * MT_ALIGNMENT;
}

/* `*memory` is for the caller to free, and may be NULL. */
static mt_status copy_small_loads(mt_context *context, mt_reduce_layout *layout, char **memory)
{
    int64_t bytes = 0;
    for (int k = 0; k < layout->count; k++)
        bytes += copy_bytes(layout, k);
    char *next = *memory = bytes > 0 ? mt_allocate(context, bytes) : NULL;
    if (next == NULL)
        return bytes > 0 ? MT_NO_MEMORY : MT_OK;
    for (int k = 0; k < layout->count; next += copy_bytes(layout, k++))
        if (layout->copied[k] > 0)
            copy_load(layout, k, next);
    return MT_OK;
}

mt_status mt_pass_reduce(mt_context *context, const mt_pass *pass, int node, const mt_view *target,
                         mt_axes axes, const mt_reducer_choice *choice)
{
    int cost = mt_pass_cost(pass, node);
    int64_t work = cost;
    for (int axis = 0; axis < pass->ndim; axis++)
        work = mt_saturating_multiply(work, pass->shape[axis]);
    int workers = mt_workers_for(context, work);
    source from;

    MT_TRY(mt_program_create(context, &from.program, pass, node, workers));

    mt_reduce_walk walk;
    walk.choice = choice;
    walk.produce = produce;
    walk.source = &from;
    walk.task_elements = TASK_WORK / (4 + cost);
    mt_lay_out_reduction(&from.layout, &walk, pass, mt_program_accesses(from.program),
                         mt_program_capacity(from.program), target, axes);
    char *copies;
    mt_status status = copy_small_loads(context, &from.layout, &copies);
    if (status == MT_OK)
        status = mt_reduce_run(context, &walk, workers);
    mt_deallocate(context, copies);
    mt_program_release(context, from.program);
    return status;
}
