#include "ops/fuse/chain.h"

#include "base/parallel.h"
#include "core/extent.h"
#include "kernel/chain.h"
#include "kernel/move.h"
#include "ops/walk/patches.h"

#include <float.h>
#include <math.h>
#include <string.h>

/* Shorter rows do better in a program, which joins them into blocks. */
#define LONG_ROW 96

/* A tensor of numbers is searched for NaN without a poll, so it must be short. */
#define MOST_NUMBERS (1 << 16)

#define BYTE_VALUES 256

enum {
    TARGET,
    SOURCE,
    NUMBERS
};

typedef struct chain_plan {
    mt_chain chain;
    int operand_of[MT_MAX_LINKS]; /* that holds each link's numbers, or 0 for a constant */
    int operands, cost;
    const mt_view *views[NUMBERS + MT_MAX_LINKS];
    mt_patches patches;
} chain_plan;

static bool has_nan(const float *numbers, int64_t count)
{
    bool found = false;
    for (int64_t k = 0; k < count; k++)
        found |= isnan(numbers[k]) != 0;
    return found;
}

/* Takes the numbers of the next link from `node`, if it is a constant or a small tensor. */
static bool take_numbers(chain_plan *plan, const mt_graph *graph, const mt_traced_node *node)
{
    int link = plan->chain.length;
    plan->operand_of[link] = 0;
    if (node->kind == MT_TRACED_CONSTANT) {
        memcpy(&plan->chain.numbers[link], &node->constant, sizeof(float));
        return !isnan(plan->chain.numbers[link]);
    }
    if (node->kind != MT_TRACED_TENSOR)
        return false;
    const mt_view *view = &graph->tensors[node->tensor];
    int64_t size = mt_view_size(view);
    if (size > mt_min(MOST_NUMBERS, mt_view_size(plan->views[TARGET]) / LONG_ROW) ||
        !mt_view_is_contiguous(view) || has_nan((const float *)view->data, size))
        return false;
    plan->operand_of[link] = plan->operands;
    plan->views[plan->operands++] = view;
    return true;
}

/* Adds the links that lead to `node`, of which `later` more follow it. */
static bool find_links(chain_plan *plan, const mt_graph *graph, const mt_traced_node *node, int later);

static bool add_link(chain_plan *plan, const mt_graph *graph, const mt_traced_node *node, int later,
                     const mt_link *by_side)
{
    const mt_traced_node *left = &graph->nodes[node->sources[0]], *right = &graph->nodes[node->sources[1]];
    bool is_swapped = left->kind == MT_TRACED_CONSTANT || right->source_count > 0 ||
                      (left->kind == MT_TRACED_TENSOR && right->kind == MT_TRACED_TENSOR &&
                       mt_view_size(&graph->tensors[left->tensor]) <
                           mt_view_size(&graph->tensors[right->tensor]));
    if (!find_links(plan, graph, is_swapped ? right : left, later + 1) ||
        !take_numbers(plan, graph, is_swapped ? left : right))
        return false;
    plan->chain.links[plan->chain.length++] = by_side[is_swapped];
    plan->cost += node->cost;
    return true;
}

static bool find_links(chain_plan *plan, const mt_graph *graph, const mt_traced_node *node, int later)
{
    static const struct {
        mt_op op;
        mt_link by_side[2]; /* with the value on the left, and on the right */
    } known[] = {{MT_OP_add, {MT_LINK_PLUS, MT_LINK_PLUS}},
                 {MT_OP_multiply, {MT_LINK_TIMES, MT_LINK_TIMES}},
                 {MT_OP_subtract, {MT_LINK_MINUS, MT_LINK_TAKEN_FROM}},
                 {MT_OP_divide, {MT_LINK_OVER, MT_LINK_UNDER}}};
    if (node->dtype != MT_FLOAT32)
        return false;
    if (node->kind == MT_TRACED_KERNEL) {
        for (int k = 0; k < MT_COUNT_OF(known) && later < MT_MAX_LINKS; k++)
            if (node->op == known[k].op)
                return add_link(plan, graph, node, later, known[k].by_side);
        return false;
    }
    if (node->kind == MT_TRACED_CAST)
        node = &graph->nodes[node->sources[0]];
    if (node->kind != MT_TRACED_TENSOR)
        return false;
    plan->views[SOURCE] = &graph->tensors[node->tensor];
    return plan->views[SOURCE]->dtype == MT_FLOAT32 ||
           (plan->views[SOURCE]->dtype == MT_UINT8 && mt_chains()->from_bytes);
}

