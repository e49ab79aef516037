#include "binding/state/pacing.h"
#include "base/checked.h"
#include "base/memory.h"
#include "base/os/pages.h"

/* Garbage up to this size is still in the processor's last cache when its buffers are reused. */
#define CACHED_GROWTH ((int64_t)6 << 20)

/* Walking a byte of Lua's heap costs several times what computing a byte of a tensor does. */
#define GROWTH_PER_HEAP_BYTE 4

#define HANDLES_PER_PRESS 64

/* In bytes. Lua 5.3 needs more, as it runs finalisers more slowly. */
#define PRESSURE_PER_HANDLE (LUA_VERSION_NUM == 503 ? 1024 : 512)

static int64_t live_bytes(const mtl_state *state)
{
    return mt_account_live(state->context.account);
}

/* A full collection, because the size of a step means something different in each later Lua. */
static int collect_all(lua_State *L)
{
    lua_gc(L, LUA_GCCOLLECT, 0);
    return 0;
}

/* A full collection in Lua 5.1 and LuaJIT sweeps the heap twice, and a cycle made of steps once.
 * But a cycle that was under way misses the newest garbage. */
static int collect_cheaply(lua_State *L)
{
    const mtl_state *state = lua_touserdata(L, 1);
    int64_t halfway = state->low_water + (live_bytes(state) - state->low_water) / 2;
    for (int steps = 0; steps < 4 && lua_gc(L, LUA_GCSTEP, 1 << 21) == 0; steps++)
        continue;
    return live_bytes(state) > halfway ? collect_all(L) : 0;
}

/* A finaliser that is short of memory must not collect again: each collection would run the next
 * finaliser from inside the last, without bound. */
static void collect_with(lua_State *L, mtl_state *state, lua_CFunction collect)
{
    if (state->is_collecting)
        return;
    bool was_stopped = mtl_collector_is_stopped(L);
    luaL_checkstack(L, 2, NULL);
    state->is_collecting = true;
    mt_account_expect_reuse(state->context.account, true);
    int status = mtl_cpcall(L, collect, state);
    mt_account_expect_reuse(state->context.account, false);
    state->is_collecting = false;
    if (was_stopped && LUA_VERSION_NUM == 501)
        lua_gc(L, LUA_GCSTOP, 0);
    state->low_water = state->last_live = live_bytes(state);
    state->foreign_bytes = 0;
    if (status != 0)
        lua_error(L);
}

void mtl_collect(lua_State *L, mtl_state *state)
{
    collect_with(L, state, collect_all);
}

/* Beside a large heap the cache is lost anyway, and a large program can afford more garbage. */
static int64_t allowed_growth(const mtl_state *state, int64_t heap)
{
    int64_t worthwhile = GROWTH_PER_HEAP_BYTE * heap;
    return worthwhile <= CACHED_GROWTH ? CACHED_GROWTH : worthwhile + state->low_water / 2;
}

static MT_NOINLINE void collect_if_worthwhile(lua_State *L, mtl_state *state, int64_t growth,
                                              int64_t next_growth)
{
    if (!state->paces_collector || mtl_collector_is_stopped(L))
        return;
    /* Negative inside a finaliser from Lua 5.4 on, where nothing can be collected. */
    int64_t heap = (int64_t)lua_gc(L, LUA_GCCOUNT, 0) * 1024;
    if (heap < 0 || growth + next_growth <= allowed_growth(state, heap))
        return;
    /* The next batch of garbage will be as large, if this growth proves to be garbage. A quarter
     * more allows for rounding. */
    int64_t batch = growth - state->foreign_bytes, before = live_bytes(state);
    mt_pages_expect(batch + batch / 4);
    bool can_check = state->foreign_bytes == 0; /* nothing counts those as they go */
    collect_with(L, state, LUA_VERSION_NUM == 501 && can_check ? collect_cheaply : collect_all);
    batch = before - live_bytes(state);
    mt_pages_expect(batch + batch / 4);
}

/* The next result is taken to be as large as the last. */
void mtl_pace_collector(lua_State *L, mtl_state *state)
{
    int64_t live = live_bytes(state);
    int64_t next_growth = live - state->last_live;
    state->last_live = live;
    state->low_water = mt_min(state->low_water, live);
    int64_t growth = live - state->low_water + state->foreign_bytes;
    if (MT_UNLIKELY(growth + next_growth > CACHED_GROWTH))
        collect_if_worthwhile(L, state, growth, next_growth);
}

/* From Lua 5.3 on, the collector counts what awaits its finaliser as live when it plans the next
 * cycle, and a scope's record of it too. In a loop that drops handles, each cycle can then start
 * later than the last: inside a scope, and on Lua 5.3 anywhere. Making each new handle count for
 * more than its size keeps the collector in step. */
void mtl_press_collector(lua_State *L, mtl_state *state)
{
    if (++state->handles_unpressed < HANDLES_PER_PRESS)
        return;
    state->handles_unpressed = 0;
    if (mtl_collector_is_stopped(L))
        return;
#if LUA_VERSION_NUM >= 505
    lua_gc(L, LUA_GCSTEP, (size_t)HANDLES_PER_PRESS * PRESSURE_PER_HANDLE);
#else
    lua_gc(L, LUA_GCSTEP, HANDLES_PER_PRESS * PRESSURE_PER_HANDLE / 1024);
#endif
}

void mtl_note_foreign_bytes(mtl_state *state, int64_t bytes)
{
    state->foreign_bytes =
        mt_min(state->foreign_bytes + mt_min(bytes, INT64_MAX / 4), INT64_MAX / 4);
}
