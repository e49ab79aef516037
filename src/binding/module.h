/* Building the table that require "moontensor.core" returns, for the module's own Lua code:
 *
 *     module      what require "moontensor" returns
 *     methods     t:name(...)
 *     metatable   of tensors
 *     internal    functions declared MTL_INTERNAL
 */
#ifndef MTL_MODULE_H
#define MTL_MODULE_H

#include "binding/state/state.h"

MT_HIDE_BEGIN

/* Pushes the core table. `settings` count only the first time in a Lua state. */
void mtl_open_core(lua_State *L, const mtl_settings *settings);

MT_HIDE_END

#endif
