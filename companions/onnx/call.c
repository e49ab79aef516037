/* Arguments and errors, worded as moontensor's are. */
#include "model.h"

#include <stdarg.h>
#include <stdlib.h>

mto_call mto_begin(lua_State *L, const char *name)
{
    mto_call call = {.L = L, .name = name, .tensors = mt_lua_api(L)};
    if (!call.tensors)
        mto_raise(&call, "moontensor is not open in this Lua state, or is too old");
    return call;
}

void mto_raise(mto_call *call, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    const char *fault = lua_pushvfstring(call->L, format, arguments);
    va_end(arguments);
    luaL_error(call->L, "%s: %s", call->name, fault);
    abort(); /* luaL_error does not return, but its declaration does not say so */
}

void mto_check(mto_call *call, bool is_ok)
{
    if (!is_ok)
        mto_raise(call, "%s", call->error.message);
}

static bool is_among(const char *name, const char *const *known)
{
    while (*known && strcmp(*known, name) != 0)
        known++;
    return *known != NULL;
}

static const char *list_text(lua_State *L, const char *const *names)
{
    lua_pushstring(L, *names);
    while (*++names) {
        lua_pushfstring(L, ", %s", *names);
        lua_concat(L, 2);
    }
    return lua_tostring(L, -1);
}

void mto_check_options(mto_call *call, int index, const char *const *known)
{
    lua_State *L = call->L;
    if (lua_isnil(L, index)) {
        lua_newtable(L);
        lua_replace(L, index);
    }
    if (!lua_istable(L, index))
        mto_raise(call, "options must be a table, got %s", luaL_typename(L, index));
    for (lua_pushnil(L); lua_next(L, index); lua_pop(L, 1)) {
        if (lua_type(L, -2) != LUA_TSTRING)
            mto_raise(call, "options must have names, which are %s", list_text(L, known));
        const char *key = lua_tostring(L, -2);
        if (!is_among(key, known))
            mto_raise(call, "unknown option \"%s\"; the options are %s", key, list_text(L, known));
    }
}

mt_lua_options mto_options_for(mto_call *call, const mto_model *model)
{
    mt_lua_options options = {0};
    mto_check(call, mt_lua_get_options(call->L, &options, &call->error) == MT_OK);
    if (options.threads > model->most_threads)
        options.threads = model->most_threads;
    return options;
}

mto_model *mto_any_self(mto_call *call)
{
    if (lua_type(call->L, 1) != LUA_TUSERDATA)
        mto_raise(call, "call it with a colon, as in model:%s(...)", call->name);
    return luaL_checkudata(call->L, 1, MTO_MODEL);
}

mto_model *mto_self(mto_call *call)
{
    mto_model *model = mto_any_self(call);
    if (!model->session.engine)
        mto_raise(call, "the model was freed");
    return model;
}
