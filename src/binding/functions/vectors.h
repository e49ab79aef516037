/* The usual cases of functions that are otherwise written in Lua. */
#ifndef MTL_FUNCTIONS_VECTORS_H
#define MTL_FUNCTIONS_VECTORS_H

#include "binding/call/call.h"

MT_HIDE_BEGIN

/* Pushes the one result of a parsed call, or returns false to leave it to the Lua function, which
 * is also the one to say what is wrong with an argument. */
typedef bool (*mtl_usual_case)(mtl_call *call);

/* That of the function with this name, or NULL. */
mtl_usual_case mtl_usual_case_of(const char *name);

MT_HIDE_END

#endif
