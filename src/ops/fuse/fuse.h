/* Computing the results of a graph. Those of one shape share a pass over the inputs, and each
 * reduction has a pass of its own. */
#ifndef MT_OPS_FUSE_FUSE_H
#define MT_OPS_FUSE_FUSE_H

#include "ops/fuse/graph.h"
#include "ops/elementwise/overflow.h"
#include "ops/reduce/reducers.h"

MT_HIDE_BEGIN

#define MT_MAX_FUSED_RESULTS 8

typedef struct mt_fused_result {
    int node;
    mt_dims shape; /* of the node */
    bool is_reduced, keepdims;
    mt_axes axes;
    mt_reducer_choice choice; /* made for the node's dtype */
} mt_fused_result;

typedef struct mt_fusion {
    int result_count;
    mt_fused_result results[MT_MAX_FUSED_RESULTS];
    mt_graph graph;
    const mt_overflow *overflow; /* that the guarded operations share, or NULL if there is none */
} mt_fusion;

/* Adds a result whose fields are all set. The fusion has room for it. */
mt_status mt_fusion_add(mt_context *context, mt_fusion *fusion, const mt_fused_result *result);

/* Creates a tensor for each result. */
mt_status mt_fusion_create(mt_context *context, const mt_fusion *fusion, mt_view *made);

/* Casts each result into its writable output, where the bool mask `where` (NULL for everywhere) is
 * true. The outputs may overlap the inputs. */
mt_status mt_fusion_write(mt_context *context, const mt_fusion *fusion, const mt_view *outs,
                          const mt_view *where);

MT_HIDE_END

#endif
