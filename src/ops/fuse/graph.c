#include "ops/fuse/graph.h"

#include "base/checked.h"
#include "core/broadcast.h"
#include "kernel/cast.h"

#include <string.h>

static mt_status append(mt_context *context, mt_graph *graph, int *node, const mt_traced_node *made)
{
    if (graph->node_count == MT_MAX_NODES)
        return mt_fail(context, MT_INVALID,
                       "the expression has more than %d operations, casts and operands; split it",
                       MT_MAX_NODES);
    *node = graph->node_count++;
    graph->nodes[*node] = *made;
    return MT_OK;
}

static bool is_same_view(const mt_view *a, const mt_view *b)
{
    return a->data == b->data && a->dtype == b->dtype &&
           mt_shape_equal(mt_shape_of(a), mt_shape_of(b)) &&
           memcmp(a->strides, b->strides, (size_t)a->ndim * sizeof a->strides[0]) == 0;
}

mt_status mt_graph_read(mt_context *context, mt_graph *graph, int *node, const mt_view *view)
{
    mt_traced_node made = {.kind = view->ndim == 0 ? MT_TRACED_CONSTANT : MT_TRACED_TENSOR,
                    .dtype = view->dtype};
    if (view->ndim == 0) {
        memcpy(&made.constant, view->data, (size_t)mt_dtype_size(view->dtype));
        return append(context, graph, node, &made);
    }
    while (made.tensor < graph->tensor_count && !is_same_view(&graph->tensors[made.tensor], view))
        made.tensor++;
    if (made.tensor == MT_MAX_FUSED)
        return mt_fail(context, MT_INVALID,
                       "cannot read more than %d tensors; split the expression", MT_MAX_FUSED - 1);
    if (made.tensor == graph->tensor_count)
        mt_view_alias(&graph->tensors[graph->tensor_count++], view);
    made.tensors = (uint16_t)(1U << made.tensor);
    return append(context, graph, node, &made);
}

static mt_status append_cast(mt_context *context, mt_graph *graph, int *node, mt_dtype dtype,
                             bool saturate)
{
    mt_traced_node made = {.kind = saturate ? MT_TRACED_SATURATING_CAST : MT_TRACED_CAST,
                    .dtype = dtype,
                    .source_count = 1,
                    .cost = 1,
                    .tensors = graph->nodes[*node].tensors,
                    .sources = {(uint16_t)*node}};
    return append(context, graph, node, &made);
}

mt_status mt_graph_cast(mt_context *context, mt_graph *graph, int *node, mt_dtype dtype,
                        bool saturate)
{
    const mt_traced_node *source = &graph->nodes[*node];
    if (source->dtype == dtype)
        return MT_OK;
    if (source->kind != MT_TRACED_CONSTANT)
        return append_cast(context, graph, node, dtype, saturate);
    mt_traced_node made = {.kind = MT_TRACED_CONSTANT, .dtype = dtype};
    (saturate ? mt_cast_saturating : mt_cast)(&made.constant, dtype, &source->constant,
                                              source->dtype, 1);
    return append(context, graph, node, &made);
}

mt_status mt_graph_copy(mt_context *context, mt_graph *graph, int *node)
{
    return append_cast(context, graph, node, graph->nodes[*node].dtype, false);
}

mt_status mt_graph_apply(mt_context *context, mt_graph *graph, int *node, const mt_plan *plan,
                         const int *sources)
{
    mt_traced_node made = {.kind = MT_TRACED_KERNEL,
                    .dtype = plan->dtypes[0],
                    .source_count = (uint8_t)plan->inputs,
                    .cost = (uint8_t)mt_min(plan->cost, UINT8_MAX),
                    .op = (uint8_t)plan->op,
                    .kernel = plan->kernel,
                    .parameters = plan->parameters};
    for (int k = 0; k < plan->inputs; k++) {
        int source = sources[k];
        MT_TRY(mt_graph_cast(context, graph, &source, plan->dtypes[k + 1], false));
        made.sources[k] = (uint16_t)source;
        made.tensors |= graph->nodes[source].tensors;
    }
    MT_TRY(append(context, graph, node, &made));
    return mt_graph_cast(context, graph, node, plan->result, false);
}

mt_status mt_graph_shape(mt_context *context, const mt_graph *graph, int node, mt_dims *shape)
{
    shape->count = 0;
    for (int k = 0; k < graph->tensor_count; k++)
        if (graph->nodes[node].tensors >> k & 1)
            MT_TRY(mt_broadcast_include(context, shape, mt_shape_of(&graph->tensors[k])));
    return MT_OK;
}
