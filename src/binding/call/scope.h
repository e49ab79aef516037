/* Running a function in a scope, which frees the tensors that it makes. */
#ifndef MTL_CALL_SCOPE_H
#define MTL_CALL_SCOPE_H

#include "binding/call/call.h"

MT_HIDE_BEGIN

/* Runs once, as the module opens. */
void mtl_prepare_scopes(lua_State *L, mtl_state *state);

/* As mtl_pcall with LUA_MULTRET, in a new scope. Tensors among the results or in the error pass to
 * the enclosing scope, and the others that were not kept are freed in the name of `freer`. It needs
 * room for MTL_SCOPE_ROOM more values, and never raises. */
int mtl_scope_pcall(mtl_call *call, int arguments, mtl_freer freer);

#define MTL_SCOPE_ROOM 5

/* Takes the tensors within the first `count` values on the stack out of every scope. */
void mtl_scope_keep(mtl_call *call, int count);

MT_HIDE_END

#endif
