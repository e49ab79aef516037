/* A program as the producer of a reduction's blocks. */
#include "base/parallel.h"
#include "ops/pass/program.h"
#include "ops/pass/reduce_layout.h"

/* A task is about this many additions. */
#define TASK_WORK (1 << 20)

typedef struct source {
    const mt_pass *pass;
    mt_program *program;
    mt_reduce_layout layout;
} source;

/* Moves each tile along the group's axes, to the start of the piece. */
static void move_tiles(const mt_reduce_layout *layout, mt_tile *tiles, const mt_axis_group *group,
                       const mt_piece *piece)
{
    for (int axis = 0; axis < group->count; axis++) {
        int64_t index = piece->at.index[axis];
        index += axis == 0 ? piece->column : axis == 1 ? piece->row : 0;
        for (int k = 0; index != 0 && k < layout->count; k++)
            tiles[layout->used[k]].data += index * group->at[axis]->strides[k];
    }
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
    mt_tile tiles[MT_PASS_ACCESSES];
    for (int k = 0; k < layout->count; k++)
        tiles[layout->used[k]] = (mt_tile){from->pass->accesses[layout->used[k]].data,
                                           layout->dtypes[k],
                                           rows,
                                           columns,
                                           layout->rows->strides[k],
                                           layout->columns->strides[k]};
    move_tiles(layout, tiles, &layout->kept, results);
    move_tiles(layout, tiles, &layout->reduced, elements);
    const void *values = mt_program_run(mt_program_workspace(from->program, worker), tiles);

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

mt_status mt_pass_reduce(mt_context *context, const mt_pass *pass, int node, const mt_view *target,
                         mt_axes axes, const mt_reducer_choice *choice)
{
    int cost = mt_pass_cost(pass, node);
    int64_t work = cost;
    for (int axis = 0; axis < pass->ndim; axis++)
        work = mt_saturating_multiply(work, pass->shape[axis]);
    int workers = mt_workers_for(context, work);
    source from;
    from.pass = pass;
    MT_TRY(mt_program_create(context, &from.program, pass, node, workers));

    mt_reduce_walk walk;
    walk.choice = choice;
    walk.produce = produce;
    walk.source = &from;
    walk.task_elements = TASK_WORK / (4 + cost);
    mt_lay_out_reduction(&from.layout, &walk, pass, mt_program_accesses(from.program),
                         mt_program_capacity(from.program), target, axes);
    mt_status status = mt_reduce_run(context, &walk, workers);
    mt_program_release(context, from.program);
    return status;
}
