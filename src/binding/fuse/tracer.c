/* What lua/moontensor/fuse/trace.lua cannot do in Lua. A tracer is an empty userdata, so that no
 * function takes it for a nested table or for options. */
#include "binding/call/arguments.h"
#include "binding/call/builder.h"
#include "binding/call/elementwise.h"
#include "binding/call/results.h"
#include "ops/copy/copy.h"
#include "binding/fuse/parameters.h"

#include <string.h>

#define TRACER_METATABLE "moontensor.Tracer"

static bool is_tracer(lua_State *L, int index)
{
    return mtl_test_userdata(L, index, TRACER_METATABLE) != NULL;
}

static void push_or_nil(lua_State *L, int index)
{
    if (index == 0)
        lua_pushnil(L);
    else
        lua_pushvalue(L, index);
}

/* The hook. A call with a tracer among its arguments goes to
 * __record(name, kind, variant, options, ...), with an elementwise operation's inputs, or with the
 * first two arguments of anything else. */
static int trace_call(mtl_call *call)
{
    lua_State *L = call->L;
    const mtl_function *function = call->function;
    int top = lua_gettop(L), tracer = 1;
    while (tracer <= top && !is_tracer(L, tracer))
        tracer++;
    luaL_checkstack(L, LUA_MINSTACK, call->name);
    if (tracer > top || function->flags & MTL_INTERNAL ||
        strcmp(function->name, "is_tensor") == 0 || !luaL_getmetafield(L, tracer, "__record"))
        return function->run(call);
    mtl_inputs inputs;
    bool is_elementwise = function->kind == MTL_ELEMENTWISE;
    if (is_elementwise)
        mtl_locate_inputs(call, &inputs, (mt_op)function->variant);
    lua_pushstring(L, function->name);
    lua_pushstring(L, mtl_kind_names[function->kind]);
    lua_pushinteger(L, is_elementwise ? (int)inputs.op : function->variant);
    mtl_push_options(call);
    for (int k = 0; k < (is_elementwise ? mt_ops[inputs.op].inputs : 2); k++)
        push_or_nil(L, is_elementwise ? inputs.indices[k] : k < call->count ? k + 1 : 0);
    mtl_call_back(call, lua_gettop(L) - top - 1, 1);
    return 1;
}

static int new_tracer(mtl_call *call)
{
    lua_newuserdata(call->L, 0);
    luaL_getmetatable(call->L, TRACER_METATABLE);
    lua_setmetatable(call->L, -2);
    return 1;
}

/* As pcall. A yield across it raises, so the hook is always put back. */
static int call_tracing(mtl_call *call)
{
    lua_State *L = call->L;
    mtl_hook outer = call->state->hook;
    call->state->hook = trace_call;
    int status = mtl_pcall(call, call->count - 1, LUA_MULTRET);
    call->state->hook = outer;
    luaL_checkstack(L, 1, call->name);
    lua_pushboolean(L, status == 0);
    lua_insert(L, 1);
    return lua_gettop(L);
}

/* The arguments are an operation's inputs, with nil for those left out, and then its number. */
static void read_operation(mtl_call *call, mtl_inputs *inputs)
{
    int64_t op = mtl_integer(call, 1 + MT_MAX_INPUTS);
    if (op < 0 || op >= MT_OP_COUNT)
        mtl_raise_expected(call, 1 + MT_MAX_INPUTS, "the number of an operation");
    inputs->op = (mt_op)op;
    inputs->by_value = false;
    inputs->literal = -1;
    call->name = mt_ops[op].name;
    for (int k = 0; k < MT_MAX_INPUTS; k++)
        inputs->indices[k] = lua_isnil(call->L, k + 1) && mt_op_can_omit(inputs->op, k) ? 0 : k + 1;
    mtl_read_inputs(call, inputs);
}

/* An example's element is made up, so it may wrap around. */
static int apply(mtl_call *call)
{
    bool has_examples = call->function->variant;
    mtl_inputs inputs;
    read_operation(call, &inputs);
    if (has_examples)
        inputs.literal = -1;
    return mtl_push_elementwise(call, &inputs);
}

/* Gives the tensor that each nested table among the inputs becomes, so that calls need not convert
 * it again; or false where a tensor would not mean the same. */
static int convert_tables(mtl_call *call)
{
    mtl_inputs inputs;
    read_operation(call, &inputs);
    for (int k = 0; k < mt_ops[inputs.op].inputs; k++) {
        mt_view copy;
        if (lua_istable(call->L, k + 1) && !inputs.by_value &&
            !mt_op_is_guarded(inputs.op, inputs.views[k].dtype) &&
            inputs.views[k].dtype == inputs.dtypes[k])
            MTL_CREATE(call, &copy, mt_op_copy(call->context, &copy, &inputs.views[k]));
        else
            lua_pushboolean(call->L, false);
    }
    return mt_ops[inputs.op].inputs;
}

