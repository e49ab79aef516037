/* The outputs of a fused function: tensors or options beyond the parameters that it declares. */
#ifndef MTL_FUSE_OUTPUTS_H
#define MTL_FUSE_OUTPUTS_H

#include "binding/call/call.h"

MT_HIDE_BEGIN

/* The stack holds the arguments for a function of `parameters`, or of any number if that is -1.
 * Returns false if none is an output. Otherwise it leaves what mtl_call_with_outputs takes, with
 * nil for the function. */
bool mtl_sort_outputs(mtl_call *call, int parameters);

/* Takes a function, the number of outputs, a mask or nil, the outputs and then the function's
 * arguments. Calls it, copies its results to the outputs, and returns those. */
int mtl_call_with_outputs(mtl_call *call);

MT_HIDE_END

#endif
