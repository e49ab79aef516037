/* The short cuts for the commonest views. Each is an mtl_short_cut. */
#ifndef MTL_FUNCTIONS_VIEWS_PLAIN_H
#define MTL_FUNCTIONS_VIEWS_PLAIN_H

#include "binding/call/signature.h"

MT_HIDE_BEGIN

bool mtl_plain_slice(lua_State *L, mtl_signature *signature, int count);
bool mtl_plain_reshape(lua_State *L, mtl_signature *signature, int count);

/* t[i] and t[{i, {first, last}}], where an axis remains. */
bool mtl_plain_part(lua_State *L, mtl_signature *signature, int count);

/* t.T and t.mT of a matrix. */
bool mtl_plain_transpose(lua_State *L, mtl_state *state);

MT_HIDE_END

#endif
