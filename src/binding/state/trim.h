/* PUC Lua takes handles from malloc, where they lie between the small tensors and outlast them by a
 * cycle of the collector. A trim of the heap cannot return the pages that they are on, so each trim
 * is repeated when that cycle has ended. */
#ifndef MTL_STATE_TRIM_H
#define MTL_STATE_TRIM_H

#include "binding/state/state.h"

MT_HIDE_BEGIN

/* For a handle's finaliser. It never raises. */
void mtl_follow_trims(lua_State *L, mtl_state *state);

MT_HIDE_END

#endif
