/* Reporting to a host. */
#ifndef MTL_HOST_HOST_H
#define MTL_HOST_HOST_H

#include "binding/state/state.h"

MT_HIDE_BEGIN

/* Pops the error of a protected call into `error`, and returns the status that fits it. */
mt_status mtl_pop_host_error(lua_State *L, mt_error *error);

MT_HIDE_END

#endif
