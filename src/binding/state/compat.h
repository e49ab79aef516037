/* Hides the differences between Lua 5.1 to 5.5. LuaJIT looks like 5.1 here, since rocks for it are
 * often built against 5.1's headers; mtl_state.is_luajit tells them apart at run time. */
#ifndef MTL_STATE_COMPAT_H
#define MTL_STATE_COMPAT_H

#include "base/compiler.h"

#include <lauxlib.h>
#include <lua.h>

#define MTL_HAS_INTEGERS (LUA_VERSION_NUM >= 503 && sizeof(lua_Integer) >= 8)

/* What lua_type gives for LuaJIT's cdata. */
#define MTL_TCDATA 10

static inline int mtl_absolute(lua_State *L, int index)
{
    return index > 0 || index <= LUA_REGISTRYINDEX ? index : lua_gettop(L) + index + 1;
}

static inline size_t mtl_raw_length(lua_State *L, int index)
{
#if LUA_VERSION_NUM >= 502
    return (size_t)lua_rawlen(L, index);
#else
    return lua_objlen(L, index);
#endif
}

/* Whether the value is a number of the integer subtype, which only Lua 5.3 and later have. */
static inline bool mtl_is_lua_integer(lua_State *L, int index)
{
#if LUA_VERSION_NUM >= 503
    return lua_isinteger(L, index);
#else
    (void)L, (void)index;
    return false;
#endif
}

/* For lengths and counts. One that must be rounded stays below 2^63, so that it is still a length.
 * Elements go through mtl_push_scalar, which refuses to round. */
static inline void mtl_push_count(lua_State *L, int64_t count)
{
    if (MTL_HAS_INTEGERS)
        lua_pushinteger(L, (lua_Integer)count);
    else
        lua_pushnumber(L, (lua_Number)(count < INT64_MAX - 1023 ? count : INT64_MAX - 1023));
}

/* luaL_testudata, which Lua 5.1 lacks. */
static inline void *mtl_test_userdata(lua_State *L, int index, const char *type)
{
    if (lua_type(L, index) != LUA_TUSERDATA || !lua_getmetatable(L, index))
        return NULL;
    luaL_getmetatable(L, type);
    bool matches = lua_rawequal(L, -1, -2);
    lua_pop(L, 2);
    return matches ? lua_touserdata(L, index) : NULL;
}

/* A userdata's user value, which must be a table. Setting pops it. */
static inline void mtl_set_user_value(lua_State *L, int index)
{
#if LUA_VERSION_NUM >= 502
    lua_setuservalue(L, index);
#else
    lua_setfenv(L, index);
#endif
}

static inline void mtl_get_user_value(lua_State *L, int index)
{
#if LUA_VERSION_NUM >= 502
    lua_getuservalue(L, index);
#else
    lua_getfenv(L, index);
#endif
}

/* Pops a table and makes it the globals of the freshly loaded chunk at `index`. */
static inline void mtl_set_environment(lua_State *L, int index)
{
#if LUA_VERSION_NUM >= 502
    lua_setupvalue(L, index, 1);
#else
    lua_setfenv(L, index);
#endif
}

/* Calls `function` in protected mode with `data` as a light userdata, allocating nothing first. */
static inline int mtl_cpcall(lua_State *L, lua_CFunction function, void *data)
{
#if LUA_VERSION_NUM >= 502
    lua_pushcfunction(L, function);
    lua_pushlightuserdata(L, data);
    return lua_pcall(L, 1, 0, 0);
#else
    return lua_cpcall(L, function, data);
#endif
}

/* Lua 5.1 cannot say, and counts as running. LuaJIT knows the option under 5.2's number. */
static inline bool mtl_collector_is_stopped(lua_State *L)
{
#ifdef LUA_GCISRUNNING
    return lua_gc(L, LUA_GCISRUNNING, 0) == 0;
#else
    return lua_gc(L, 9, 0) == 0;
#endif
}

#endif
