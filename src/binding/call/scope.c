/* A scope records its tensors as the weak keys of a set, so that a long one does not hoard its
 * garbage. Weak values would be cheaper, but Lua clears those before it finalises them, and the
 * scope could not free what the collector had found and not yet reached.
 */
#include "binding/call/scope.h"

static bool remove_member(lua_State *L, int set)
{
    lua_pushvalue(L, -1);
    lua_rawget(L, set);
    bool is_member = lua_toboolean(L, -1);
    lua_pop(L, 1);
    if (is_member) {
        lua_pushvalue(L, -1);
        lua_pushnil(L);
        lua_rawset(L, set);
    }
    return is_member;
}

/* Pops a value. A table or userdata not yet seen joins the queue, which doubles as the set. */
static void enqueue(lua_State *L, int queue, int *length)
{
    int type = lua_type(L, -1);
    lua_pushvalue(L, -1);
    lua_rawget(L, queue);
    bool is_new = lua_isnil(L, -1) && (type == LUA_TTABLE || type == LUA_TUSERDATA);
    lua_pop(L, 1);
    if (!is_new) {
        lua_pop(L, 1);
        return;
    }
    lua_pushvalue(L, -1);
    lua_pushboolean(L, true);
    lua_rawset(L, queue);
    lua_rawseti(L, queue, ++*length);
}

/* Pushes a sequence of every table and userdata within the first `count` values on the stack, and
 * returns its length. */
static int push_reachable(lua_State *L, int count)
{
    luaL_checkstack(L, LUA_MINSTACK, "too many values");
    lua_newtable(L);
    int queue = lua_gettop(L);
    int length = 0;
    for (int index = 1; index <= count; index++) {
        lua_pushvalue(L, index);
        enqueue(L, queue, &length);
    }
    for (int next = 1; next <= length; next++, lua_settop(L, queue)) {
        lua_rawgeti(L, queue, next);
        if (!lua_istable(L, -1))
            continue;
        for (lua_pushnil(L); lua_next(L, queue + 1);) {
            enqueue(L, queue, &length);
            lua_pushvalue(L, -1);
            enqueue(L, queue, &length);
        }
    }
    return length;
}

void mtl_scope_keep(mtl_call *call, int values)
{
    lua_State *L = call->L;
    int count = push_reachable(L, values);
    int reachable = lua_gettop(L);
    for (const mtl_scope *scope = call->state->scope; scope; scope = scope->outer) {
        lua_rawgeti(L, LUA_REGISTRYINDEX, scope->made_ref);
        for (int k = 1; k <= count; k++, lua_pop(L, 1)) {
            lua_rawgeti(L, reachable, k);
            remove_member(L, reachable + 1);
        }
        lua_pop(L, 1);
    }
    lua_pop(L, 1);
}

/* Moves the tensors within the stack's values from the innermost scope to the enclosing one. */
static int spare_values(lua_State *L)
{
    mtl_state *state = lua_touserdata(L, lua_upvalueindex(1));
    int values = lua_gettop(L);
    int count = push_reachable(L, values);
    mtl_scope *scope = state->scope;
    lua_rawgeti(L, LUA_REGISTRYINDEX, scope->made_ref);
    state->scope = scope->outer;
    for (int k = 1; k <= count; k++, lua_pop(L, 1)) {
        lua_rawgeti(L, values + 1, k);
        if (remove_member(L, values + 2))
            mtl_scope_track(L, state);
    }
    lua_settop(L, values);
    return values;
}

static void free_members(lua_State *L, mtl_state *state, mtl_scope *scope)
{
    lua_rawgeti(L, LUA_REGISTRYINDEX, scope->made_ref);
    for (lua_pushnil(L); lua_next(L, -2); lua_pop(L, 1)) {
        mtl_handle *handle = lua_touserdata(L, -2);
        if (handle->storage)
            handle->freer = scope->freer;
        mtl_handle_free(state, handle);
    }
    lua_pop(L, 1);
    luaL_unref(L, LUA_REGISTRYINDEX, scope->made_ref);
    scope->made_ref = LUA_NOREF;
}

/* Takes a light userdata for the scope to enter, a function and its arguments. */
static int run_in_scope(lua_State *L)
{
    mtl_state *state = lua_touserdata(L, lua_upvalueindex(1));
    mtl_scope *scope = lua_touserdata(L, 1);
    lua_remove(L, 1);
    lua_newtable(L);
    lua_createtable(L, 0, 1);
    lua_pushliteral(L, "k");
    lua_setfield(L, -2, "__mode");
    lua_setmetatable(L, -2);
    scope->made_ref = luaL_ref(L, LUA_REGISTRYINDEX);
    state->scope = scope;
    lua_call(L, lua_gettop(L) - 1, LUA_MULTRET);
    luaL_checkstack(L, LUA_MINSTACK, "too many results");
    int results = spare_values(L);
    free_members(L, state, scope);
    return results;
}

void mtl_prepare_scopes(lua_State *L, mtl_state *state)
{
    lua_pushlightuserdata(L, state);
    lua_pushcclosure(L, run_in_scope, 1);
    state->run_in_scope_ref = luaL_ref(L, LUA_REGISTRYINDEX);
    lua_pushlightuserdata(L, state);
    lua_pushcclosure(L, spare_values, 1);
    state->spare_ref = luaL_ref(L, LUA_REGISTRYINDEX);
}

int mtl_scope_pcall(mtl_call *call, int arguments, mtl_freer freer)
{
    lua_State *L = call->L;
    mtl_state *state = call->state;
    mtl_scope scope = {L, LUA_NOREF, (uint8_t)freer, state->scope};
    lua_rawgeti(L, LUA_REGISTRYINDEX, state->run_in_scope_ref);
    lua_insert(L, -arguments - 2);
    lua_pushlightuserdata(L, &scope);
    lua_insert(L, -arguments - 2);
    int status = mtl_pcall(call, arguments + 2, LUA_MULTRET);
    if (scope.made_ref == LUA_NOREF)
        return status;
    state->scope = &scope;
    lua_rawgeti(L, LUA_REGISTRYINDEX, state->spare_ref);
    lua_pushvalue(L, -2);
    if (lua_pcall(L, 1, 0, 0) != 0)
        lua_pop(L, 1);
    state->scope = scope.outer;
    free_members(L, state, &scope);
    return status;
}
