/* The door through which Lua calls every declared function. */
#ifndef MTL_CALL_INVOKE_H
#define MTL_CALL_INVOKE_H

#include "binding/call/signature.h"

MT_HIDE_BEGIN

/* The C function behind every declared one. A closure of it may have further upvalues. */
int mtl_invoke(lua_State *L);

static inline const mtl_signature *mtl_running_signature(lua_State *L)
{
    return lua_touserdata(L, lua_upvalueindex(1));
}

/* Pushes the userdata to be such a closure's first upvalue. */
void mtl_push_signature(lua_State *L, mtl_state *state, const mtl_function *function);

/* Pushes one static function, such as a method for another kind of userdata. Needs 3 slots. */
void mtl_push_function(lua_State *L, mtl_state *state, const mtl_function *function);

MT_HIDE_END

#endif
