/* A call of an elementwise operation: finding its inputs, reading them, and running it. */
#ifndef MTL_CALL_ELEMENTWISE_H
#define MTL_CALL_ELEMENTWISE_H

#include "binding/call/literals.h"

MT_HIDE_BEGIN

/* Sets the operation and the indices of `inputs`, for a call of a function that stands for `op`. */
void mtl_locate_inputs(mtl_call *call, mtl_inputs *inputs, mt_op op);

/* Reads the inputs at those indices, as for a call with no output. */
void mtl_read_inputs(mtl_call *call, mtl_inputs *inputs);

/* mt_op_plan, for inputs that have been read. */
void mtl_plan(mtl_call *call, mt_plan *plan, const mtl_inputs *inputs, mt_dtype out);

/* Pushes the result for inputs that have been read, and returns 1. */
int mtl_push_elementwise(mtl_call *call, mtl_inputs *inputs);

/* Reads the inputs, writes the result to the tensor at `out_index`, pushes that, and returns 1. */
int mtl_write_elementwise(mtl_call *call, mtl_inputs *inputs, int out_index);

MT_HIDE_END

#endif
