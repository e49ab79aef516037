/* Takes from an error's message what points into the module's own Lua code. */
#ifndef MTL_CALL_ORIGIN_H
#define MTL_CALL_ORIGIN_H

#include "binding/call/call.h"

MT_HIDE_BEGIN

/* Skips "file:line: " if the file is one of ours, and then an inner function's "name: ". */
const char *mtl_skip_origin(lua_State *L, const char *message);

MT_HIDE_END

#endif
