/* Makes Lua's collector feel tensor memory, which lies outside its heap. */
#ifndef MTL_STATE_PACING_H
#define MTL_STATE_PACING_H

#include "binding/state/state.h"

MT_HIDE_BEGIN

/* Collects if tensor memory has grown enough since the last time. */
void mtl_pace_collector(lua_State *L, mtl_state *state);

/* For each new handle in a state that has very many. It may run a step of the collector. */
void mtl_press_collector(lua_State *L, mtl_state *state);

/* A full collection, after which a stopped collector is still stopped. */
void mtl_collect(lua_State *L, mtl_state *state);

/* Tells the collector's pacing about foreign memory that a new tensor keeps alive. */
void mtl_note_foreign_bytes(mtl_state *state, int64_t bytes);

MT_HIDE_END

#endif
