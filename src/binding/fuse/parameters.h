/* How many parameters a Lua function declares. */
#ifndef MTL_FUSE_PARAMETERS_H
#define MTL_FUSE_PARAMETERS_H

#include "base/compiler.h"
#include "binding/state/compat.h"

MT_HIDE_BEGIN

/* Of the function on top of the stack; -1 if it is variadic or written in C. It may pop the
 * function, or push values. */
int mtl_count_parameters(lua_State *L);

MT_HIDE_END

#endif
