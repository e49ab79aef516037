/* The inputs of an elementwise operation, where Lua numbers and nested tables take their dtypes
 * from the tensors beside them. Fused functions read each of their steps this way too. */
#ifndef MTL_LITERALS_H
#define MTL_LITERALS_H

#include "binding/call.h"
#include "core/scalar.h"
#include "ops/elementwise.h"

MT_HIDE_BEGIN

typedef struct mtl_inputs {
    mt_op op;
    int indices[MT_MAX_INPUTS];     /* on the stack; 0 for a bound or setting that was left out */
    mt_dtype dtypes[MT_MAX_INPUTS]; /* MT_NO_DTYPE marks the inputs that are not tensors */
    bool by_value;                  /* for mt_op_plan */
    mt_element elements[MT_MAX_INPUTS];
    mt_view views[MT_MAX_INPUTS];
} mtl_inputs;

/* Gives each marked input its dtype and its view. `out` is MT_NO_DTYPE when there is no output. */
void mtl_read_literals(mtl_call *call, mtl_inputs *inputs, mt_dtype out);

/* The dtype in which to read the table at `index`, to compare it by value with the integer dtype
 * `beside`: that one, or float64 if a number does not fit it. */
mt_dtype mtl_comparand_dtype(mtl_call *call, int index, mt_dtype beside);

MT_HIDE_END

#endif
