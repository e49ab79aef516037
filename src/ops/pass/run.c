/* The walk of a pass that only stores. The axes are ordered as the first store has them in memory,
 * and merged. A block has its columns along the first and its rows along one other, and a task is a
 * run of blocks. */
#include "base/bits.h"
#include "base/parallel.h"
#include "ops/pass/program.h"

/* Below this many elements a block costs more to reach than to compute. */
#define TINY_BLOCK 128

/* Rows that share cache lines go together, up to this many. */
#define TRANSPOSED_ROWS 16

/* Blocks that cut a row start at multiples of this, which keeps them aligned if the row is. */
#define COLUMN_STEP 256

typedef struct walk {
    const mt_pass *pass;
    mt_program *program;
    int ndim, row_axis, count;
    uint8_t used[MT_PASS_ACCESSES];
    int axes[MT_PASS_AXES]; /* the axis of the pass whose strides each has, or -1 */
    int64_t shape[MT_PASS_AXES];
    int64_t extents[MT_PASS_AXES], blocks[MT_PASS_AXES]; /* of one block, and how many there are */
    int64_t total, task_blocks;
} walk;

static int64_t stride_of(const walk *plan, int access, int axis)
{
    return plan->axes[axis] < 0 ? 0 : plan->pass->accesses[access].strides[plan->axes[axis]];
}

static void order_axes(walk *plan)
{
    const mt_pass *pass = plan->pass;
    const int64_t *strides = pass->accesses[pass->stores[0].access].strides;
    plan->ndim = 0;
    for (int axis = pass->ndim - 1; axis >= 0; axis--) {
        if (pass->shape[axis] == 1)
            continue;
        int at = plan->ndim++;
        for (; at > 0 && mt_magnitude(strides[plan->axes[at - 1]]) > mt_magnitude(strides[axis]);
             at--)
            plan->axes[at] = plan->axes[at - 1];
        plan->axes[at] = axis;
    }
}

static bool continues(const walk *plan, int inner, int outer)
{
    for (int k = 0; k < plan->count; k++)
        if (stride_of(plan, plan->used[k], outer) !=
            stride_of(plan, plan->used[k], inner) * plan->shape[inner])
            return false;
    return true;
}

static void merge_axes(walk *plan)
{
    int kept = 0;
    for (int axis = 0; axis < plan->ndim; axis++) {
        int64_t length = plan->pass->shape[plan->axes[axis]];
        if (kept > 0 && continues(plan, kept - 1, axis)) {
            plan->shape[kept - 1] *= length;
        } else {
            plan->axes[kept] = plan->axes[axis];
            plan->shape[kept++] = length;
        }
    }
    for (; kept < 2; kept++) {
        plan->axes[kept] = -1;
        plan->shape[kept] = 1;
    }
    plan->ndim = kept;
}

/* An axis along which some access is denser than along the columns, or 0. */
static int find_transposed_axis(const walk *plan)
{
    for (int k = 0; k < plan->count; k++) {
        int64_t least = mt_magnitude(stride_of(plan, plan->used[k], 0));
        int densest = 0;
        for (int axis = 1; axis < plan->ndim; axis++) {
            int64_t stride = mt_magnitude(stride_of(plan, plan->used[k], axis));
            if (stride != 0 && stride < least) {
                least = stride;
                densest = axis;
            }
        }
        if (densest > 0)
            return densest;
    }
    return 0;
}

static void choose_row_axis(walk *plan, int transposed_axis)
{
    plan->row_axis = transposed_axis > 0 ? transposed_axis : 1;
    for (int axis = 1; axis < plan->ndim; axis++)
        if (plan->shape[0] * plan->shape[plan->row_axis] < TINY_BLOCK &&
            plan->shape[axis] > plan->shape[plan->row_axis])
            plan->row_axis = axis;
}

static void start_tiles(const walk *plan, mt_tile *tiles, int64_t rows, int64_t columns)
{
    for (int k = 0; k < plan->count; k++) {
        int access = plan->used[k];
        tiles[access] = (mt_tile){plan->pass->accesses[access].data,
                                  plan->pass->accesses[access].dtype,
                                  rows,
                                  columns,
                                  stride_of(plan, access, plan->row_axis),
                                  stride_of(plan, access, 0)};
    }
}

/* Makes blocks as large as a task, if the program needs no buffers for them. */
static bool shape_large_blocks(walk *plan, int64_t task_size, int64_t least_rows)
{
    int64_t length = plan->shape[0], rows = least_rows, columns = length, fewest = length;
    if (length < task_size / least_rows) {
        rows = mt_min(plan->shape[plan->row_axis], task_size / length);
    } else {
        columns = mt_divide_up(length, mt_divide_up(length, mt_divide_up(task_size, least_rows)));
        columns = mt_min(mt_divide_up(columns, COLUMN_STEP) * COLUMN_STEP, length);
        fewest = (length - 1) % columns + 1;
    }
    mt_tile tiles[MT_PASS_ACCESSES];
    start_tiles(plan, tiles, rows, fewest);
    rows = mt_min(rows, mt_program_unbuffered_rows(plan->program, tiles));
    if (rows * columns <= mt_program_capacity(plan->program))
        return false;
    plan->extents[0] = columns;
    plan->extents[plan->row_axis] = rows;
    return true;
}

