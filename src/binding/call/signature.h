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

/* Adds the table at `index` to the call's options: for variadic functions, which parse their own.
 */
void mtl_read_options(mtl_call *call, int index);

MT_HIDE_END

#endif
