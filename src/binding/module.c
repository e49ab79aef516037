#include "binding/module.h"

#include <string.h>

static void (*const topics[])(const mtl_builder *) = {
    mtl_open_bytes,       mtl_open_call,      mtl_open_capsule,    mtl_open_convert,
    mtl_open_copy,        mtl_open_create,    mtl_open_csv,        mtl_open_define,
    mtl_open_device,      mtl_open_dlpack,    mtl_open_dtypes,     mtl_open_elementwise,
    mtl_open_fft,         mtl_open_files,     mtl_open_fuse,       mtl_open_host,
    mtl_open_indexing,    mtl_open_iteration, mtl_open_layouts,    mtl_open_linalg,
    mtl_open_markers,     mtl_open_matmul,    mtl_open_nn,         mtl_open_ownership,
    mtl_open_placeholder, mtl_open_pointers,  mtl_open_properties, mtl_open_python,
    mtl_open_random,      mtl_open_reduce,    mtl_open_scope,      mtl_open_selecting,
    mtl_open_settings,    mtl_open_shape,     mtl_open_sort,       mtl_open_statistics,
    mtl_open_terminal,    mtl_open_tickets,   mtl_open_tracer,     mtl_open_unsized,
};

/* Raw, because the Lua parts may give these tables metatables. Leaves the value on the stack. */
static void set_field(lua_State *L, int table, const char *name)
{
    lua_pushstring(L, name);
    lua_pushvalue(L, -2);
    lua_rawset(L, table);
}

static void set_in_namespace(const mtl_builder *builder, const char *name, const char *dot)
{
    lua_State *L = builder->L;
    lua_pushlstring(L, name, (size_t)(dot - name));
    lua_rawget(L, builder->module);
    if (!lua_istable(L, -1)) {
        lua_pop(L, 1);
        lua_newtable(L);
        lua_pushlstring(L, name, (size_t)(dot - name));
        lua_pushvalue(L, -2);
        lua_rawset(L, builder->module);
    }
    lua_insert(L, -2);
    set_field(L, lua_gettop(L) - 1, dot + 1);
    lua_remove(L, -2);
}

/* A method is a closure with its function's upvalues, and after them that function and its name. */
enum {
    FUNCTION = MTL_MAX_UPVALUES + 1,
    NAME
};

/* With a dot in place of the colon, a.sum(1) would be the sum of 1. Any userdata passes here, since
 * the function refuses those that it cannot take. */
static int invoke_method(lua_State *L)
{
    if (MT_LIKELY(lua_type(L, 1) == LUA_TUSERDATA))
        return lua_tocfunction(L, lua_upvalueindex(FUNCTION))(L);
    const char *name = lua_tostring(L, lua_upvalueindex(NAME));
    return luaL_error(L,
                      "%s: a method's first argument must be a tensor, got %s; call it with a "
                      "colon, as t:%s(...)",
                      name, luaL_typename(L, 1), name);
}

/* Replaces the C function on top of the stack. */
static void make_method(lua_State *L, const char *name)
{
    int function = lua_gettop(L);
    luaL_checkstack(L, NAME + 2, name);
    for (int upvalue = 1; upvalue <= MTL_MAX_UPVALUES; upvalue++)
        if (!lua_getupvalue(L, function, upvalue))
            lua_pushnil(L);
    lua_pushvalue(L, function);
    lua_pushstring(L, name);
    lua_pushcclosure(L, invoke_method, NAME);
    lua_replace(L, function);
}

void mtl_place(const mtl_builder *builder, const mtl_function *function)
{
    lua_State *L = builder->L;
    const char *dot = strchr(function->name, '.');
    if (function->flags & MTL_UNSANDBOXED && builder->state->is_sandboxed) {
        /* It goes nowhere. */
    } else if (function->flags & MTL_METAMETHOD) {
        set_field(L, builder->metatable, function->name);
    } else if (function->flags & MTL_INTERNAL) {
        set_field(L, builder->internal, function->name);
    } else if (dot) {
        set_in_namespace(builder, function->name, dot);
    } else {
        if (!(function->flags & MTL_METHOD_ONLY))
            set_field(L, builder->module, function->name);
        if (!(function->flags & MTL_NO_METHOD)) {
            make_method(L, function->name);
            set_field(L, builder->methods, function->name);
        }
    }
    lua_pop(L, 1);
}

void mtl_register(const mtl_builder *builder, const mtl_function *functions, int count)
{
    for (int k = 0; k < count; k++) {
        mtl_push_function(builder->L, builder->state, &functions[k]);
        mtl_place(builder, &functions[k]);
    }
}

static int push_part(lua_State *L, int core, const char *name, int room)
{
    lua_createtable(L, 0, room);
    set_field(L, core, name);
    return lua_gettop(L);
}

/* With the state's userdata on top of the stack, pushes the core table. */
static void build(lua_State *L, mtl_state *state)
{
    lua_createtable(L, 0, 4);
    int core = lua_gettop(L);
    mtl_builder builder = {.L = L, .state = state};
    builder.module = push_part(L, core, "module", 256);
    builder.methods = push_part(L, core, "methods", 256);
    builder.metatable = push_part(L, core, "metatable", 32);
    builder.internal = push_part(L, core, "internal", 32);

    lua_pushvalue(L, core - 1);
    lua_setfield(L, builder.internal, "state");
    lua_pushboolean(L, state->is_sandboxed);
    lua_setfield(L, builder.internal, "is_sandboxed");
    lua_pushliteral(L, "moontensor.Tensor");
    set_field(L, builder.metatable, "__name");
    lua_setfield(L, builder.metatable, "__metatable");
    state->metatable = lua_topointer(L, builder.metatable);
    lua_pushvalue(L, builder.metatable);
    state->metatable_ref = luaL_ref(L, LUA_REGISTRYINDEX);

    for (int k = 0; k < MT_COUNT_OF(topics); k++)
        topics[k](&builder);
    lua_settop(L, core);
}

void mtl_open_core(lua_State *L, const mtl_settings *settings)
{
    luaL_checkstack(L, 2 * LUA_MINSTACK, "moontensor");
    mtl_state *state = mtl_state_push(L, settings);
    if (state->core_ref == LUA_NOREF) {
        build(L, state);
        state->core_ref = luaL_ref(L, LUA_REGISTRYINDEX);
    }
    lua_pop(L, 1);
    lua_rawgeti(L, LUA_REGISTRYINDEX, state->core_ref);
}

#ifdef _WIN32
__declspec(dllexport)
#endif
    int luaopen_moontensor_core(lua_State *L);

int luaopen_moontensor_core(lua_State *L)
{
    mtl_open_core(L, &(mtl_settings){0});
    return 1;
}
