/* Sorting a call's arguments by its function's declaration. */
#ifndef MTL_CALL_SIGNATURE_H
#define MTL_CALL_SIGNATURE_H

#include "binding/call/call.h"

MT_HIDE_BEGIN

/* A declaration, digested once. It is the first upvalue of the function that Lua sees. */
typedef struct mtl_signature {
    mtl_state *state;
    const mtl_function *function;
    const char *name;
    int required;
    bool takes_dtype, takes_axis;
} mtl_signature;

void mtl_signature_init(mtl_signature *signature, mtl_state *state, const mtl_function *function);

/* For a call that has more or fewer arguments than the required ones. */
void mtl_parse_arguments(mtl_call *call, const mtl_signature *signature);

/* The C function behind every declared one. A closure of it may have further upvalues. */
int mtl_invoke(lua_State *L);

static inline const mtl_signature *mtl_running_signature(lua_State *L)
{
    return lua_touserdata(L, lua_upvalueindex(1));
}

/* Pushes the userdata to be such a closure's first upvalue. */
void mtl_push_signature(lua_State *L, mtl_state *state, const mtl_function *function);

MT_HIDE_END

#endif
