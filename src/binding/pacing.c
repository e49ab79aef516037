#include "binding/pacing.h"
#include "base/checked.h"
#include "base/memory.h"
#include "base/pages.h"
#include "binding/results.h"

/* Small enough that recycled buffers are still in the processor's cache. */
#define LEAST_GROWTH ((int64_t)4 << 20)

/* Tracing a byte of Lua's heap costs several times what computing a byte of a tensor does. */
#define GROWTH_PER_HEAP_BYTE 4

static void start_over(mtl_state *state)
{
    state->low_water = mt_account_live(state->context.account);
    state->foreign_bytes = 0;
}

/* Full collections, because the size of a step means something different in each Lua. */
static int collect_all(lua_State *L)
{
    lua_gc(L, LUA_GCCOLLECT, 0);
    return 0;
}

/* A finaliser that is short of memory must not collect again: each collection would run the next
 * finaliser from inside the last, without bound. */
void mtl_collect(lua_State *L, mtl_state *state)
{
    if (state->is_collecting)
        return;
    bool was_stopped = mtl_collector_is_stopped(L);
    luaL_checkstack(L, 2, NULL);
    state->is_collecting = true;
    int status = mtl_cpcall(L, collect_all, NULL);
    state->is_collecting = false;
    if (was_stopped && LUA_VERSION_NUM == 501)
        lua_gc(L, LUA_GCSTOP, 0);
    start_over(state);
    if (status != 0)
        lua_error(L);
}

static MT_NOINLINE void collect_if_worthwhile(lua_State *L, mtl_state *state, int64_t growth)
{
    if (!state->paces_collector || mtl_collector_is_stopped(L))
        return;
    /* Negative inside a finaliser from Lua 5.4 on, where nothing can be collected. */
    int64_t heap = (int64_t)lua_gc(L, LUA_GCCOUNT, 0) * 1024;
    if (heap < 0 || growth <= state->low_water / 2 + GROWTH_PER_HEAP_BYTE * heap)
        return;
    /* The next batch of garbage will be as large. A quarter more allows for rounding. */
    int64_t batch = growth - state->foreign_bytes;
    mt_pages_expect(batch + batch / 4);
    mtl_collect(L, state);
}

void mtl_pace_collector(lua_State *L, mtl_state *state)
{
    int64_t live = mt_account_live(state->context.account);
    state->low_water = mt_min(state->low_water, live);
    int64_t growth = live - state->low_water + state->foreign_bytes;
    if (MT_UNLIKELY(growth > LEAST_GROWTH))
        collect_if_worthwhile(L, state, growth);
}

void mtl_note_foreign_bytes(mtl_state *state, int64_t bytes)
{
    state->foreign_bytes =
        mt_min(state->foreign_bytes + mt_min(bytes, INT64_MAX / 4), INT64_MAX / 4);
}
