/* What the walk over nested tables cannot do in Lua. */
#include "core.h"

const mt_tensor *mtm_tensor_at(lua_State *L, int argument, mt_lua_wanted wanted)
{
    const mt_tensor *tensor = NULL;
    mt_error error;
    if ((wanted.writable ? mt_lua_to : mt_lua_read)(L, argument, &tensor, &wanted, &error) == MT_OK)
        return tensor;
    lua_pushstring(L, error.message);
    lua_error(L);
    return NULL;
}

/* extent(tensor, is_written): the addresses at which its memory starts and ends. It raises if the
 * tensor cannot take part. */
static int extent(lua_State *L)
{
    const mt_tensor *tensor = mtm_tensor_at(L, 1, (mt_lua_wanted){.writable = lua_toboolean(L, 2)});
    const mt_lua_functions *api = mt_lua_api(L);
    /* The top byte may hold a tag, and a Lua number would then round the address. */
    int64_t low = (int64_t)((uint64_t)(uintptr_t)api->tensor_data(tensor) << 8 >> 8), high = low;
    if (api->tensor_size(tensor) > 0) {
        high += (int64_t)api->dtype_itemsize(api->tensor_dtype(tensor));
        for (int axis = 0; axis < api->tensor_ndim(tensor); axis++) {
            int64_t span =
                (api->tensor_shape(tensor)[axis] - 1) * api->tensor_strides(tensor)[axis];
            *(span < 0 ? &low : &high) += span;
        }
    }
    lua_pushnumber(L, (lua_Number)low);
    lua_pushnumber(L, (lua_Number)high);
    return 2;
}

/* keys(table): a list of them. LuaJIT miscompiles loops over `next`. */
static int keys(lua_State *L)
{
    luaL_checktype(L, 1, LUA_TTABLE);
    lua_settop(L, 1);
    lua_newtable(L);
    lua_pushnil(L);
    for (int count = 1; lua_next(L, 1); count++) {
        lua_pop(L, 1);
        lua_pushvalue(L, -1);
        lua_rawseti(L, 2, count);
    }
    return 1;
}

/* precedes(a, b): for two strings, by their bytes. Lua's `<` follows the machine's locale. */
static int precedes(lua_State *L)
{
    lua_pushboolean(L, strcmp(luaL_checkstring(L, 1), luaL_checkstring(L, 2)) < 0);
    return 1;
}

const luaL_Reg mtm_leaf_functions[] = {
    {"extent", extent},
    {"keys", keys},
    {"precedes", precedes},
    {NULL, NULL},
};
