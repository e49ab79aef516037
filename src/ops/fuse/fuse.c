#include "ops/fuse/fuse.h"

#include "core/broadcast.h"
#include "core/extent.h"
#include "core/rearrange.h"
#include "ops/walk/blockwise.h"
#include "ops/checks.h"
#include "ops/copy/copy.h"
#include "ops/fuse/chain.h"
#include "ops/fuse/reduce.h"
#include "ops/reduce/reduce.h"

mt_status mt_fusion_add(mt_context *context, mt_fusion *fusion, const mt_fused_result *result)
{
    mt_graph *graph = &fusion->graph;
    int node = result->node;
    if (result->is_reduced)
        MT_TRY(mt_graph_cast(context, graph, &node, result->choice.reads, false));
    bool needs_copy = graph->nodes[node].source_count == 0;
    for (int k = 0; k < fusion->result_count && !result->is_reduced; k++)
        needs_copy |= fusion->results[k].node == node && !fusion->results[k].is_reduced;
    if (needs_copy)
        MT_TRY(mt_graph_copy(context, graph, &node));
    fusion->results[fusion->result_count] = *result;
    fusion->results[fusion->result_count++].node = node;
    return MT_OK;
}

static mt_dtype final_dtype(const mt_fusion *fusion, const mt_fused_result *result)
{
    return result->is_reduced ? result->choice.result
                              : (mt_dtype)fusion->graph.nodes[result->node].dtype;
}

static mt_shape final_shape(const mt_fused_result *result, mt_dims *shape)
{
    shape->count = 0;
    for (int axis = 0; axis < result->shape.count; axis++) {
        bool is_reduced = result->is_reduced && mt_axes_has(result->axes, axis);
        if (!is_reduced || result->keepdims)
            shape->at[shape->count++] = is_reduced ? 1 : result->shape.at[axis];
    }
    return mt_shape_of_dims(shape);
}

static mt_status run_reduction(mt_context *context, const mt_graph *graph,
                               const mt_fused_result *result, const mt_view *target)
{
    mt_reducer_choice choice = result->choice;
    mt_shape shape = mt_shape_of_dims(&result->shape);
    mt_view view;
    int64_t size = 0;
    MT_TRY(mt_shape_bytes(context, shape, choice.reads, &size));
    if (size == 0) {
        mt_element nothing;
        mt_view_of_memory(&view, &nothing, choice.reads, shape);
        return mt_op_reduce_into(context, target, NULL, &view, result->axes, result->keepdims,
                                 &choice);
    }
    size /= mt_dtype_size(choice.reads);
    choice.ending.count = size / mt_view_size(target);
    mt_view_drop_axes(&view, target, result->keepdims ? result->axes : 0);
    mt_traced_program program;
    MT_TRY(mt_traced_program_compile(context, &program, graph, &result->node, 1, size, false));
    /* Here the output is a small buffer, and the largest input is what comes from memory. */
    for (int k = 0; k < program.inputs; k++)
        if (k == 0 || mt_view_bytes(program.tensors[k]) >
                          mt_view_bytes(program.tensors[program.prefetched - 1]))
            program.prefetched = 1 + k;
    return mt_traced_program_reduce(context, &program, &view, shape, result->axes, &choice);
}

/* The results that share a pass with result `first`, as bits. */
static unsigned pass_of(const mt_fusion *fusion, const mt_view *targets, int first)
{
    unsigned members = 1U << first;
    for (int k = first + 1; k < fusion->result_count && !fusion->results[first].is_reduced; k++)
        if (!fusion->results[k].is_reduced &&
            mt_shape_equal(mt_shape_of(&targets[k]), mt_shape_of(&targets[first])))
            members |= 1U << k;
    return members;
}

static mt_status run_elementwise(mt_context *context, const mt_fusion *fusion, unsigned members,
                                 const mt_view *targets, const mt_view *where, bool may_overlap)
{
    mt_traced_program program;
    mt_blockwise work = {.kernel = mt_traced_program_run, .parameters = &program, .where = where};
    int nodes[MT_MAX_FUSED_RESULTS];
    int64_t size = 0;
    for (int k = 0; k < fusion->result_count; k++) {
        if (!(members >> k & 1))
            continue;
        size = mt_view_size(&targets[k]);
        nodes[work.outputs] = fusion->results[k].node;
        work.views[work.outputs++] = &targets[k];
    }
    if (size == 0)
        return MT_OK;
    mt_status status = MT_OK;
    if (work.outputs == 1 && !where &&
        mt_chain_try(context, &fusion->graph, nodes[0], work.views[0], &status))
        return status;
    MT_TRY(mt_traced_program_compile(context, &program, &fusion->graph, nodes, work.outputs, size,
                              may_overlap && work.outputs > 1));
    work.inputs = program.inputs;
    work.cost = program.cost;
    work.periodic = mt_traced_program_run_periodic;
    work.period = program.block;
    for (int k = 0; k < work.inputs; k++)
        work.views[work.outputs + k] = program.tensors[k];
    for (int k = 0; k < work.outputs + work.inputs; k++)
        work.dtypes[k] = program.dtypes[k];
    return mt_blockwise_run(context, &work);
}

