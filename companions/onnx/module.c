/* moontensor.onnx: loading a model, its fields, and freeing it. */
#include "model.h"

#include <errno.h>
#include <limits.h>

#if LUA_VERSION_NUM == 501
#define lua_setuservalue lua_setfenv
#endif

enum {
    SOURCE = 1,
    OPTIONS,
    MODEL,
    KEPT /* a table of what the model points to */
};

static int read_threads(mto_call *call)
{
    lua_State *L = call->L;
    lua_getfield(L, OPTIONS, "threads");
    lua_Number threads = lua_type(L, -1) == LUA_TNUMBER ? lua_tonumber(L, -1) : 0;
    if (lua_isnil(L, -1))
        threads = INT_MAX;
    if (!(threads >= 1 && threads <= INT_MAX) || threads != (int)threads)
        mto_raise(call, "threads must be a whole number from 1, got %s",
                  lua_type(L, -1) == LUA_TNUMBER ? lua_tostring(L, -1) : luaL_typename(L, -1));
    lua_pop(L, 1);
    return (int)threads;
}

static bool read_match_axes(mto_call *call)
{
    lua_State *L = call->L;
    lua_getfield(L, OPTIONS, "match_axes");
    if (!lua_isnil(L, -1) && !lua_isboolean(L, -1))
        mto_raise(call, "match_axes must be true or false, got %s", luaL_typename(L, -1));
    bool matches = lua_isnil(L, -1) || lua_toboolean(L, -1);
    lua_pop(L, 1);
    return matches;
}

/* Checks the arguments, and fills the slots MODEL and KEPT. */
static mto_model *push_model(mto_call *call, const char *source_name)
{
    lua_State *L = call->L;
    lua_settop(L, OPTIONS);
    if (lua_type(L, SOURCE) != LUA_TSTRING)
        mto_raise(call, "%s must be a string, got %s", source_name, luaL_typename(L, SOURCE));
    mto_check_options(call, OPTIONS, (const char *const[]){"threads", "match_axes", NULL});
    mto_model *model = lua_newuserdata(L, sizeof *model);
    *model = (mto_model){.most_threads = read_threads(call), .matches_axes = read_match_axes(call)};
    luaL_getmetatable(L, MTO_MODEL);
    lua_setmetatable(L, MODEL);
    lua_newtable(L);
    lua_pushvalue(L, KEPT);
    lua_setuservalue(L, MODEL);
    return model;
}

/* The engine's memory is taken to be the size of the source, for the collector's pace. */
static int open_model(mto_call *call, mto_model *model, int64_t size)
{
    mto_check(call, mt_lua_pace(call->L, size, &call->error) == MT_OK);
    mt_lua_options options = mto_options_for(call, model);
    mto_check(call, mto_open(&model->session, &model->source, &options, &call->error));
    mto_read_ports(call, model);
    lua_settop(call->L, MODEL);
    return 1;
}

static int load(lua_State *L)
{
    mto_call call = mto_begin(L, "onnx.load");
    mto_model *model = push_model(&call, "path");
    size_t length = 0;
    const char *path = lua_tolstring(L, SOURCE, &length);
    if (strlen(path) != length)
        mto_raise(&call, "path holds a zero byte; for a model in a string, use onnx.decode");
    char *whole = lua_newuserdata(L, MTO_PATH_SIZE);
    lua_setfield(L, KEPT, "path");
    if (!mto_stamp_file(&model->source.stamp, path) || !mto_whole_path(whole, path))
        mto_raise(&call, "cannot open \"%s\": %s", path, strerror(errno));
    model->source.path = whole;
    return open_model(&call, model, model->source.stamp.size);
}

static int decode(lua_State *L)
{
    mto_call call = mto_begin(L, "onnx.decode");
    mto_model *model = push_model(&call, "bytes");
    model->source.bytes = lua_tolstring(L, SOURCE, &model->source.size);
    if (model->source.size > INT_MAX)
        mto_raise(&call, "a model of 2 GiB or more needs external data; use onnx.load");
    lua_pushvalue(L, SOURCE);
    lua_setfield(L, KEPT, "bytes");
    return open_model(&call, model, (int64_t)model->source.size);
}

