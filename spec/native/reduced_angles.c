/* require "reduced_angles" gives sin, cos and tan as a MinGW build computes them. */
#define MT_REDUCES_ANGLES
#include "kernel/circular.c" /* NOLINT(bugprone-suspicious-include) */

#include <lauxlib.h>

static int apply(lua_State *L)
{
    static double (*const functions[])(double) = {mt_sin, mt_cos, mt_tan};
    lua_pushnumber(L, functions[lua_tointeger(L, lua_upvalueindex(1))](luaL_checknumber(L, 1)));
    return 1;
}

int luaopen_reduced_angles(lua_State *L);

int luaopen_reduced_angles(lua_State *L)
{
    static const char *const names[] = {"sin", "cos", "tan"};
    lua_newtable(L);
    for (int k = 0; k < MT_COUNT_OF(names); k++) {
        lua_pushinteger(L, k);
        lua_pushcclosure(L, apply, 1);
        lua_setfield(L, -2, names[k]);
    }
    return 1;
}