/* False for a variadic function or one written in C. */
static int parameter_count(mtl_call *call)
{
    if (!lua_isfunction(call->L, 1))
        mtl_raise_expected(call, 1, "a function");
    lua_pushvalue(call->L, 1);
    int count = mtl_count_parameters(call->L);
    if (count < 0)
        lua_pushboolean(call->L, false);
    else
        lua_pushinteger(call->L, count);
    return 1;
}

/* A byte for each argument, which tells apart the calls that need traces of their own. */
static int fingerprint(mtl_call *call)
{
    enum {
        WITHOUT_AXES = 32,
        OTHER_TYPES = 64,
        IS_TRUE = 32
    };
    _Static_assert((int)MT_DTYPE_COUNT <= WITHOUT_AXES, "two dtypes would share a byte");
    char bytes[256];
    if (call->count > (int)sizeof bytes)
        mtl_raise(call, "more than %d arguments", (int)sizeof bytes);
    for (int k = 0; k < call->count; k++) {
        const mtl_handle *handle = mtl_to_handle(call->L, call->state, k + 1);
        int type = lua_type(call->L, k + 1);
        if (handle)
            bytes[k] = (char)(handle->dtype + (handle->ndim == 0 ? WITHOUT_AXES : 0));
        else if (is_tracer(call->L, k + 1))
            return 0;
        else
            bytes[k] =
                (char)(OTHER_TYPES + type +
                       (type == LUA_TBOOLEAN && lua_toboolean(call->L, k + 1) ? IS_TRUE : 0));
    }
    lua_pushlstring(call->L, bytes, (size_t)call->count);
    return 1;
}

#if LUA_VERSION_NUM >= 503
/* An operator of Lua's own that older Luas could not parse in lua/. */
static int operate(mtl_call *call)
{
    int operands = call->function->variant == LUA_OPBNOT ? 1 : 2;
    for (int index = 1; index <= operands; index++) {
        if (lua_type(call->L, index) != LUA_TNUMBER)
            mtl_raise_expected(call, index, "a number");
        lua_pushvalue(call->L, index);
    }
    lua_arith(call->L, call->function->variant);
    return 1;
}
#endif

static const mtl_function functions[] = {
    {"new_tracer", MTL_OPAQUE, new_tracer, NULL, NULL, NULL, MTL_INTERNAL, 0},
    {"call_tracing", MTL_OPAQUE, call_tracing, "fn", NULL, NULL, MTL_INTERNAL | MTL_VARIADIC, 0},
    {"apply", MTL_OPAQUE, apply, "x1 x2 x3 x4 x5 operation", NULL, NULL, MTL_INTERNAL, false},
    {"apply_to_examples", MTL_OPAQUE, apply, "x1 x2 x3 x4 x5 operation", NULL, NULL, MTL_INTERNAL,
     true},
    {"convert_tables", MTL_OPAQUE, convert_tables, "x1 x2 x3 x4 x5 operation", NULL, NULL,
     MTL_INTERNAL, 0},
    {"parameter_count", MTL_OPAQUE, parameter_count, "fn", NULL, NULL, MTL_INTERNAL, 0},
    {"fingerprint", MTL_OPAQUE, fingerprint, NULL, NULL, NULL, MTL_INTERNAL | MTL_VARIADIC, 0},
#if LUA_VERSION_NUM >= 503
    {"idiv", MTL_OPAQUE, operate, "a b", NULL, NULL, MTL_INTERNAL, LUA_OPIDIV},
    {"band", MTL_OPAQUE, operate, "a b", NULL, NULL, MTL_INTERNAL, LUA_OPBAND},
    {"bor", MTL_OPAQUE, operate, "a b", NULL, NULL, MTL_INTERNAL, LUA_OPBOR},
    {"bxor", MTL_OPAQUE, operate, "a b", NULL, NULL, MTL_INTERNAL, LUA_OPBXOR},
    {"bnot", MTL_OPAQUE, operate, "a", NULL, NULL, MTL_INTERNAL, LUA_OPBNOT},
    {"shl", MTL_OPAQUE, operate, "a b", NULL, NULL, MTL_INTERNAL, LUA_OPSHL},
    {"shr", MTL_OPAQUE, operate, "a b", NULL, NULL, MTL_INTERNAL, LUA_OPSHR},
#endif
};

MTL_TOPIC(tracer)
{
    mtl_register(builder, functions, MT_COUNT_OF(functions));
    luaL_newmetatable(builder->L, TRACER_METATABLE);
    lua_setfield(builder->L, builder->internal, "tracer_metatable");
}
