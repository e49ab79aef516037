/* tn.scope's record of the tensors made inside it. */
#ifndef MTL_FUNCTIONS_SCOPE_H
#define MTL_FUNCTIONS_SCOPE_H

#include "binding/state/state.h"

MT_HIDE_BEGIN

/* Enters the tensor on top of the stack in this coroutine's innermost scope, if it has one. */
void mtl_scope_track(lua_State *L, const mtl_state *state);

MT_HIDE_END

#endif
