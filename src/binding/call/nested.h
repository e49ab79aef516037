/* Tensors from Lua numbers, booleans and nested tables. */
#ifndef MTL_CALL_NESTED_H
#define MTL_CALL_NESTED_H

#include "binding/call/call.h"

MT_HIDE_BEGIN

/* bool if the value, or the first one inside it, is a boolean; else float64. */
mt_dtype mtl_natural_dtype(lua_State *L, int index);

/* Pushes a new tensor with the value at `index`. MT_NO_DTYPE asks for the natural dtype, and then
 * mixing booleans with numbers raises, as does an integer that float64 would round. */
mtl_handle *mtl_push_nested(mtl_call *call, int index, mt_dtype dtype, mt_view *view);

/* The same for a float or complex `dtype`, in which too large a number becomes an infinity. */
mtl_handle *mtl_push_rounded(mtl_call *call, int index, mt_dtype dtype, mt_view *view);

/* Stores a lone number or boolean by the same rules, and returns the dtype that it used. */
mt_dtype mtl_store_lone(mtl_call *call, int index, mt_dtype dtype, void *element);

MT_HIDE_END

#endif
