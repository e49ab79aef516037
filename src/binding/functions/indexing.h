/* Indexing with brackets. */
#ifndef MTL_FUNCTIONS_INDEXING_H
#define MTL_FUNCTIONS_INDEXING_H

#include "binding/call/call.h"

MT_HIDE_BEGIN

/* t[key] for any key but a string, which properties.c answers. The arguments are the tensor and
 * the key. */
int mtl_index(mtl_call *call);

MT_HIDE_END

#endif
