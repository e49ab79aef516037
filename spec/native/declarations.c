/* require "declarations" gives a function that reads the declaration behind one of the module's
 * functions: the very lists by which its arguments are parsed. */
#include "binding/call/signature.h"

static void set_text(lua_State *L, const char *key, const char *text)
{
    lua_pushstring(L, text ? text : "");
    lua_setfield(L, -2, key);
}

static void set_flag(lua_State *L, const char *key, unsigned flag)
{
    lua_pushboolean(L, flag != 0);
    lua_setfield(L, -2, key);
}

static int declaration_of(lua_State *L)
{
    bool is_declared = lua_iscfunction(L, 1) && lua_getupvalue(L, 1, 1) && lua_isuserdata(L, -1);
    luaL_argcheck(L, is_declared, 1, "not a declared function");
    const mtl_function *function = ((const mtl_signature *)lua_touserdata(L, -1))->function;
    lua_newtable(L);
    set_text(L, "kind", mtl_kind_names[function->kind]);
    set_text(L, "required", function->required);
    set_text(L, "optional", function->optional);
    set_text(L, "options", function->options);
    set_flag(L, "is_variadic", function->flags & MTL_VARIADIC);
    set_flag(L, "has_trailing_out", function->flags & MTL_TRAILING_OUT);
    set_flag(L, "is_unsandboxed", function->flags & MTL_UNSANDBOXED);
    return 1;
}

int luaopen_declarations(lua_State *L);

int luaopen_declarations(lua_State *L)
{
    lua_pushcfunction(L, declaration_of);
    return 1;
}
