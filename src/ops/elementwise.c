/* Running a planned elementwise operation. */
#include "ops/elementwise.h"

#include "core/broadcast.h"
#include "ops/blockwise.h"

#include <string.h>

MT_INLINE mt_status run_blockwise(mt_context *context, const mt_plan *plan, const mt_view *out,
                                  const mt_view *inputs, const mt_view *where)
{
    mt_blockwise work;
    work.kernel = plan->kernel;
    work.parameters = plan->parameters;
    work.outputs = 1;
    work.inputs = plan->inputs;
    work.where = where;
    work.cost = plan->cost;
    work.scratch = 0;
    for (int k = 0; k <= plan->inputs; k++) {
        work.views[k] = k == 0 ? out : &inputs[k - 1];
        work.dtypes[k] = plan->dtypes[k];
    }
    return mt_blockwise_run(context, &work);
}

/* The usual case, which needs no broadcasting rule. */
MT_INLINE bool are_alike_or_lone(mt_shape shape, const mt_view *inputs, int count)
{
    for (int k = 0; k < count; k++)
        if (inputs[k].ndim > 0 && !mt_shape_equal(mt_shape_of(&inputs[k]), shape))
            return false;
    return true;
}

static mt_status common_shape(mt_context *context, mt_dims *shape, const mt_view *inputs, int count)
{
    shape->count = 0;
    for (int k = 0; k < count; k++)
        MT_TRY(mt_broadcast_include(context, shape, mt_shape_of(&inputs[k])));
    return MT_OK;
}

mt_status mt_plan_run(mt_context *context, const mt_plan *plan, const mt_view *out,
                      const mt_view *inputs, const mt_view *where)
{
    if (!are_alike_or_lone(mt_shape_of(out), inputs, plan->inputs)) {
        mt_dims shape;
        MT_TRY(common_shape(context, &shape, inputs, plan->inputs));
        MT_TRY(mt_broadcast_check(context, mt_shape_of_dims(&shape), mt_shape_of(out)));
    }
    if (where)
        MT_TRY(mt_broadcast_check(context, mt_shape_of(where), mt_shape_of(out)));
    return run_blockwise(context, plan, out, inputs, where);
}

/* NC4HW4 is never inherited: it promises zeros in its padding, which most operations disturb. */
void mt_inherit_label(mt_view *result, const mt_view *inputs, int count, unsigned chosen)
{
    uint8_t label = MT_LAYOUT_NONE;
    for (int k = 0; k < count; k++) {
        if (!(chosen >> k & 1) || inputs[k].layout == MT_LAYOUT_NONE)
            continue;
        if (inputs[k].ndim != result->ndim ||
            (label != MT_LAYOUT_NONE && label != inputs[k].layout))
            return;
        label = inputs[k].layout;
    }
    result->layout = label == MT_LAYOUT_NC4HW4 ? MT_LAYOUT_NONE : label;
}

mt_status mt_plan_create(mt_context *context, const mt_plan *plan, mt_view *result,
                         const mt_view *inputs)
{
    mt_dims common;
    mt_shape shape = mt_shape_of(&inputs[0]);
    if (!are_alike_or_lone(shape, inputs + 1, plan->inputs - 1)) {
        MT_TRY(common_shape(context, &common, inputs, plan->inputs));
        shape = mt_shape_of_dims(&common);
    }
    MT_TRY(mt_view_create(context, result, plan->result, shape));
    mt_inherit_label(result, inputs, plan->inputs, ~0U);
    return mt_view_keep_if(context, result, run_blockwise(context, plan, result, inputs, NULL));
}

mt_status mt_plan_holds(mt_context *context, const mt_plan *plan, bool *result,
                        const mt_view *inputs)
{
    mt_view truths;
    MT_TRY(mt_plan_create(context, plan, &truths, inputs));
    *result = memchr(truths.data, 0, (size_t)mt_view_size(&truths)) == NULL;
    mt_view_release(context, &truths);
    return MT_OK;
}
