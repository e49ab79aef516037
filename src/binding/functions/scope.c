/* tn.scope and tn.keep. */
#include "binding/call/arguments.h"
#include "binding/call/builder.h"

/* Removes the value on top of the stack from the set at `set`, and says whether it was there. */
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

/* Pushes a sequence of every table and userdata within the stack's values from `first` up, and
 * returns its length. */
static int push_reachable(lua_State *L, int first)
{
    luaL_checkstack(L, LUA_MINSTACK, "too many values");
    lua_newtable(L);
    int queue = lua_gettop(L);
    int length = 0;
    for (int index = first; index < queue; index++) {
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

/* Moves the tensors among the results from the set `made` to the enclosing scope. */
static void spare_results(mtl_call *call, int made)
{
    lua_State *L = call->L;
    int count = push_reachable(L, made + 1);
    for (int k = 1; k <= count; k++, lua_pop(L, 1)) {
        lua_rawgeti(L, -1, k);
        if (remove_member(L, made))
            mtl_scope_track(L, call->state);
    }
    lua_pop(L, 1);
}

static void free_members(mtl_call *call, int made)
{
    lua_State *L = call->L;
    for (lua_pushnil(L); lua_next(L, made); lua_pop(L, 1)) {
        mtl_handle *handle = mtl_to_handle(L, call->state, -2);
        if (handle)
            mtl_handle_free(call->state, handle);
    }
}

static int scope(mtl_call *call)
{
    enum {
        MADE = 1
    };
    lua_State *L = call->L;
    if (!lua_isfunction(L, 1))
        mtl_raise_expected(call, 1, "a function");
    lua_newtable(L);
    lua_createtable(L, 0, 1);
    lua_pushliteral(L, "k");
    lua_setfield(L, -2, "__mode");
    lua_setmetatable(L, -2);
    lua_insert(L, MADE);

    lua_pushvalue(L, MADE);
    mtl_scope entered = {L, luaL_ref(L, LUA_REGISTRYINDEX), call->state->scope};
    call->state->scope = &entered;
    int status = mtl_pcall(call, call->count - 1, LUA_MULTRET);
    call->state->scope = entered.outer;

    luaL_checkstack(L, LUA_MINSTACK, "too many results");
    luaL_unref(L, LUA_REGISTRYINDEX, entered.made_ref);
    spare_results(call, MADE);
    free_members(call, MADE);
    return status == 0 ? lua_gettop(L) - MADE : lua_error(L);
}

static int keep(mtl_call *call)
{
    lua_State *L = call->L;
    for (int index = 1; index <= call->count; index++)
        if (!lua_istable(L, index) && !mtl_to_handle(L, call->state, index))
            mtl_raise_expected(call, index, "a tensor or a table of tensors");
    int count = push_reachable(L, 1);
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
    return call->count;
}

MTL_TOPIC(scope)
{
    static const mtl_function functions[] = {
        {"scope", MTL_OPAQUE, scope, "fn", .flags = MTL_NO_METHOD | MTL_VARIADIC},
        {"keep", MTL_OPAQUE, keep, "x", .flags = MTL_VARIADIC},
    };
    mtl_register(builder, functions, MT_COUNT_OF(functions));
}
