#include "binding/call/errors.h"

#include <stdlib.h>
#include <string.h>

/* A table in the registry, from each catcher to how many levels up the stack it may be. */
#define CATCHERS "moontensor.catchers"
#define FARTHEST 200

void mtl_add_catcher(lua_State *L, bool calls_back)
{
    luaL_newmetatable(L, CATCHERS);
    lua_pushvalue(L, -2);
    lua_pushinteger(L, calls_back ? 2 : FARTHEST);
    lua_rawset(L, -3);
    lua_pop(L, 1);
}

/* A finaliser or a hook is a script's code too, with no C function before it. */
static bool is_interruption(const lua_Debug *frame)
{
    return strcmp(frame->namewhat, "hook") == 0 ||
           (frame->name && strcmp(frame->name, "__gc") == 0);
}

static bool goes_to_catcher(lua_State *L)
{
    lua_Debug frame;
    for (int level = 1; level <= FARTHEST && lua_getstack(L, level, &frame); level++) {
        lua_getinfo(L, "Sn", &frame);
        if (is_interruption(&frame))
            return false;
        if (strcmp(frame.what, "C") == 0) {
            luaL_newmetatable(L, CATCHERS);
            lua_getinfo(L, "f", &frame);
            lua_rawget(L, -2);
            return level <= lua_tointeger(L, -1);
        }
    }
    return false;
}

void mtl_raise_as(lua_State *L, const char *name, const char *fault)
{
    luaL_checkstack(L, 8, name);
    if (name[0] && !goes_to_catcher(L))
        luaL_error(L, "%s: %s", name, fault);
    lua_pushstring(L, fault);
    lua_error(L);
    abort(); /* lua_error does not return, but its declaration does not say so */
}
