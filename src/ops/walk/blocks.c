/* Each tile of a patch is cut into blocks that fit the buffers. Long rows get a call of the kernel
 * each, so that operands with contiguous rows stay where they are; short rows share one call. */
#include "ops/walk/blocks.h"

#include "base/memory.h"
#include "base/parallel.h"
#include "kernel/move.h"
#include "ops/walk/patches.h"

/* The buffers are on a task's stack, and within the first-level cache, unless a block of
 * MIN_BLOCK elements would not fit there. */
#define STACK_BYTES 24576
#define MIN_BLOCK 128
#define MAX_BLOCK 2048

/* Block sizes are multiples of this, which keeps every buffer aligned. */
#define BLOCK_STEP MT_ALIGNMENT

/* A row of this many elements is worth a call of its own. */
#define LONG_ROW 48

typedef struct block_plan {
    const mt_blockwise *work;
    mt_patches patches;
    int count;                             /* of the kernel's operands */
    int total;                             /* with the mask */
    const mt_view *views[MT_MAX_OPERANDS]; /* the operands, then the mask */
    mt_dtype dtypes[MT_MAX_OPERANDS];
    int64_t offsets[MT_MAX_OPERANDS]; /* of each one's buffer, or -1 if it is used in place */
    int64_t bytes;
    int64_t rows, columns; /* of a whole block */
    bool calls_each_row;
    bool streams; /* the one output, from its buffer */
    char *heap;   /* `bytes` for each worker, or NULL when the stack will do */
} block_plan;

static bool needs_buffer(const block_plan *plan, int k)
{
    const mt_iterator *iterator = &plan->patches.iterator;
    int64_t size = mt_dtype_size(plan->dtypes[k]);
    if (plan->streams && k == 0)
        return true;
    if (plan->work->where && (k < plan->work->outputs || k == plan->count))
        return true;
    if (!mt_blockwise_takes(plan->work, k, plan->views[k]->dtype) ||
        iterator->strides[0][k] != size)
        return true;
    return !plan->calls_each_row && iterator->shape[1] > 1 &&
           iterator->strides[1][k] != iterator->shape[0] * size;
}

static int64_t buffer_bytes_each(const block_plan *plan)
{
    int64_t bytes = 0;
    for (int k = 0; k < plan->total; k++)
        if (needs_buffer(plan, k))
            bytes += mt_dtype_size(plan->dtypes[k]);
    return bytes;
}

static void place_buffers(block_plan *plan, int64_t capacity)
{
    plan->bytes = 0;
    for (int k = 0; k < plan->total; k++) {
        plan->offsets[k] = needs_buffer(plan, k) ? plan->bytes : -1;
        if (plan->offsets[k] >= 0)
            plan->bytes += capacity * mt_dtype_size(plan->dtypes[k]);
    }
}

static void shape_blocks(block_plan *plan)
{
    const mt_iterator *iterator = &plan->patches.iterator;
    plan->rows = iterator->shape[1];
    plan->columns = iterator->shape[0];
    plan->calls_each_row = plan->columns >= LONG_ROW;
    int64_t bytes_each = buffer_bytes_each(plan);
    int64_t tile_size = plan->rows * plan->columns;
    if (bytes_each == 0 || tile_size <= BLOCK_STEP) {
        place_buffers(plan, BLOCK_STEP);
        return;
    }
    bool is_transposed = plan->patches.is_transposed;
    int64_t capacity = mt_max(STACK_BYTES / bytes_each / BLOCK_STEP * BLOCK_STEP, MIN_BLOCK);
    if (!is_transposed)
        capacity = mt_min(capacity, MAX_BLOCK);
    int64_t least_rows = is_transposed ? mt_min(plan->rows, 32) : 1;
    int64_t widest = mt_max(capacity / least_rows / BLOCK_STEP, 1) * BLOCK_STEP;
    plan->columns = mt_min(plan->columns, widest);
    plan->rows = capacity / plan->columns;
    if (plan->rows > 16)
        plan->rows -= plan->rows % 16;
    place_buffers(plan, capacity);
}

/* Streaming through a buffer stops reads and writes from overlapping, so it pays only where there
 * is little to read or the walk is transposed. An output that is an input is in the cache already.
 */
static bool should_stream(const block_plan *plan)
{
    const mt_blockwise *work = plan->work;
    const mt_view *output = work->views[0];
    if (work->outputs != 1 || work->where || output->dtype != work->dtypes[0] ||
        !mt_patches_should_stream(&plan->patches))
        return false;
    double read = 0;
    for (int k = 1; k < plan->count; k++) {
        if (work->views[k]->data == output->data)
            return false;
        read += (double)mt_view_bytes(work->views[k]);
    }
    return plan->patches.is_transposed || read <= (double)mt_view_bytes(output) / 2;
}

