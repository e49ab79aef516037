/* What fusion needs of the elementwise functions. */
#ifndef MTL_FUNCTIONS_ELEMENTWISE_H
#define MTL_FUNCTIONS_ELEMENTWISE_H

#include "binding/call/literals.h"
#include "binding/module.h"

MT_HIDE_BEGIN

/* Whether the call is to an elementwise function or operator that is not in place. If so, this sets
 * the operation and the indices of `inputs`. */
bool mtl_locate_inputs(mtl_call *call, mtl_inputs *inputs);

/* Reads the inputs at those indices, as for a call with no output. */
void mtl_read_inputs(mtl_call *call, mtl_inputs *inputs);

/* Pushes the result for inputs that have been read, and returns 1. */
int mtl_push_elementwise(mtl_call *call, const mtl_inputs *inputs);

/* Registers a function or operator of one or two inputs, with a shortcut for small plain calls. */
void mtl_register_plain(const mtl_builder *builder, const mtl_function *function);

MT_HIDE_END

#endif