static bool has_suitable_rows(const chain_plan *plan)
{
    const mt_iterator *iterator = &plan->patches.iterator;
    const int64_t *strides = iterator->strides[0];
    for (int k = NUMBERS; k < plan->operands; k++)
        if (strides[k] != 0)
            return false;
    bool is_readable = plan->views[SOURCE]->dtype == MT_FLOAT32
                           ? strides[SOURCE] == sizeof(float)
                           : strides[SOURCE] >= 1 && strides[SOURCE] <= MT_MAX_CHANNELS;
    return is_readable && strides[TARGET] == sizeof(float) && iterator->shape[0] >= LONG_ROW;
}

static bool disturbs_inputs(const chain_plan *plan)
{
    for (int k = SOURCE; k < plan->operands; k++)
        if (mt_view_disturbs(plan->views[TARGET], plan->views[k]))
            return true;
    return false;
}

/* Dividing takes several times as long as multiplying by a reciprocal in two parts. That is not
 * always the same, but a byte has few enough values to try them all. */
static void spare_first_division(chain_plan *plan)
{
    mt_chain slow = plan->chain, *chain = &plan->chain;
    double divisor = chain->numbers[0];
    if (chain->length == 0 || chain->links[0] != MT_LINK_OVER || plan->operand_of[0] != 0 ||
        fabs(divisor) < FLT_MIN)
        return;
    slow.length = 1;
    mt_chain quick = {1, {MT_LINK_TIMES_PAIR}, {(float)(1 / divisor)}, 0};
    quick.low_part = (float)(1 / divisor - quick.numbers[0]);
    float bytes[BYTE_VALUES], wanted[BYTE_VALUES], got[BYTE_VALUES];
    for (int value = 0; value < BYTE_VALUES; value++)
        bytes[value] = (float)value;
    mt_chains()->from_floats(wanted, bytes, BYTE_VALUES, &slow);
    mt_chains()->from_floats(got, bytes, BYTE_VALUES, &quick);
    if (memcmp((const char *)got, (const char *)wanted, sizeof got) != 0)
        return;
    chain->links[0] = quick.links[0];
    chain->numbers[0] = quick.numbers[0];
    chain->low_part = quick.low_part;
}

static void run_row(const chain_plan *plan, mt_chain *chain, const mt_tile *tiles, int64_t row)
{
    for (int link = 0; link < chain->length; link++) {
        const mt_tile *numbers = &tiles[plan->operand_of[link]];
        if (plan->operand_of[link] != 0)
            chain->numbers[link] = *(const float *)(numbers->data + row * numbers->row_stride);
    }
    const mt_tile *source = &tiles[SOURCE];
    float *to = (float *)(tiles[TARGET].data + row * tiles[TARGET].row_stride);
    const void *from = source->data + row * source->row_stride;
    if (source->dtype == MT_FLOAT32)
        mt_chains()->from_floats(to, from, source->columns, chain);
    else
        mt_chains()->from_bytes(to, from, (int)source->column_stride, source->columns, chain);
}

static void run_patch(void *job, int64_t index, int worker)
{
    (void)worker;
    const chain_plan *plan = job;
    mt_chain chain = plan->chain;
    mt_patch patch;
    mt_tile tiles[MT_MAX_OPERANDS];
    for (mt_patch_start(&patch, &plan->patches, index); mt_patch_next(&patch, tiles);)
        for (int64_t row = 0; row < tiles[TARGET].rows; row++)
            run_row(plan, &chain, tiles, row);
}

bool mt_chain_try(mt_context *context, const mt_graph *graph, int node, const mt_view *target,
                  mt_status *status)
{
    chain_plan plan;
    plan.chain = (mt_chain){0};
    plan.operands = NUMBERS;
    plan.cost = 1;
    plan.views[TARGET] = target;
    if (target->dtype != MT_FLOAT32 || mt_view_size(target) < LONG_ROW ||
        !find_links(&plan, graph, &graph->nodes[node], 0) || disturbs_inputs(&plan))
        return false;
    mt_patches_plan(&plan.patches, plan.views, plan.operands, plan.cost);
    if (!has_suitable_rows(&plan))
        return false;
    if (plan.views[SOURCE]->dtype == MT_UINT8 && mt_view_size(target) >= 16 * BYTE_VALUES)
        spare_first_division(&plan);
    int workers = mt_workers_for(context, mt_saturating_multiply(mt_view_size(target), plan.cost));
    *status = mt_parallel(context, plan.patches.count, workers, run_patch, &plan);
    return true;
}
