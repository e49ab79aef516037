/* Results are grouped in panels, and the elements behind them in chunks. How the work is cut
 * depends on shapes and strides alone, so the number of threads never changes a result. */
#include "ops/fuse/reduce.h"

#include "base/parallel.h"
#include "core/broadcast.h"
#include "core/rearrange.h"
#include "ops/walk/pack.h"
#include "ops/reduce/pairwise.h"

#include <string.h>

enum {
    BUFFER_BYTES = 16384, /* for a block of every operand */
    PANEL_BYTES = 1024,   /* of a panel's cells */
    TREE_BYTES = 12 * PANEL_BYTES,
    TASK_ELEMENTS = 1 << 17
};

typedef struct fused_walk {
    const mt_traced_program *program;
    const mt_reducer_choice *choice;
    mt_iterator kept, reduced; /* over the inputs, then the target */
    bool is_across;            /* a block has a row for each result, rather than a column */
    int64_t capacity;          /* of a block */
    int64_t panel, length;     /* a block's results, and the elements behind each */
    int64_t panels, panels_per_task, chunk;
    /* With several chunks, tasks run in waves on one panel and leave their cells here. */
    int64_t current_panel, first_chunk;
    char *partials;
} fused_walk;

typedef struct panel {
    char *data[MT_MAX_OPERANDS];
    int64_t width;
} panel;

typedef struct task_memory {
    _Alignas(MT_ALIGNMENT) char buffers[BUFFER_BYTES];
    _Alignas(MT_ALIGNMENT) char tree[TREE_BYTES];
    mt_tile packed[MT_MAX_FUSED]; /* what each input's buffer holds */
} task_memory;

static void find_panel(const fused_walk *job, int64_t index, panel *found)
{
    int64_t run = job->kept.shape[0], per_run = mt_divide_up(run, job->panel);
    int64_t first = index % per_run * job->panel;
    mt_iterator_locate(&job->kept, index / per_run * run + first, found->data);
    found->width = mt_min(job->panel, run - first);
}

/* Part of the cursor's tile. It has several rows only when the panel has a single result. */
typedef struct piece {
    int64_t row, column, rows, columns;
} piece;

static mt_tile input_tile(const fused_walk *job, const panel *results, const mt_cursor *at,
                          piece part, int k)
{
    int64_t along = at->column_strides[k], between = job->kept.strides[0][k];
    char *data = results->data[k] + (at->data[k] - job->reduced.data[k]) +
                 part.row * at->row_strides[k] + part.column * along;
    mt_dtype dtype = job->program->dtypes[1 + k];
    if (part.rows > 1)
        return (mt_tile){data, dtype, part.rows, part.columns, at->row_strides[k], along};
    if (job->is_across)
        return (mt_tile){data, dtype, results->width, part.columns, between, along};
    return (mt_tile){data, dtype, part.columns, results->width, along, between};
}

/* A broadcast input shows the same elements to one piece after another. */
static void pack_once(char *buffer, mt_tile *packed, const mt_tile *tile)
{
    if (packed->data != tile->data || packed->rows != tile->rows ||
        packed->columns != tile->columns)
        mt_pack(buffer, tile->dtype, tile);
    *packed = *tile;
}

static void condense_piece(const fused_walk *job, task_memory *memory, void *cells,
                           const panel *results, const mt_cursor *at, piece part)
{
    const mt_traced_program *program = job->program;
    int64_t size = mt_dtype_size(program->dtypes[0]), length = part.rows * part.columns;
    char *buffers = memory->buffers;
    void *operands[MT_MAX_FUSED];
    operands[0] = buffers;
    char *vacant = buffers + job->capacity * size;
    for (int k = 0; k < program->inputs; k++) {
        mt_tile tile = input_tile(job, results, at, part, k);
        int64_t item = mt_dtype_size(tile.dtype);
        bool is_dense = tile.column_stride == item &&
                        (tile.rows == 1 || tile.row_stride == tile.columns * item);
        if (!is_dense)
            pack_once(vacant, &memory->packed[k], &tile);
        operands[1 + k] = is_dense ? tile.data : vacant;
        vacant += job->capacity * item;
    }
    mt_traced_program_run(operands, results->width * length, program);

    int64_t position = at->position + part.row * at->columns + part.column;
    if (job->is_across)
        job->choice->reducer->across(
            cells, &(mt_reduce_block){buffers, results->width, length, length * size, position});
    else
        job->choice->reducer->down(cells, &(mt_reduce_block){buffers, length, results->width,
                                                             results->width * size, position});
}

