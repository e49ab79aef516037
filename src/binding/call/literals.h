/* The inputs of an elementwise operation, where Lua numbers and nested tables take their dtypes
 * from the tensors beside them. */
#ifndef MTL_CALL_LITERALS_H
#define MTL_CALL_LITERALS_H

#include "binding/call/call.h"
#include "core/scalar.h"
#include "ops/elementwise/overflow.h"

MT_HIDE_BEGIN

typedef struct mtl_inputs {
    mt_op op;
    int indices[MT_MAX_INPUTS];     /* on the stack; 0 for a bound or setting that was left out */
    mt_dtype dtypes[MT_MAX_INPUTS]; /* MT_NO_DTYPE marks the inputs that are not tensors */
    bool by_value;                  /* for mt_op_plan */
    int literal;                    /* the last operand that is a Lua value, or -1 */
    mt_element elements[MT_MAX_INPUTS];
    mt_view views[MT_MAX_INPUTS];
} mtl_inputs;

/* Gives each marked input its dtype and its view. `out` is MT_NO_DTYPE when there is no output. */
void mtl_read_literals(mtl_call *call, mtl_inputs *inputs, mt_dtype out);

/* Whether the planned operation must refuse to wrap around: see ops/elementwise/overflow.h. */
static inline bool mtl_needs_guard(const mtl_inputs *inputs, const mt_plan *plan, mt_dtype out)
{
    return inputs->literal >= 0 && mt_dtype_is(plan->result, MT_KIND_INTEGER) &&
           mt_op_is_guarded(inputs->op, out == MT_NO_DTYPE ? plan->result : out);
}

/* mt_guard_plan, for inputs that need it. */
void mtl_guard_plan(mtl_call *call, mt_guard *guard, mt_plan *plan, const mtl_inputs *inputs,
                    mt_dtype out, mt_overflow *overflow);

MT_HIDE_END

#endif