static void shape_blocks(walk *plan, int64_t task_size)
{
    for (int axis = 0; axis < plan->ndim; axis++)
        plan->extents[axis] = 1;
    int transposed_axis = find_transposed_axis(plan);
    int64_t capacity = mt_program_capacity(plan->program);
    /* Short rows of a few channels would make small blocks, and may be read in place instead. */
    plan->row_axis = 1;
    if (transposed_axis > 1 && plan->shape[0] * plan->shape[transposed_axis] <= capacity &&
        shape_large_blocks(plan, task_size, 1))
        return;
    choose_row_axis(plan, transposed_axis);
    int64_t rows = plan->shape[plan->row_axis];
    int64_t least_rows = plan->row_axis == transposed_axis ? mt_min(rows, TRANSPOSED_ROWS) : 1;
    if (plan->shape[0] * rows <= capacity) {
        plan->extents[0] = plan->shape[0];
        plan->extents[plan->row_axis] = rows;
    } else if (!shape_large_blocks(plan, task_size, least_rows)) {
        plan->extents[0] = mt_min(plan->shape[0], mt_max(capacity / least_rows / 64, 1) * 64);
        plan->extents[plan->row_axis] = mt_min(rows, capacity / plan->extents[0]);
    }
}

static void count_blocks(walk *plan, int64_t task_size)
{
    plan->total = 1;
    for (int axis = 0; axis < plan->ndim; axis++) {
        plan->blocks[axis] = mt_divide_up(plan->shape[axis], plan->extents[axis]);
        plan->total *= plan->blocks[axis];
    }
    plan->task_blocks = mt_max(task_size / (plan->extents[0] * plan->extents[plan->row_axis]), 1);
}

static void shift_tiles(const walk *plan, mt_tile *tiles, int axis, int64_t distance)
{
    for (int k = 0; k < plan->count && distance != 0; k++)
        tiles[plan->used[k]].data += distance * stride_of(plan, plan->used[k], axis);
}

/* `at` is the position of a block's first element. There is a next block. */
static void advance(const walk *plan, mt_tile *tiles, int64_t *at)
{
    int axis = 0;
    for (; at[axis] + plan->extents[axis] >= plan->shape[axis]; axis++) {
        shift_tiles(plan, tiles, axis, -at[axis]);
        at[axis] = 0;
    }
    shift_tiles(plan, tiles, axis, plan->extents[axis]);
    at[axis] += plan->extents[axis];
}

static void trim_tiles(const walk *plan, mt_tile *tiles, const int64_t *at)
{
    int axis = plan->row_axis;
    int64_t rows = mt_min(plan->extents[axis], plan->shape[axis] - at[axis]);
    int64_t columns = mt_min(plan->extents[0], plan->shape[0] - at[0]);
    if (rows == tiles[plan->used[0]].rows && columns == tiles[plan->used[0]].columns)
        return;
    for (int k = 0; k < plan->count; k++) {
        tiles[plan->used[k]].rows = rows;
        tiles[plan->used[k]].columns = columns;
    }
}

static void run_task(void *job, int64_t index, int worker)
{
    const walk *plan = job;
    mt_workspace *space = mt_program_workspace(plan->program, worker);
    mt_tile tiles[MT_PASS_ACCESSES];
    start_tiles(plan, tiles, plan->extents[plan->row_axis], plan->extents[0]);
    int64_t at[MT_PASS_AXES] = {0}, first = index * plan->task_blocks;
    int64_t left = mt_min(plan->task_blocks, plan->total - first);
    for (int axis = 0; first > 0; first /= plan->blocks[axis++]) {
        at[axis] = first % plan->blocks[axis] * plan->extents[axis];
        shift_tiles(plan, tiles, axis, at[axis]);
    }
    for (;; advance(plan, tiles, at)) {
        trim_tiles(plan, tiles, at);
        mt_program_run(space, tiles);
        if (--left == 0)
            return;
    }
}

static mt_status run_tasks(mt_context *context, walk *plan, int workers, int64_t work)
{
    if (plan->total > plan->task_blocks)
        return mt_parallel(context, mt_divide_up(plan->total, plan->task_blocks), workers, run_task,
                           plan);
    run_task(plan, 0, 0);
    return mt_poll(context, work);
}

mt_status mt_pass_run(mt_context *context, const mt_pass *pass)
{
    if (pass->store_count == 0)
        return MT_OK;
    int cost = mt_pass_cost(pass, -1);
    int64_t size = 1;
    for (int axis = 0; axis < pass->ndim; axis++)
        size = mt_saturating_multiply(size, pass->shape[axis]);
    int64_t work = mt_saturating_multiply(size, 1 + cost / MT_COST_PER_WORK);
    int workers = mt_workers_for(context, work);
    walk plan;
    plan.pass = pass;
    plan.count = 0;
    MT_TRY(mt_program_create(context, &plan.program, pass, -1, workers));
    for (uint64_t rest = mt_program_accesses(plan.program); rest != 0; rest &= rest - 1)
        plan.used[plan.count++] = (uint8_t)mt_lowest_bit(rest);
    order_axes(&plan);
    merge_axes(&plan);
    int64_t task_size =
        mt_min(MT_TASK_WORK / (cost + MT_COST_PER_WORK), mt_divide_up(size, workers));
    shape_blocks(&plan, task_size);
    count_blocks(&plan, task_size);
    mt_status status = run_tasks(context, &plan, workers, work);
    mt_program_release(context, plan.program);
    return status;
}
