/* How a scope remembers the tensors made in it.
 *
 * Each handle bears its scope's depth, and joins a short list. When that is full, or a tensor is
 * large, the list moves to the weak keys of a set, so that a long scope does not hoard its garbage.
 * Weak values would be as cheap as the list, but Lua clears those before it finalises them, and the
 * scope could not free what the collector had found and not yet reached.
 *
 * Each depth has one list and one set, which a scope leaves empty for the next.
 *
 * A finaliser costs as much as a small operation, and what a scope frees needs none. So there is a
 * second metatable without one. From Lua 5.2 on, setting a metatable is what marks a value for
 * finalising, so a handle has the second for as long as it is listed. Before that only the last
 * metatable counts, and a handle gets the second as it is freed; LuaJIT's fast paths know only the
 * first. */
#ifndef MTL_STATE_TRACKING_H
#define MTL_STATE_TRACKING_H

#include "binding/state/state.h"

MT_HIDE_BEGIN

#define MTL_MARKS_FINALISERS (LUA_VERSION_NUM >= 502)

/* What freed a handle, for messages. */
typedef enum mtl_freer {
    MTL_BY_OTHER,
    MTL_BY_SCOPE,
    MTL_BY_FUSE
} mtl_freer;

/* It lives on the C stack. Nothing can yield across one, so scopes end in the reverse of the order
 * in which they began, even among coroutines. */
typedef struct mtl_scope {
    lua_State *thread; /* whose tensors it takes; NULL while it begins and while it ends */
    int depth;         /* 0 until it has begun, and once it has ended */
    int listed;
    int64_t loosened; /* how many have joined the set */
    mtl_freer freer;
    struct mtl_scope *outer;
} mtl_scope;

/* The innermost scope begins to take the tensors of `L`. Raises if memory is short. */
void mtl_scope_begin(lua_State *L, mtl_state *state);

/* Frees the innermost scope's tensors. It needs 5 slots on the stack, and never raises. */
void mtl_scope_end(lua_State *L, mtl_state *state);

/* Enters the tensor on top of the stack in this coroutine's innermost scope, and says whether it
 * has one. */
bool mtl_scope_track(lua_State *L, const mtl_state *state);

/* Takes the tensor on top of the stack out of its scope, and leaves it to the collector. */
void mtl_scope_untrack(lua_State *L, const mtl_state *state);

/* Lets the collector find whatever has been dropped in any scope so far. It runs no finaliser. */
void mtl_scopes_loosen(lua_State *L, const mtl_state *state);

/* For each new storage that a tracked handle has come to hold. */
static inline void mtl_scope_weigh(lua_State *L, const mtl_state *state, const mt_storage *storage)
{
    enum {
        LARGEST_LISTED = 16 << 10
    };
    if (MT_UNLIKELY(state->scope) && storage->size > LARGEST_LISTED)
        mtl_scopes_loosen(L, state);
}

MT_HIDE_END

#endif
