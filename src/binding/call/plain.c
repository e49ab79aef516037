#include "binding/call/plain.h"
#include "binding/call/arguments.h"

MT_INLINE char *locate(lua_State *L, const mtl_state *state, const mtl_handle *handle, int count)
{
    if (!handle || !state->is_direct || !handle->storage || handle->ndim != count ||
        count > MTL_INLINE_AXES || mt_storage_obstacles(handle->storage))
        return NULL;
    int64_t offset = 0;
    for (int axis = 0; axis < count; axis++) {
        double number = lua_type(L, axis + 2) == LUA_TNUMBER ? lua_tonumber(L, axis + 2) : 0;
        int64_t position = number >= 1 && number < 0x1p53 ? (int64_t)number : 0;
        if (position == 0 || (double)position != number || position > handle->shape[axis])
            return NULL;
        offset += (position - 1) * handle->strides[axis];
    }
    return handle->data + offset;
}

bool mtl_plain_get(lua_State *L, mtl_state *state)
{
    const mtl_handle *handle = mtl_to_handle(L, state, 1);
    const char *element = locate(L, state, handle, lua_gettop(L) - 1);
    if (!element)
        return false;
    mt_scalar value = mt_scalar_load((mt_dtype)handle->dtype, element);
    if (value.kind == MT_KIND_FLOAT)
        lua_pushnumber(L, value.re);
    else if (value.kind == MT_KIND_SIGNED && value.integer == (int32_t)value.integer)
        mtl_push_count(L, value.integer);
    else
        return false;
    return true;
}

bool mtl_plain_store(lua_State *L, mtl_state *state, int index, mt_dtype dtype, void *element)
{
    return lua_type(L, index) == LUA_TNUMBER &&
           mt_scalar_store(&state->context, mtl_scalar_of_number(L, index), dtype, element) ==
               MT_OK;
}

bool mtl_plain_set(lua_State *L, mtl_state *state)
{
    int top = lua_gettop(L);
    const mtl_handle *handle = mtl_to_handle(L, state, 1);
    char *element = locate(L, state, handle, top - 2);
    return element && !handle->readonly &&
           mtl_plain_store(L, state, top, (mt_dtype)handle->dtype, element);
}