/* Returns the cells of one chunk of a panel. */
static void *condense(const fused_walk *job, task_memory *memory, const panel *results,
                      int64_t chunk)
{
    mt_pairwise tree =
        mt_pairwise_start(job->choice->reducer, results->width, memory->tree, TREE_BYTES);
    int64_t first = chunk * job->chunk;
    mt_cursor at;
    mt_cursor_start(&at, &job->reduced, first,
                    first + mt_min(job->chunk, job->reduced.size - first));
    while (mt_cursor_next(&at)) {
        int64_t joined =
            job->is_across && job->panel == 1 ? mt_max(job->capacity / at.columns, 1) : 1;
        for (int64_t row = 0; row < at.rows; row += joined) {
            for (int64_t column = 0; column < at.columns; column += job->length) {
                piece part = {row, column, mt_min(joined, at.rows - row),
                              mt_min(job->length, at.columns - column)};
                condense_piece(job, memory, mt_pairwise_slot(&tree), results, &at, part);
                mt_pairwise_push(&tree);
            }
        }
    }
    return mt_pairwise_total(&tree);
}

static void deliver(const fused_walk *job, const panel *results, const void *cells)
{
    _Alignas(MT_ALIGNMENT) char finished[PANEL_BYTES];
    const mt_reducer *reducer = job->choice->reducer;
    int last = job->program->inputs;
    if (reducer->finish)
        reducer->finish(finished, cells, results->width, &job->choice->ending);
    mt_tile target = {results->data[last],       job->choice->result, 1, results->width, 0,
                      job->kept.strides[0][last]};
    mt_unpack(&target, reducer->finish ? finished : cells, (mt_dtype)reducer->result);
}

static void run_panels(void *shared, int64_t index, int worker)
{
    const fused_walk *job = shared;
    task_memory memory;
    panel results;
    memset(memory.packed, 0, sizeof memory.packed);
    int64_t first = index * job->panels_per_task;
    (void)worker;
    for (int64_t k = first; k < mt_min(first + job->panels_per_task, job->panels); k++) {
        find_panel(job, k, &results);
        deliver(job, &results, condense(job, &memory, &results, 0));
    }
}

static void run_chunk(void *shared, int64_t index, int worker)
{
    const fused_walk *job = shared;
    task_memory memory;
    panel results;
    memset(memory.packed, 0, sizeof memory.packed);
    (void)worker;
    find_panel(job, job->current_panel, &results);
    int64_t bytes = results.width * job->choice->reducer->cell_size;
    memcpy(job->partials + index * bytes,
           condense(job, &memory, &results, job->first_chunk + index), (size_t)bytes);
}

static mt_status run_waves(mt_context *context, fused_walk *job, int workers)
{
    task_memory memory;
    panel results;
    find_panel(job, job->current_panel, &results);
    mt_pairwise tree =
        mt_pairwise_start(job->choice->reducer, results.width, memory.tree, TREE_BYTES);
    int64_t chunks = mt_divide_up(job->reduced.size, job->chunk),
            wave = BUFFER_BYTES / tree.slot_size;
    job->partials = memory.buffers;
    mt_status status = MT_OK;
    for (job->first_chunk = 0; job->first_chunk < chunks && status == MT_OK;
         job->first_chunk += wave) {
        int64_t count = mt_min(wave, chunks - job->first_chunk);
        status = mt_parallel(context, count, workers, run_chunk, job);
        for (int64_t k = 0; k < count && status == MT_OK; k++) {
            memcpy(mt_pairwise_slot(&tree), job->partials + k * tree.slot_size,
                   (size_t)tree.slot_size);
            mt_pairwise_push(&tree);
        }
    }
    job->partials = NULL;
    if (status == MT_OK)
        deliver(job, &results, mt_pairwise_total(&tree));
    return status;
}

