/* The short cut for small elementwise calls. */
#ifndef MTL_FUNCTIONS_ELEMENTWISE_PLAIN_H
#define MTL_FUNCTIONS_ELEMENTWISE_PLAIN_H

#include "binding/call/builder.h"

MT_HIDE_BEGIN

/* Registers a function or operator of one or two inputs, with a shortcut for small plain calls. */
void mtl_register_plain(const mtl_builder *builder, const mtl_function *function);

MT_HIDE_END

#endif
