/* The walk of a pass that only stores. The axes are ordered as they lie in memory and merged. The
 * two innermost make a plane, which is cut into blocks, and a task is a run of blocks. */
#include "base/bits.h"
#include "base/parallel.h"
#include "ops/pass/program.h"

/* A task is about this many additions: short enough to poll after, long enough to hide its start. */
#define TASK_WORK (1 << 18)

/* Axis 0 runs along the columns of a block, and axis 1 down its rows. */
typedef struct walk {
    const mt_pass *pass;
    mt_program *program;
    int ndim, count;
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

static void shape_blocks(walk *plan, int cost)
{
    int64_t capacity = mt_program_capacity(plan->program);
    plan->extents[0] = mt_min(plan->shape[0], capacity);
    plan->extents[1] = mt_min(plan->shape[1], capacity / plan->extents[0]);
    plan->total = 1;
    for (int axis = 0; axis < plan->ndim; axis++) {
        if (axis >= 2)
            plan->extents[axis] = 1;
        plan->blocks[axis] = mt_divide_up(plan->shape[axis], plan->extents[axis]);
        plan->total *= plan->blocks[axis];
    }
    plan->task_blocks = mt_max(TASK_WORK / (cost * plan->extents[0] * plan->extents[1]), 1);
}

static void place_tiles(const walk *plan, int64_t block, mt_tile *tiles)
{
    int64_t at[MT_PASS_AXES] = {0};
    for (int axis = 0; axis < plan->ndim; block /= plan->blocks[axis++])
        at[axis] = block % plan->blocks[axis] * plan->extents[axis];
    for (int k = 0; k < plan->count; k++) {
        int access = plan->used[k];
        mt_tile *tile = &tiles[access];
        *tile = (mt_tile){plan->pass->accesses[access].data,
                          plan->pass->accesses[access].dtype,
                          mt_min(plan->extents[1], plan->shape[1] - at[1]),
                          mt_min(plan->extents[0], plan->shape[0] - at[0]),
                          stride_of(plan, access, 1),
                          stride_of(plan, access, 0)};
        for (int axis = 0; axis < plan->ndim; axis++)
            tile->data += at[axis] * stride_of(plan, access, axis);
    }
}

static void run_task(void *job, int64_t index, int worker)
{
    const walk *plan = job;
    mt_workspace *space = mt_program_workspace(plan->program, worker);
    mt_tile tiles[MT_PASS_ACCESSES];
    int64_t first = index * plan->task_blocks, end = mt_min(first + plan->task_blocks, plan->total);
    for (int64_t block = first; block < end; block++) {
        place_tiles(plan, block, tiles);
        mt_program_run(space, tiles);
    }
}

mt_status mt_pass_run(mt_context *context, const mt_pass *pass)
{
    if (pass->store_count == 0)
        return MT_OK;
    int cost = mt_pass_cost(pass, -1);
    int64_t work = cost;
    for (int axis = 0; axis < pass->ndim; axis++)
        work = mt_saturating_multiply(work, pass->shape[axis]);
    int workers = mt_workers_for(context, work);
    walk plan = {.pass = pass};
    MT_TRY(mt_program_create(context, &plan.program, pass, -1, workers));
    for (uint64_t rest = mt_program_accesses(plan.program); rest != 0; rest &= rest - 1)
        plan.used[plan.count++] = (uint8_t)mt_lowest_bit(rest);
    order_axes(&plan);
    merge_axes(&plan);
    shape_blocks(&plan, cost);
    mt_status status =
        mt_parallel(context, mt_divide_up(plan.total, plan.task_blocks), workers, run_task, &plan);
    mt_program_release(context, plan.program);
    return status;
}