/* Walks the axes of `shape` that are not `dropped`. */
static MT_NOINLINE mt_status start_iterator(mt_context *context, mt_iterator *iterator,
                                            const mt_traced_program *program, const mt_view *last,
                                            mt_shape shape, mt_axes dropped, mt_order order)
{
    mt_view whole, parts[MT_MAX_FUSED];
    const mt_view *views[MT_MAX_FUSED];
    mt_dims lengths = {0};
    for (int axis = 0; axis < shape.ndim; axis++)
        if (!mt_axes_has(dropped, axis))
            lengths.at[lengths.count++] = shape.lengths[axis];
    for (int k = 0; k < program->inputs; k++) {
        MT_TRY(mt_view_broadcast(context, &whole, program->tensors[k], shape));
        mt_view_drop_axes(&parts[k], &whole, dropped);
        views[k] = &parts[k];
    }
    views[program->inputs] = last;
    mt_iterator_init(iterator, views, program->inputs + 1, mt_shape_of_dims(&lengths), order);
    return MT_OK;
}

/* The first input that moves both ways decides. */
static bool prefers_across(const fused_walk *job)
{
    for (int k = 0; k < job->program->inputs; k++) {
        int64_t along = mt_magnitude(job->reduced.strides[0][k]),
                between = mt_magnitude(job->kept.strides[0][k]);
        if (along != 0 && between != 0)
            return along <= between;
    }
    return job->reduced.shape[0] >= job->kept.shape[0] || job->kept.size == 1;
}

static void lay_out(fused_walk *job)
{
    int64_t bytes_each = mt_dtype_size(job->program->dtypes[0]);
    for (int k = 1; k <= job->program->inputs; k++)
        bytes_each += mt_dtype_size(job->program->dtypes[k]);
    job->capacity = BUFFER_BYTES / bytes_each / MT_ALIGNMENT * MT_ALIGNMENT;
    job->is_across = prefers_across(job);
    int64_t widest = mt_min(job->kept.shape[0], PANEL_BYTES / job->choice->reducer->cell_size);
    if (job->is_across) {
        job->length = mt_min(job->reduced.shape[0], job->capacity);
        job->panel = mt_min(widest, job->capacity / job->length);
    } else {
        job->panel = mt_min(widest, job->capacity);
        job->length = mt_min(MT_MAX_DOWN, job->capacity / job->panel);
    }
    job->panels =
        job->kept.size / job->kept.shape[0] * mt_divide_up(job->kept.shape[0], job->panel);
    job->chunk = mt_max(TASK_ELEMENTS / job->panel / job->length, 1) * job->length;
    job->panels_per_task = mt_max(job->chunk / job->reduced.size, 1);
}

mt_status mt_traced_program_reduce(mt_context *context, const mt_traced_program *program, const mt_view *target,
                            mt_shape shape, mt_axes axes, const mt_reducer_choice *choice)
{
    fused_walk job;
    mt_view corner;
    job.program = program;
    job.choice = choice;
    mt_view_derive(&corner, target);
    MT_TRY(start_iterator(context, &job.kept, program, target, shape, axes, MT_ORDER_MEMORY));
    MT_TRY(start_iterator(context, &job.reduced, program, &corner, shape, ~axes,
                          choice->needs_order ? MT_ORDER_LOGICAL : MT_ORDER_MEMORY));
    lay_out(&job);

    int workers = mt_workers_for(
        context, mt_saturating_multiply(job.kept.size * job.reduced.size, program->cost));
    if (job.reduced.size <= job.chunk)
        return mt_parallel(context, mt_divide_up(job.panels, job.panels_per_task), workers,
                           run_panels, &job);
    for (job.current_panel = 0; job.current_panel < job.panels; job.current_panel++) {
        MT_TRY(run_waves(context, &job, workers));
        MT_TRY(mt_poll(context, TASK_ELEMENTS));
    }
    return MT_OK;
}
