/* Element access in the plain case, without the call machinery, which would double its cost, and
 * what the other short cuts share. The first two serve every Lua that has no compiled fast path.
 * Each returns false for anything unusual or wrong, and the declared function then does the work or
 * says what is amiss. */
#ifndef MTL_CALL_PLAIN_H
#define MTL_CALL_PLAIN_H

#include "binding/state/handle.h"

MT_HIDE_BEGIN

/* The stack holds a tensor and an index per axis. Pushes the element. */
bool mtl_plain_get(lua_State *L, mtl_state *state);

/* The stack holds a tensor, an index per axis and a number. */
bool mtl_plain_set(lua_State *L, mtl_state *state);

/* Stores the Lua number at `index` as an element. */
bool mtl_plain_store(lua_State *L, mtl_state *state, int index, mt_dtype dtype, void *element);

/* Reads one to MTL_INLINE_AXES lengths, not yet checked, into `model`: from the arguments `first`
 * to `last`, or from a sequence that is the only one. */
bool mtl_plain_shape(lua_State *L, int first, int last, mtl_handle *model);

/* Pushes a new tensor with the shape of `model`, which has at most MTL_PLAIN_ELEMENTS and may be
 * freed meanwhile, like any other. NULL if memory is short. */
mtl_handle *mtl_plain_create(lua_State *L, mtl_state *state, const mtl_handle *model,
                             mt_dtype dtype);

/* Below where threads or polling would start. */
#define MTL_PLAIN_ELEMENTS 4096

MT_INLINE bool mtl_is_at_hand(const mtl_handle *handle)
{
    return handle->storage && !mt_storage_obstacles(handle->storage);
}

/* The number of elements if the strides are exactly those of a new tensor; else 0. */
MT_INLINE int64_t mtl_dense_size(const mtl_handle *handle)
{
    int64_t size = 1;
    for (int axis = handle->ndim - 1; axis >= 0; axis--) {
        if (handle->strides[axis] != size * mt_dtype_size((mt_dtype)handle->dtype))
            return 0;
        size *= handle->shape[axis];
    }
    return size;
}

/* Returns the number of bytes. */
MT_INLINE int64_t mtl_set_dense_strides(mtl_handle *handle)
{
    int64_t stride = mt_dtype_size((mt_dtype)handle->dtype);
    for (int axis = handle->ndim - 1; axis >= 0; axis--) {
        handle->strides[axis] = stride;
        stride *= handle->shape[axis];
    }
    return stride;
}

MT_INLINE bool mtl_plain_integer(lua_State *L, int index, int64_t *value)
{
    if (lua_type(L, index) != LUA_TNUMBER)
        return false;
    double number = lua_tonumber(L, index);
    *value = number > -0x1p53 && number < 0x1p53 ? (int64_t)number : 0;
    return (double)*value == number;
}

/* Of the pair that lua_next has just pushed. */
MT_INLINE bool mtl_plain_key_is(lua_State *L, int position)
{
    return lua_type(L, -2) == LUA_TNUMBER && lua_tonumber(L, -2) == position;
}

MT_HIDE_END

#endif
