/* What a loaded table holds for a member of a file that is no tensor, such as an array of strings.
 * It is a userdata, so that no function can take it for an empty sequence, or for options. */
#ifndef MTL_CALL_PLACEHOLDER_H
#define MTL_CALL_PLACEHOLDER_H

#include "binding/module.h"

MT_HIDE_BEGIN

/* The words that name it and its type in a message, or NULL for any other value. */
const mt_text *mtl_placeholder_text(lua_State *L, int index);

MT_HIDE_END

#endif
