/* Sorting a call's arguments by its function's declaration. */
#ifndef MTL_CALL_SIGNATURE_H
#define MTL_CALL_SIGNATURE_H

#include "binding/call/call.h"

MT_HIDE_BEGIN

struct mtl_signature;

/* Does the plain case of a function, before its `count` arguments are parsed, and pushes its one
 * result. For anything else, and on any failure, it returns false, and what it pushed is dropped.
 * One that reads or writes the elements of its arguments must give way unless the state
 * `is_direct`. */
typedef bool (*mtl_short_cut)(lua_State *L, struct mtl_signature *signature, int count);

/* A declaration, digested once. It is the first upvalue of the function that Lua sees. */
typedef struct mtl_signature {
    mtl_state *state;
    const mtl_function *function;
    mtl_short_cut short_cut; /* or NULL */
    const char *name;
    int required;
    bool takes_dtype, takes_axis;
} mtl_signature;

void mtl_signature_init(mtl_signature *signature, mtl_state *state, const mtl_function *function);

/* For a call that has more or fewer arguments than the required ones. */
void mtl_parse_arguments(mtl_call *call, const mtl_signature *signature);

/* Adds the table at `index` to the call's options: for variadic functions, which parse their own.
 */
void mtl_read_options(mtl_call *call, int index);

MT_HIDE_END

#endif
