/* Elementwise operations: the dtypes that one computes in, and running it. */
#ifndef MT_OPS_ELEMENTWISE_ELEMENTWISE_H
#define MT_OPS_ELEMENTWISE_ELEMENTWISE_H

#include "core/view.h"
#include "kernel/elementwise.h"
#include "ops/checks.h"

MT_HIDE_BEGIN

/* What becomes of the dtype that the operands promote to. */
typedef enum mt_rule {
    MT_RULE_SAME,       /* it is the result's */
    MT_RULE_CLIP,       /* the same, and whole bounds from Lua may lie outside it */
    MT_RULE_CHOICE,     /* the same, after a bool condition */
    MT_RULE_ACTIVATION, /* the same, and only a float64 output widens it, if it is a float */
    MT_RULE_NUMERIC,    /* bool becomes int8 */
    MT_RULE_INEXACT,    /* bool and integers become the smallest float that holds them */
    MT_RULE_QUOTIENT,   /* bool and integers become float64 */
    MT_RULE_PART,       /* the result is its real counterpart */
    MT_RULE_JOIN,       /* as INEXACT, and the result is its complex counterpart */
    /* From here on the result is bool, and an output has no say in the promotion. */
    MT_RULE_TEST,
    MT_RULE_COMPARE, /* signed integers meet uint64 by value */
    MT_RULE_CLOSE,   /* bool and integers become float64 */
    MT_RULE_LOGICAL  /* everything becomes bool */
} mt_rule;

/* The inputs from `first_value` up to `end_of_values` promote together. A condition comes before
 * them, and settings such as tolerances after. */
typedef struct mt_op_info {
    const char *name; /* of its function in Lua */
    uint8_t inputs, first_value, end_of_values, rule, cost;
} mt_op_info;

extern const mt_op_info mt_ops[MT_OP_COUNT];

/* Whether input k is a bound or a setting, which have defaults. */
static inline bool mt_op_can_omit(mt_op op, int k)
{
    return k >= mt_ops[op].end_of_values || (mt_ops[op].rule == MT_RULE_CLIP && k > 0);
}

typedef struct mt_plan {
    mt_kernel kernel;
    const void *parameters;
    int inputs, cost;
    mt_dtype result;
    mt_dtype dtypes[1 + MT_MAX_INPUTS]; /* that the kernel writes, then reads */
    mt_op op;
    bool
        is_layer; /* so a new result is row-major and has no layout label, as everywhere in tn.nn */
} mt_plan;

/* The promotion of the values among `inputs` and of `out`. MT_NO_DTYPE stands for one that is
 * absent or not known yet, and comes back when all are. */
mt_dtype mt_op_promote(mt_op op, const mt_dtype *inputs, mt_dtype out);

/* The dtype that `op` computes in when its values promote to `common`. */
mt_dtype mt_op_working_dtype(mt_op op, mt_dtype common);

/* Whether `op` has a kernel for values that promote to `common`. */
bool mt_op_accepts(mt_op op, mt_dtype common);

/* Fails if `op` is not defined for the inputs, or its result does not belong in `out`, which may be
 * MT_NO_DTYPE. `by_value` makes a comparison of a 64-bit integer with a float64 exact. */
mt_status mt_op_plan(mt_context *context, mt_plan *plan, mt_op op, const mt_dtype *inputs,
                     mt_dtype out, bool by_value);

/* Fails unless the inputs and the mask broadcast to `out`. */
mt_status mt_plan_check_shapes(mt_context *context, const mt_plan *plan, const mt_view *out,
                               const mt_view *inputs, const mt_view *where);

/* `inputs` is an array of plan->inputs views. `where` may be NULL. */
mt_status mt_plan_run(mt_context *context, const mt_plan *plan, const mt_view *out,
                      const mt_view *inputs, const mt_view *where);

/* Creates the result without gaps: row-major, unless the full-size inputs share another order. */
mt_status mt_plan_create(mt_context *context, const mt_plan *plan, mt_view *result,
                         const mt_view *inputs);

/* That result, as mt_view_describe gives one. */
mt_status mt_plan_describe(mt_context *context, const mt_plan *plan, mt_view *result,
                           const mt_view *inputs);

/* Whether every element of the plan's bool result is true. */
mt_status mt_plan_holds(mt_context *context, const mt_plan *plan, bool *result,
                        const mt_view *inputs);

MT_HIDE_END

#endif