static int free_model(lua_State *L)
{
    mto_model *model = luaL_checkudata(L, 1, MTO_MODEL);
    mto_api->ReleaseTypeInfo(model->reading);
    model->reading = NULL;
    mto_close(&model->session);
    return 0;
}

static int free_method(lua_State *L)
{
    mto_call call = {.L = L, .name = "free"};
    mto_any_self(&call);
    return free_model(L);
}

static bool is_field(const char *key, const char *side, const char *ending)
{
    return strncmp(key, side, strlen(side)) == 0 && strcmp(key + strlen(side), ending) == 0;
}

static bool push_field(mto_call *call, const char *key, const char *side, const mto_ports *ports)
{
    if (is_field(key, side, "s"))
        mto_push_descriptions(call, ports);
    else if (is_field(key, side, "_names"))
        mto_push_names(call, ports);
    else
        return false;
    return true;
}

/* The fields are made on each use, since a scope would free tensors that the model kept. The
 * upvalue is the table of methods. */
static int index_model(lua_State *L)
{
    const mto_model *model = luaL_checkudata(L, 1, MTO_MODEL);
    lua_pushvalue(L, 2);
    lua_rawget(L, lua_upvalueindex(1));
    if (!lua_isnil(L, -1) || lua_type(L, 2) != LUA_TSTRING)
        return 1;
    const char *key = lua_tostring(L, 2);
    mto_call call = mto_begin(L, key);
    if (!push_field(&call, key, "input", &model->inputs))
        push_field(&call, key, "output", &model->outputs);
    return 1;
}

static void append_ports(mto_call *call, const char *side, const mto_ports *ports)
{
    lua_State *L = call->L;
    int text = lua_gettop(L);
    for (const mto_port *port = ports->at; port < ports->at + ports->listed; port++) {
        lua_pushfstring(L, "\n  %s %s: ", side, port->name);
        if (port->obstacle) {
            lua_pushstring(L, port->obstacle);
        } else {
            lua_pushfstring(L, "%s ", call->tensors->dtype_string(port->dtype));
            if (port->ndim < 0)
                lua_pushliteral(L, "of any shape");
            else
                mto_shape_text(L, port->ndim, port->shape, port->axis_names);
        }
        lua_pushstring(L, port->is_optional ? ", optional" : "");
        lua_concat(L, lua_gettop(L) - text + 1);
    }
}

static int model_text(lua_State *L)
{
    mto_call call = mto_begin(L, "tostring");
    const mto_model *model = luaL_checkudata(L, 1, MTO_MODEL);
    lua_pushstring(L, model->session.engine ? "ONNX model" : "freed ONNX model");
    append_ports(&call, "input", &model->inputs);
    append_ports(&call, "output", &model->outputs);
    return 1;
}

static void set_function(lua_State *L, const char *name, lua_CFunction function, int upvalues)
{
    lua_pushcclosure(L, function, upvalues);
    lua_setfield(L, -2, name);
}

static void define_model(lua_State *L, int moontensor)
{
    luaL_newmetatable(L, MTO_MODEL);
    set_function(L, "__gc", free_model, 0);
    set_function(L, "__close", free_model, 0);
    set_function(L, "__tostring", model_text, 0);
    lua_newtable(L);
    set_function(L, "free", free_method, 0);
    lua_getfield(L, moontensor, "asarray");
    set_function(L, "run", mto_model_run, 1);
    set_function(L, "__index", index_model, 1);
    lua_pop(L, 1);
}

#ifdef _WIN32
__declspec(dllexport)
#endif
    int luaopen_moontensor_onnx(lua_State *L)
{
    lua_settop(L, 0);
    lua_getglobal(L, "require");
    lua_pushliteral(L, "moontensor");
    lua_call(L, 1, 1);
    mto_call call = mto_begin(L, "moontensor.onnx");
    mt_lua_options options = {0};
    mto_check(&call, mt_lua_get_options(L, &options, &call.error) == MT_OK);
    if (options.sandboxed)
        mto_raise(&call, "it is not available in a sandbox");
    const char *version = mto_start(&call.error);
    mto_check(&call, version != NULL);

    define_model(L, 1);
    lua_newtable(L);
    set_function(L, "load", load, 0);
    set_function(L, "decode", decode, 0);
    lua_pushstring(L, version);
    lua_setfield(L, -2, "engine_version");
    return 1;
}