static mt_status run_passes(mt_context *context, const mt_fusion *fusion, const mt_view *targets)
{
    unsigned done = 0;
    for (int k = 0; k < fusion->result_count; k++) {
        if (done >> k & 1)
            continue;
        unsigned members = pass_of(fusion, targets, k);
        done |= members;
        if (fusion->results[k].is_reduced)
            MT_TRY(run_reduction(context, &fusion->graph, &fusion->results[k], &targets[k]));
        else
            MT_TRY(run_elementwise(context, fusion, members, targets, NULL, false));
    }
    return MT_OK;
}

static void release_all(mt_context *context, mt_view *views, int count)
{
    for (int k = 0; k < count; k++)
        mt_view_release(context, &views[k]);
}

mt_status mt_fusion_create(mt_context *context, const mt_fusion *fusion, mt_view *made)
{
    for (int k = 0; k < fusion->result_count; k++) {
        const mt_fused_result *result = &fusion->results[k];
        mt_dims shape;
        mt_status status = mt_view_create(context, &made[k], final_dtype(fusion, result),
                                          final_shape(result, &shape));
        if (status != MT_OK) {
            release_all(context, made, k);
            return status;
        }
        if (!result->is_reduced)
            mt_inherit_label(&made[k], fusion->graph.tensors, fusion->graph.tensor_count,
                             fusion->graph.nodes[result->node].tensors);
    }
    mt_status status = run_passes(context, fusion, made);
    if (status == MT_OK && fusion->overflow)
        status = mt_overflow_check(context, fusion->overflow);
    if (status != MT_OK)
        release_all(context, made, fusion->result_count);
    return status;
}

static mt_status check_output(mt_context *context, const mt_fusion *fusion,
                              const mt_fused_result *result, const mt_view *out,
                              const mt_view *where)
{
    mt_dims room;
    mt_shape shape = final_shape(result, &room);
    MT_TRY(mt_check_result_fits(context, final_dtype(fusion, result), out->dtype));
    if (result->is_reduced)
        MT_TRY(mt_check_out_shape(context, shape, out));
    MT_TRY(mt_broadcast_check(context, shape, mt_shape_of(out)));
    return where ? mt_broadcast_check(context, mt_shape_of(where), mt_shape_of(out)) : MT_OK;
}

/* Whether a pass could spoil the inputs of another, or fail after another has written. */
static bool needs_temporaries(const mt_fusion *fusion, const mt_view *outs)
{
    const mt_graph *graph = &fusion->graph;
    for (int k = 0; k < fusion->result_count; k++) {
        const mt_fused_result *result = &fusion->results[k];
        if (result->is_reduced && outs[k].dtype != result->choice.result)
            return true;
        for (int input = 0; input < graph->tensor_count; input++)
            if (mt_views_overlap(&outs[k], &graph->tensors[input]) ||
                mt_view_size(&graph->tensors[input]) == 0)
                return true;
    }
    return graph->tensor_count + fusion->result_count > MT_MAX_FUSED;
}

static mt_status write_by_copying(mt_context *context, const mt_fusion *fusion, const mt_view *outs,
                                  const mt_view *where)
{
    mt_view made[MT_MAX_FUSED_RESULTS], mask;
    MT_TRY(mt_fusion_create(context, fusion, made));
    mt_status status = where ? mt_op_copy(context, &mask, where) : MT_OK;
    bool has_mask = where && status == MT_OK;
    for (int k = 0; k < fusion->result_count && status == MT_OK; k++)
        status = mt_op_assign(context, &outs[k], &made[k], has_mask ? &mask : NULL);
    if (has_mask)
        mt_view_release(context, &mask);
    release_all(context, made, fusion->result_count);
    return status;
}

mt_status mt_fusion_write(mt_context *context, const mt_fusion *fusion, const mt_view *outs,
                          const mt_view *where)
{
    for (int k = 0; k < fusion->result_count; k++)
        MT_TRY(check_output(context, fusion, &fusion->results[k], &outs[k], where));
    if (fusion->overflow) /* which must be known before anything is written */
        return write_by_copying(context, fusion, outs, where);
    unsigned all = (1U << fusion->result_count) - 1;
    if (!fusion->results[0].is_reduced && pass_of(fusion, outs, 0) == all)
        return run_elementwise(context, fusion, all, outs, where, true);
    if (where || needs_temporaries(fusion, outs))
        return write_by_copying(context, fusion, outs, where);
    return run_passes(context, fusion, outs);
}
