/* Reading the two operands of a product or of a system of equations. */
#ifndef MTL_FUNCTIONS_MATMUL_H
#define MTL_FUNCTIONS_MATMUL_H

#include "binding/call/beside.h"

MT_HIDE_BEGIN

/* Reads the first two arguments. A nested table takes the dtype of a tensor beside it. */
void mtl_factors(mtl_call *call, mt_view *a, mt_view *b, mtl_use use);

MT_HIDE_END

#endif
