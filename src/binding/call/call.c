#include "binding/call/call.h"
#include "binding/call/arguments.h"
#include "binding/module.h"
#include "binding/call/operands.h"
#include "binding/state/pacing.h"
#include "binding/call/signature.h"
#include "binding/fuse/tracer.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

MT_INLINE void check_open(mtl_call *call)
{
    if (MT_UNLIKELY(!call->state->is_open))
        mtl_raise(call, "the Lua state is closing, and its tensors are gone");
}

MT_INLINE void begin(mtl_call *call, lua_State *L, mtl_state *state, const mtl_function *function,
                     const char *name)
{
    call->L = L;
    call->state = state;
    call->context = &state->context;
    call->function = function;
    call->name = name;
    call->count = lua_gettop(L);
    call->option_count = call->operand_count = 0;
    call->lists = NULL;
    check_open(call);
}

void mtl_call_begin(mtl_call *call, lua_State *L, mtl_state *state, const char *name)
{
    static const mtl_function undeclared = {.name = ""};
    begin(call, L, state, &undeclared, name);
}

static void free_temporaries(mtl_call *call)
{
    for (int k = 0; k < call->operand_count; k++)
        if (MT_UNLIKELY(call->operands[k].is_temporary))
            mtl_handle_free(call->state, call->operands[k].handle);
}

int mtl_invoke(lua_State *L)
{
    const mtl_signature *signature = lua_touserdata(L, lua_upvalueindex(1));
    mtl_call call;
    begin(&call, L, signature->state, signature->function, signature->name);
    if (call.count != signature->required)
        mtl_parse_arguments(&call, signature);
    if (MT_UNLIKELY(call.state->tracing) && mtl_trace_call(&call))
        return 1;
    int results = signature->function->run(&call);
    free_temporaries(&call);
    return results;
}

void mtl_push_signature(lua_State *L, mtl_state *state, const mtl_function *function)
{
    mtl_signature_init(mtl_push_lasting(L, state, sizeof(mtl_signature)), state, function);
}

void mtl_push_function(lua_State *L, mtl_state *state, const mtl_function *function)
{
    mtl_push_signature(L, state, function);
    lua_pushcclosure(L, mtl_invoke, 1);
}

void mtl_raise(mtl_call *call, const char *format, ...)
{
    /* Formatted before Lua allocates: a finaliser could overwrite the context's message. */
    char message[MT_MESSAGE_SIZE];
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    luaL_checkstack(call->L, 4, call->name);
    luaL_error(call->L, "%s: %s", call->name, message);
    abort(); /* luaL_error does not return, but its declaration does not say so */
}

void mtl_raise_failure(mtl_call *call)
{
    mtl_raise(call, "%s", call->context->message);
}

void mtl_raise_invalid(mtl_call *call, const mtl_handle *handle, const char *what)
{
    if (handle->storage)
        mtl_raise(call, "%s was lent, and the loan has ended; copy() what must outlast it", what);
    mtl_raise(call, "%s has been freed", what);
}

static int raise_too_deep(lua_State *L)
{
    return luaL_error(L, "stack overflow: moontensor's callbacks are nested too deeply");
}

void mtl_open_call(const mtl_builder *builder)
{
    lua_pushcfunction(builder->L, raise_too_deep);
    builder->state->too_deep_ref = luaL_ref(builder->L, LUA_REGISTRYINDEX);
}

int mtl_pcall(mtl_call *call, int arguments, int results)
{
    enum {
        DEEPEST = 64
    };
    mtl_state *state = call->state;
    /* The error comes from inside the protected call, because callers have things to undo. */
    if (state->callback_depth >= DEEPEST) {
        lua_rawgeti(call->L, LUA_REGISTRYINDEX, state->too_deep_ref);
        lua_replace(call->L, -arguments - 2);
    }
    state->callback_depth++;
    int status = lua_pcall(call->L, arguments, results, 0);
    state->callback_depth--;
    return status;
}

void mtl_call_back(mtl_call *call, int arguments, int results)
{
    if (mtl_pcall(call, arguments, results) != 0)
        lua_error(call->L);
}

static MT_NOINLINE void revalidate_lists(mtl_call *call)
{
    for (const mtl_list *list = call->lists; list; list = list->next)
        for (int64_t k = 0; k < list->count; k++)
            if (!mtl_handle_is_valid(list->handles[k]))
                mtl_raise_invalid(call, list->handles[k], "a tensor in the list");
}

void mtl_revalidate(mtl_call *call)
{
    check_open(call);
    for (int k = 0; k < call->operand_count; k++)
        if (MT_UNLIKELY(!mtl_handle_is_valid(call->operands[k].handle)))
            mtl_raise_invalid(call, call->operands[k].handle,
                              mtl_argument_name(call, call->operands[k].index).text);
    if (MT_UNLIKELY(call->lists))
        revalidate_lists(call);
}

void mtl_prepare_retry(mtl_call *call, mt_status status, int attempt)
{
    if (status != MT_NO_MEMORY || attempt > 0)
        mtl_raise_failure(call);
    mtl_collect(call->L, call->state);
}
