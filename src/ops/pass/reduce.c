/* A program as the producer of a reduction's blocks. Each axis of a block is made the innermost of
 * those kept or of those reduced, so that the walk's pieces run along them. */
#include "base/memory.h"
#include "base/parallel.h"
#include "ops/pass/program.h"
#include "ops/pass/reduce_cut.h"

typedef struct source {
    mt_program *program;
    mt_pass_axes all;
    mt_block_cut cut;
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
    const mt_pass_axes *all = &from->all;
    mt_tile tiles[MT_PASS_ACCESSES];
    for (int k = 0; k < all->count; k++) {
        int64_t offset = 0;
        for (int axis = 0; axis < start->count; axis++)
            offset += start->indices[axis] * start->strides[axis][k];
        tiles[all->used[k]] = (mt_tile){
            all->data[k] + offset,        all->dtypes[k], rows, columns, from->cut.rows->strides[k],
            from->cut.columns->strides[k]};
    }
    return mt_program_run(mt_program_workspace(from->program, worker), tiles);
}

static mt_reduce_block produce(const mt_reduce_walk *walk, int worker, char *buffer,
                               const mt_piece *results, const mt_piece *elements)
{
    const source *from = walk->source;
    const mt_pass_axes *all = &from->all;
    int64_t columns = (from->cut.columns->is_reduced ? elements : results)->columns;
    int64_t rows = from->cut.rows->is_reduced ? elements->size : results->size;
    if (walk->joins_rows)
        rows = (from->cut.rows->is_reduced ? elements : results)->rows;
    place start;
    start.count = 0;
    add_place(&start, &all->kept, results);
    add_place(&start, &all->reduced, elements);
    const void *values = run_block(from, worker, &start, rows, columns);

    mt_dtype dtype = walk->choice->reads;
    if (from->cut.is_turned) {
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
static void copy_load(source *from, int k, char *to)
{
    mt_pass_axes *all = &from->all;
    mt_walk_axis *axes[MT_PASS_AXES + 4];
    mt_axis_group *groups[] = {&all->reduced, &all->kept};
    int count = 0, first = !from->cut.columns->is_reduced;
    for (int axis = 0; axis < MT_PASS_AXES; axis++)
        for (int g = 0; g < 2; g++)
            if (axis < groups[g ^ first]->count && groups[g ^ first]->at[axis]->strides[k] != 0)
                axes[count++] = groups[g ^ first]->at[axis];
    copy_axes(to, all->data[k], all->dtypes[k], axes, count, k);
    all->data[k] = to;
    int64_t stride = mt_dtype_size(all->dtypes[k]);
    for (int axis = 0; axis < count; stride *= axes[axis++]->length)
        axes[axis]->strides[k] = stride;
}

static int64_t copy_bytes(const source *from, int k)
{
    if (!mt_cut_copies(&from->all, &from->cut, k))
        return 0;
    int64_t bytes = from->all.distinct[k] * mt_dtype_size(from->all.dtypes[k]);
    return mt_divide_up(bytes, MT_ALIGNMENT) * MT_ALIGNMENT;
}

/* `*memory` is for the caller to free, and may be NULL. */
static mt_status copy_small_loads(mt_context *context, source *from, char **memory)
{
    int64_t total = 0;
    for (int k = 0; k < from->all.count; k++)
        total += copy_bytes(from, k);
    char *next = *memory = total > 0 ? mt_allocate(context, total) : NULL;
    if (next == NULL)
        return total > 0 ? MT_NO_MEMORY : MT_OK;
    for (int k = 0; k < from->all.count; k++) {
        int64_t bytes = copy_bytes(from, k);
        if (bytes > 0)
            copy_load(from, k, next);
        next += bytes;
    }
    return MT_OK;
}

/* Its one operand is the target, which stays put along the reduced axes. */
static void start_iterator(mt_iterator *iterator, const mt_axis_group *group, char *target)
{
    iterator->operands = 1;
    iterator->data[0] = target;
    iterator->ndim = group->count;
    iterator->size = group->size;
    for (int k = 0; k < group->count; k++) {
        iterator->shape[k] = group->at[k]->length;
        iterator->strides[k][0] = group->at[k]->target_stride;
    }
}

/* Whether the target, or an access that the next row of results shares, is strided along a row. */
static bool suits_bands(const source *from, int64_t panel)
{
    const mt_pass_axes *all = &from->all;
    const mt_walk_axis *inner = all->kept.at[0], *outer = all->kept.at[1];
    if (outer->length == 1)
        return false;
    for (int k = 0; k < all->count && inner->length > panel; k++)
        if (outer->strides[k] == 0 && inner->strides[k] != 0 &&
            from->cut.columns->strides[k] != mt_dtype_size(all->dtypes[k]))
            return true;
    return mt_magnitude(outer->target_stride) < mt_magnitude(inner->target_stride);
}

static mt_status run_walk(mt_context *context, const source *from, const mt_view *target,
                          const mt_reducer_choice *choice, int cost, int workers)
{
    const mt_block_cut *cut = &from->cut;
    mt_reduce_walk walk;
    walk.choice = choice;
    walk.produce = produce;
    walk.source = from;
    start_iterator(&walk.kept, &from->all.kept, target->data);
    start_iterator(&walk.reduced, &from->all.reduced, target->data);
    walk.form = cut->form;
    walk.fold = cut->fold;
    walk.panel = walk.length = 1;
    *(cut->columns->is_reduced ? &walk.length : &walk.panel) *= cut->width;
    *(cut->rows->is_reduced ? &walk.length : &walk.panel) *= cut->height;
    walk.task_elements = MT_TASK_WORK / (cost + MT_COST_PER_WORK);
    walk.joins_rows = cut->columns->is_reduced == cut->rows->is_reduced;
    walk.is_banded = !walk.joins_rows && suits_bands(from, walk.panel);
    return mt_reduce_run(context, &walk, workers);
}

mt_status mt_pass_reduce(mt_context *context, const mt_pass *pass, int node, const mt_view *target,
                         mt_axes axes, const mt_reducer_choice *choice)
{
    int cost = mt_pass_cost(pass, node);
    int64_t work = 1 + cost / MT_COST_PER_WORK;
    for (int axis = 0; axis < pass->ndim; axis++)
        work = mt_saturating_multiply(work, pass->shape[axis]);
    int workers = mt_workers_for(context, work);
    source from;
    MT_TRY(mt_program_create(context, &from.program, pass, node, workers));
    mt_pass_axes_init(&from.all, pass, mt_program_accesses(from.program), target, axes,
                      choice->needs_order);
    from.cut = mt_choose_cut(&from.all, choice, mt_program_capacity(from.program));
    mt_pass_axes_promote(&from.all, from.cut.rows);
    mt_pass_axes_promote(&from.all, from.cut.columns);

    char *copies;
    mt_status status = copy_small_loads(context, &from, &copies);
    if (status == MT_OK)
        status = run_walk(context, &from, target, choice, cost, workers);
    mt_deallocate(context, copies);
    mt_program_release(context, from.program);
    return status;
}
