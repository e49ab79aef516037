/* An elementwise expression with its dtypes settled: kernels and casts over tensors and constants.
 * A node is known by its number, and depends only on earlier ones. */
#ifndef MT_OPS_FUSE_GRAPH_H
#define MT_OPS_FUSE_GRAPH_H

#include "core/iterator.h"
#include "core/scalar.h"
#include "ops/elementwise/elementwise.h"

MT_HIDE_BEGIN

#define MT_MAX_NODES 512

/* Of tensors with axes and results together. The iterator also needs room for a mask. */
#define MT_MAX_FUSED (MT_MAX_OPERANDS - 1)

typedef enum mt_traced_node_kind {
    MT_TRACED_TENSOR,
    MT_TRACED_CONSTANT,
    MT_TRACED_KERNEL,
    MT_TRACED_CAST,
    MT_TRACED_SATURATING_CAST
} mt_traced_node_kind;

typedef struct mt_traced_node {
    uint8_t kind, dtype, source_count;
    uint8_t cost;
    uint8_t op;       /* the mt_op of a kernel */
    uint16_t tensors; /* bit k is set if it depends on the graph's tensor k */
    uint16_t sources[MT_MAX_INPUTS];
    union {
        int tensor;
        mt_element constant;
        struct {
            mt_kernel kernel;
            const void *parameters;
        };
    };
} mt_traced_node;

typedef struct mt_graph {
    int node_count, tensor_count; /* both start at 0 */
    mt_traced_node nodes[MT_MAX_NODES];
    mt_view tensors[MT_MAX_FUSED];
} mt_graph;

/* Each of these sets `*node`, and fails only if the graph is full. */

/* Borrows a view that has axes, and reads the element of one that has none. */
mt_status mt_graph_read(mt_context *context, mt_graph *graph, int *node, const mt_view *view);

/* Replaces `*node` by its value in `dtype`. */
mt_status mt_graph_cast(mt_context *context, mt_graph *graph, int *node, mt_dtype dtype,
                        bool saturate);

/* Replaces `*node` by a new node of the same value. */
mt_status mt_graph_copy(mt_context *context, mt_graph *graph, int *node);

/* Casts to and from the kernel's dtypes exactly as running the plan alone would. */
mt_status mt_graph_apply(mt_context *context, mt_graph *graph, int *node, const mt_plan *plan,
                         const int *sources);

/* Fails if the tensors behind `node` do not broadcast together. */
mt_status mt_graph_shape(mt_context *context, const mt_graph *graph, int node, mt_dims *shape);

MT_HIDE_END

#endif
