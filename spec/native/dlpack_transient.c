/* A producer that Lua unloads when its state closes, along with its deleter and its data. */
#include "interop/dlpack_abi.h"

#include <lua.h>

#include <stdlib.h>

static uint8_t answer = 42;

static void delete_struct(mt_dl_versioned *self)
{
    free(self);
}

static int make(lua_State *L)
{
    mt_dl_versioned *managed = malloc(sizeof *managed);
    *managed = (mt_dl_versioned){
        .version = {1, 0},
        .deleter = delete_struct,
        .dl_tensor = {.data = &answer, .device = {1, 0}, .dtype = {MT_DL_UINT, 8, 1}},
    };
    lua_pushlightuserdata(L, managed);
    return 1;
}

int luaopen_dlpack_transient(lua_State *L)
{
    lua_newtable(L);
    lua_pushcfunction(L, make);
    lua_setfield(L, -2, "make");
    return 1;
}
