/* Element access in the plain case, without the call machinery, which would double its cost. These
 * serve every Lua that has no compiled fast path. Each returns false, having done nothing, for
 * anything unusual or wrong, and the declared function then does the work or says what is amiss. */
#ifndef MTL_CALL_PLAIN_H
#define MTL_CALL_PLAIN_H

#include "binding/state/handle.h"

MT_HIDE_BEGIN

/* The stack holds a tensor and an index per axis. Pushes the element. */
bool mtl_plain_get(lua_State *L, mtl_state *state);

/* The stack holds a tensor, an index per axis and a number. */
bool mtl_plain_set(lua_State *L, mtl_state *state);

/* Stores the Lua number at `index` as an element. */
bool mtl_plain_store(lua_State *L, mtl_state *state, int index, mt_dtype dtype, void *element);

MT_HIDE_END

#endif
