/* What an error's message begins with.
 *
 * A script reads "file:line: name: fault". But a function that is written in Lua calls others, and
 * their names and its own lines would mean nothing to the script. So it runs under a catcher: a C
 * function that catches its errors and puts the right beginning on them. An error that is going
 * straight to a catcher is raised as the bare fault.
 *
 * The call stack tells whether it is. Any other C function on the way, such as pcall or tn.scope,
 * means that a script's code is running and may read the message, so then it is raised in full. */
#ifndef MTL_CALL_ERRORS_H
#define MTL_CALL_ERRORS_H

#include "binding/state/compat.h"

MT_HIDE_BEGIN

/* Makes a catcher of the C function on top of the stack. If the Lua function that it runs
 * `calls_back` a script's, only the calls that it makes itself raise bare faults. */
void mtl_add_catcher(lua_State *L, bool calls_back);

/* Lua or a host's hook may still begin a message with a line of our Lua. This gives the rest. */
const char *mtl_skip_own_line(lua_State *L, const char *message);

/* Raises `fault`, in full or bare. An empty `name` always leaves it bare. */
_Noreturn MT_COLD void mtl_raise_as(lua_State *L, const char *name, const char *fault);

MT_HIDE_END

#endif
