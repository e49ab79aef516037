/* internal.define, which gives a function written in Lua the manners of one written in C: the same
 * parsing of arguments, errors that begin with its own name, and exclusive tensors as arguments.
 *
 *     define{name = "cov", required = "x", optional = "y", options = "ddof", method = true,
 *            variadic = false, unsandboxed = false, run = function(x, options) end}
 *
 * A variadic function gets its arguments as they came, and any other gets the required ones and
 * then a table of the rest by name. */
#include "binding/arguments.h"
#include "binding/borrow.h"
#include "binding/module.h"
#include "binding/results.h"
#include "binding/signature.h"

#include <string.h>

/* The upvalues of a defined function. */
enum {
    DEFINITION = 1,
    RUN,
    TEXTS /* keeps the declaration's strings alive */
};

typedef struct definition {
    mtl_signature signature; /* first, as mtl_invoke expects */
    mtl_function function;
} definition;

typedef struct loans {
    int count;
    mtl_borrowing at[MTL_MAX_OPERANDS];
    int lender_index[MTL_MAX_OPERANDS];
} loans;

/* Puts a loan in the place of each exclusive tensor among the arguments and options. */
static void lend_exclusives(mtl_call *call, loans *made)
{
    lua_State *L = call->L;
    int top = lua_gettop(L);
    made->count = 0;
    for (int index = 1; index <= top && made->count < MTL_MAX_OPERANDS; index++) {
        const mtl_handle *handle = mtl_to_handle(L, call->state, index);
        if (!handle || !handle->storage || !(handle->storage->flags & MT_STORAGE_EXCLUSIVE))
            continue;
        luaL_checkstack(L, LUA_MINSTACK, call->name);
        lua_pushvalue(L, index);
        made->lender_index[made->count] = lua_gettop(L);
        made->at[made->count++] = mtl_push_borrowing(call, index, false);
        lua_replace(L, index);
    }
}

/* A returned loan stands for its lender, as `out` does; any other view of one has just died. */
static void settle_results(mtl_call *call, const loans *made, int first)
{
    lua_State *L = call->L;
    luaL_checkstack(L, LUA_MINSTACK, call->name);
    for (int index = first; index <= lua_gettop(L); index++) {
        const mtl_handle *handle = mtl_to_handle(L, call->state, index);
        if (!handle || mtl_handle_is_valid(handle))
            continue;
        int k = 0;
        while (k < made->count && made->at[k].lent != handle)
            k++;
        if (k == made->count ||
            !(mtl_option(call, "out") || call->name[strlen(call->name) - 1] == '_'))
            mtl_raise_exclusive(call);
        lua_pushvalue(L, made->lender_index[k]);
        lua_replace(L, index);
    }
}

static int push_arguments(mtl_call *call, const mtl_signature *signature)
{
    lua_State *L = call->L;
    bool is_variadic = call->function->flags & MTL_VARIADIC;
    int count = is_variadic ? call->count : signature->required;
    if (!lua_checkstack(L, count + LUA_MINSTACK))
        mtl_raise(call, "no room on Lua's stack for %d arguments: not enough memory", count);
    for (int index = 1; index <= count; index++)
        lua_pushvalue(L, index);
    if (is_variadic)
        return count;
    lua_createtable(L, 0, call->option_count);
    for (int k = 0; k < call->option_count; k++) {
        lua_pushlstring(L, call->options[k].name, (size_t)call->options[k].length);
        lua_pushvalue(L, call->options[k].index);
        lua_rawset(L, -3);
    }
    return count + 1;
}

/* Skips "file:line: " if the file is one of ours, and then an inner function's "name: ". */
static const char *skip_origin(const char *message)
{
    const char *colon = strstr(message, ": ");
    const char *ours = strstr(message, "moontensor");
    if (colon && ours && ours < colon && colon[-1] >= '0' && colon[-1] <= '9')
        message = colon + 2;
    size_t name = strspn(message, "abcdefghijklmnopqrstuvwxyzT0123456789_.");
    return name > 0 && strncmp(message + name, ": ", 2) == 0 ? message + name + 2 : message;
}

static int raise_as_own(mtl_call *call)
{
    lua_State *L = call->L;
    if (lua_type(L, -1) != LUA_TSTRING)
        return lua_error(L);
    return luaL_error(L, "%s: %s", call->name, skip_origin(lua_tostring(L, -1)));
}

static int run_defined(mtl_call *call)
{
    lua_State *L = call->L;
    loans made;
    lend_exclusives(call, &made);
    int below = lua_gettop(L);
    lua_pushvalue(L, lua_upvalueindex(RUN));
    int count = push_arguments(call, lua_touserdata(L, lua_upvalueindex(DEFINITION)));
    if (mtl_pcall_borrowing(call, count, made.at, made.count) != 0)
        return raise_as_own(call);
    if (made.count > 0)
        settle_results(call, &made, below + 1);
    return lua_gettop(L) - below;
}

/* A string of the declaration, or NULL; it is kept in the table on top of the stack. */
static const char *text_field(lua_State *L, const char *key)
{
    lua_getfield(L, 1, key);
    const char *text = lua_type(L, -1) == LUA_TSTRING ? lua_tostring(L, -1) : NULL;
    lua_setfield(L, -2, key);
    return text;
}

static unsigned flag_field(lua_State *L, const char *key, unsigned if_set, unsigned if_clear)
{
    lua_getfield(L, 1, key);
    bool is_set = lua_toboolean(L, -1);
    lua_pop(L, 1);
    return is_set ? if_set : if_clear;
}

static void place_in_core(mtl_call *call, const mtl_function *function)
{
    lua_State *L = call->L;
    int defined = lua_gettop(L);
    lua_rawgeti(L, LUA_REGISTRYINDEX, call->state->core_ref);
    lua_getfield(L, defined + 1, "module");
    lua_getfield(L, defined + 1, "methods");
    if (!lua_istable(L, -1) || !lua_istable(L, -2))
        mtl_raise(call, "the core table has been changed");
    lua_pushvalue(L, defined);
    mtl_place(&(mtl_builder){L, call->state, .module = defined + 2, .methods = defined + 3},
              function);
    lua_settop(L, defined);
}

static int define(mtl_call *call)
{
    lua_State *L = call->L;
    if (!lua_istable(L, 1))
        mtl_raise_expected(call, 1, "a table");
    definition *made = lua_newuserdata(L, sizeof *made);
    lua_getfield(L, 1, "run");
    lua_createtable(L, 0, 4);
    made->function = (mtl_function){.run = run_defined};
    made->function.name = text_field(L, "name");
    made->function.required = text_field(L, "required");
    made->function.optional = text_field(L, "optional");
    made->function.options = text_field(L, "options");
    made->function.flags = flag_field(L, "method", 0, MTL_NO_METHOD) |
                           flag_field(L, "variadic", MTL_VARIADIC, 0) |
                           flag_field(L, "trailing_out", MTL_TRAILING_OUT, 0) |
                           flag_field(L, "unsandboxed", MTL_UNSANDBOXED, 0);
    if (!made->function.name || !made->function.name[0] || !lua_isfunction(L, -2))
        mtl_raise(call, "a declaration needs a name and a function to run");
    mtl_signature_init(&made->signature, call->state, &made->function);
    lua_pushcclosure(L, mtl_invoke, TEXTS);
    place_in_core(call, &made->function);
    return 1;
}

void mtl_open_define(const mtl_builder *builder)
{
    static const mtl_function function = {"define", define, "declaration", .flags = MTL_INTERNAL};
    mtl_register(builder, &function, 1);
}