static void make_plan(block_plan *plan, const mt_blockwise *work)
{
    plan->work = work;
    plan->count = plan->total = work->outputs + work->inputs;
    for (int k = 0; k < plan->count; k++) {
        plan->views[k] = work->views[k];
        plan->dtypes[k] = work->dtypes[k];
    }
    if (work->where) {
        plan->views[plan->total] = work->where;
        plan->dtypes[plan->total++] = MT_BOOL;
    }
    plan->heap = NULL;
    mt_patches_plan(&plan->patches, plan->views, plan->total, work->cost);
    plan->streams = should_stream(plan);
    shape_blocks(plan);
}

/* One task's buffers, and the elements that each holds now. */
typedef struct workspace {
    const block_plan *plan;
    char *memory;
    struct contents {
        const char *data;
        int64_t rows, columns;
    } packed[MT_MAX_OPERANDS];
} workspace;

/* A broadcast input shows the same elements to block after block, and is packed only once. */
static void pack_input(workspace *space, int k, const mt_tile *tile)
{
    struct contents *packed = &space->packed[k];
    if (packed->data == tile->data && packed->rows >= tile->rows &&
        (tile->rows == 1 ? packed->columns >= tile->columns : packed->columns == tile->columns))
        return;
    mt_pack(space->memory + space->plan->offsets[k], space->plan->dtypes[k], tile);
    *packed = (struct contents){tile->data, tile->rows, tile->columns};
}

static void call_kernel(const workspace *space, const mt_tile *tiles)
{
    const block_plan *plan = space->plan;
    int64_t calls = plan->calls_each_row ? tiles[0].rows : 1;
    int64_t length = plan->calls_each_row ? tiles[0].columns : tiles[0].rows * tiles[0].columns;
    char *starts[MT_MAX_OPERANDS];
    int64_t steps[MT_MAX_OPERANDS];
    for (int k = 0; k < plan->count; k++) {
        bool is_in_place = plan->offsets[k] < 0;
        starts[k] = is_in_place ? tiles[k].data : space->memory + plan->offsets[k];
        steps[k] = is_in_place ? tiles[k].row_stride : length * mt_dtype_size(plan->dtypes[k]);
    }
    void *operands[MT_MAX_OPERANDS];
    for (int64_t call = 0; call < calls; call++) {
        for (int k = 0; k < plan->count; k++)
            operands[k] = starts[k] + call * steps[k];
        plan->work->kernel(operands, length, plan->work->parameters);
    }
}

static void run_block(workspace *space, const mt_tile *tiles)
{
    const block_plan *plan = space->plan;
    for (int k = plan->work->outputs; k < plan->total; k++)
        if (plan->offsets[k] >= 0)
            pack_input(space, k, &tiles[k]);
    call_kernel(space, tiles);
    for (int k = 0; k < plan->work->outputs; k++) {
        if (plan->work->where)
            mt_unpack_where(&tiles[k], space->memory + plan->offsets[k], plan->dtypes[k],
                            (const uint8_t *)space->memory + plan->offsets[plan->count]);
        else if (plan->streams)
            mt_unpack_streaming(&tiles[k], space->memory + plan->offsets[k]);
        else if (plan->offsets[k] >= 0)
            mt_unpack(&tiles[k], space->memory + plan->offsets[k], plan->dtypes[k]);
    }
}

static void run_tile(workspace *space, const mt_tile *tiles)
{
    const block_plan *plan = space->plan;
    mt_tile block[MT_MAX_OPERANDS];
    for (int64_t row = 0; row < tiles[0].rows; row += plan->rows) {
        for (int64_t column = 0; column < tiles[0].columns; column += plan->columns) {
            block[0] = mt_tile_part(&tiles[0], row, column, plan->rows, plan->columns);
            for (int k = 1; k < plan->total; k++)
                block[k] = mt_tile_part(&tiles[k], row, column, plan->rows, plan->columns);
            run_block(space, block);
        }
    }
}

static void run_patch(void *job, int64_t index, int worker)
{
    const block_plan *plan = job;
    _Alignas(MT_ALIGNMENT) char stack[STACK_BYTES];
    workspace space;
    space.plan = plan;
    space.memory = plan->heap ? plan->heap + worker * plan->bytes : stack;
    for (int k = 0; k < plan->total; k++)
        space.packed[k] = (struct contents){NULL, 0, 0};

    mt_patch patch;
    mt_tile tiles[MT_MAX_OPERANDS];
    for (mt_patch_start(&patch, &plan->patches, index); mt_patch_next(&patch, tiles);)
        run_tile(&space, tiles);
    if (plan->streams)
        mt_moves()->finish_streams();
}

mt_status mt_blocks_run(mt_context *context, const mt_blockwise *work)
{
    block_plan plan;
    make_plan(&plan, work);
    int64_t cost = mt_saturating_multiply(plan.patches.iterator.size, mt_max(work->cost, 1));
    int workers = mt_workers_for(context, cost);
    if (plan.bytes > STACK_BYTES && !(plan.heap = mt_allocate(context, plan.bytes * workers)))
        return MT_NO_MEMORY;
    mt_status status = mt_parallel(context, plan.patches.count, workers, run_patch, &plan);
    if (plan.heap)
        mt_deallocate(context, plan.heap);
    return status;
}
