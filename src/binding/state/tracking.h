/* How a scope remembers the tensors made in it.
 *
 * Each handle bears its scope's depth, and joins a list. When that is full, or holds much
 * memory, the list moves to the weak keys of a set, so that a long scope does not hoard its
 * garbage. Weak values would be as cheap as the list, but Lua clears those before it finalises
 * them, and the scope could not free what the collector had found and not yet reached.
 *
 * Each depth has one list and one set, which a scope leaves empty for the next.
 *
 * A finaliser costs as much as a small operation, and what a scope frees needs none. So it gets a
 * second metatable that has none. */
#ifndef MTL_STATE_TRACKING_H
#define MTL_STATE_TRACKING_H

#include "binding/state/state.h"

MT_HIDE_BEGIN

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
    int64_t loosened;    /* how many have joined the set */
    int64_t live_before; /* the state's bytes, when it began */
    mtl_freer freer;
    struct mtl_scope *outer;
} mtl_scope;

/* The innermost scope begins to take the tensors of `L`. Raises if memory is short. */
void mtl_scope_begin(lua_State *L, mtl_state *state);

/* Frees the innermost scope's tensors. It needs 5 slots on the stack, and never raises. */
void mtl_scope_end(lua_State *L, mtl_state *state);

/* Enters the tensor on top of the stack in this coroutine's innermost scope; false if it has none.
 */
bool mtl_scope_track(lua_State *L, const mtl_state *state);

/* Lets the collector find whatever has been dropped in any scope so far. It runs no finaliser. */
void mtl_scopes_loosen(lua_State *L, mtl_state *state);

/* For each new storage that a tracked handle has come to hold. */
static inline void mtl_scope_weigh(lua_State *L, mtl_state *state, const mt_storage *storage)
{
    enum {
        MOST_LISTED_BYTES = 256 << 10
    };
    if (MT_LIKELY(!state->scope))
        return;
    if (storage->size > MOST_LISTED_BYTES - state->listed_bytes)
        mtl_scopes_loosen(L, state);
    else
        state->listed_bytes += storage->size;
}

MT_HIDE_END

#endif
