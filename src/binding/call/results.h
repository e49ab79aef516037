/* Handing tensors and elements to Lua. */
#ifndef MTL_CALL_RESULTS_H
#define MTL_CALL_RESULTS_H

#include "binding/call/call.h"
#include "core/scalar.h"

MT_HIDE_BEGIN

/* Pushes `count` empty handles, first collecting garbage if tensor memory has grown enough. */
void mtl_push_handles(mtl_call *call, int count);

/* Makes the `count` empty handles on top of the stack own the created `views`. If it raises, it
 * has released them all. A second view of an exclusive tensor raises, and a view of an operand's
 * anchored memory keeps the anchor. */
void mtl_adopt(mtl_call *call, mt_view *views, int count);

/* Pushes the `count` tensors that `expression` creates in the array `views`. The owners are made
 * first, so that no error can leak them. */
#define MTL_CREATE_MANY(call, views, count, expression) \
    do {                                                \
        mtl_push_handles(call, count);                  \
        MTL_RUN(call, expression);                      \
        mtl_adopt(call, views, count);                  \
    } while (0)

#define MTL_CREATE(call, view, expression) MTL_CREATE_MANY(call, view, 1, expression)

/* Pushes a new handle on a view derived from one of the call's operands, and returns 1. */
int mtl_push_view(mtl_call *call, const mt_view *view);

/* Replaces the tensor at `index` by a Lua number or boolean if it has no axes and is not complex.
 * It frees that handle, so it is for results only. */
void mtl_collapse(mtl_call *call, int index);

/* Pushes a value that is not complex. An integer that Lua cannot hold exactly raises. */
void mtl_push_scalar(mtl_call *call, mt_scalar value);

/* Pushes an element as a number or boolean, or a complex one as a new 0-d tensor. Returns 1. */
int mtl_push_element(mtl_call *call, mt_dtype dtype, const void *element);

/* Pushes a fresh sequence that prints as "(2, 3)". */
void mtl_push_shape(mtl_call *call, const int64_t *values, int count);

/* Raises the error for a lasting alias of an exclusive tensor. */
_Noreturn MT_COLD void mtl_raise_exclusive(mtl_call *call);

MT_HIDE_END

#endif
