/* The userdata that a script holds: a view, and one reference to its storage. */
#ifndef MTL_STATE_HANDLE_H
#define MTL_STATE_HANDLE_H

#include "binding/state/pacing.h"
#include "binding/state/state.h"
#include "binding/state/tracking.h"
#include "core/view.h"

MT_HIDE_BEGIN

#define MTL_INLINE_AXES 4

/* With this many, the collector may be falling behind. */
#define MTL_MANY_HANDLES (1 << 14)

/* Its size is fixed so that it can be made before the result that it will own. The LuaJIT fast
 * paths declare the same layout. */
typedef struct mtl_handle {
    char *data;
    mt_storage *storage; /* NULL once freed */
    int32_t entry;       /* in the state's ledger */
    uint8_t dtype;       /* MT_NO_DTYPE once freed */
    uint8_t ndim;
    uint8_t readonly; /* set too when the storage is read-only */
    uint8_t layout, padding;
    uint8_t lent;  /* whether `borrow` is running on it */
    uint8_t freer; /* an mtl_freer, once freed */
    uint8_t scope; /* the depth of the scope that will free it, or 0 */
    int64_t shape[MTL_INLINE_AXES];
    int64_t strides[MTL_INLINE_AXES]; /* with more axes, both are in the ledger */
} mtl_handle;

/* The metatable is on top of the stack. */
MT_INLINE bool mtl_is_tensor_metatable(lua_State *L, const mtl_state *state)
{
    const void *metatable = lua_topointer(L, -1);
    return metatable == state->metatable || metatable == state->scoped_metatable;
}

/* As mtl_to_handle, for the hottest paths: it may leave one value on the stack. */
MT_INLINE mtl_handle *mtl_peek_handle(lua_State *L, const mtl_state *state, int index)
{
    void *memory = lua_touserdata(L, index);
    return memory && lua_getmetatable(L, index) && mtl_is_tensor_metatable(L, state) ? memory
                                                                                     : NULL;
}

/* Makes the handle a freed one, and leaves its entry in the ledger to the caller. */
static inline void mtl_handle_empty(mtl_handle *handle)
{
    handle->storage = NULL;
    handle->dtype = MT_NO_DTYPE;
    handle->scope = 0;
}

/* NULL unless the value is a tensor, freed or not. Closing the state has freed them all. */
static inline mtl_handle *mtl_to_handle(lua_State *L, const mtl_state *state, int index)
{
    void *memory = lua_touserdata(L, index);
    if (memory == NULL || !lua_getmetatable(L, index))
        return NULL;
    bool is_ours = mtl_is_tensor_metatable(L, state);
    lua_settop(L, -2);
    if (is_ours && MT_UNLIKELY(!state->is_open))
        mtl_handle_empty(memory);
    return is_ours ? memory : NULL;
}

/* Pushes an empty handle in a userdata of `size` bytes. */
MT_INLINE mtl_handle *mtl_handle_push(lua_State *L, mtl_state *state, size_t size)
{
    if (LUA_VERSION_NUM >= 503 && MT_UNLIKELY(state->ledger.count > MTL_MANY_HANDLES ||
                                              (LUA_VERSION_NUM == 503 && state->scope)))
        mtl_press_collector(L, state);
    mtl_handle *handle = lua_newuserdata(L, size);
    mtl_handle_empty(handle);
    handle->ndim = handle->lent = handle->freer = 0;
    lua_rawgeti(L, LUA_REGISTRYINDEX, state->metatable_ref);
    lua_setmetatable(L, -2);
    if (MT_UNLIKELY(state->scope))
        mtl_scope_track(L, state);
    return handle;
}

/* Neither freed nor revoked. */
static inline bool mtl_handle_is_valid(const mtl_handle *handle)
{
    return handle->storage && !(mt_storage_obstacles(handle->storage) & MT_OBSTACLE_REVOKED);
}

/* `handle` has not been freed. */
void mtl_handle_read(const mtl_state *state, const mtl_handle *handle, mt_view *view);

/* Makes an empty handle take over a reference to the view's storage. Returns false, having taken
 * nothing, when memory is short. */
bool mtl_handle_fill(mtl_state *state, mtl_handle *handle, const mt_view *view);

/* Harmless on a handle that is freed already. */
void mtl_handle_free(mtl_state *state, mtl_handle *handle);

/* Makes the userdata on top of the stack keep the values at two indices alive; 0 stands for none.
 * A handle on anchored memory needs this even if there is nothing to keep. */
void mtl_set_anchor(lua_State *L, int first, int second);

MT_HIDE_END

#endif
