/* What the files that trade tensors have in common. */
#ifndef MTL_EXCHANGE_H
#define MTL_EXCHANGE_H

#include "binding/module.h"
#include "interop/dlpack.h"

MT_HIDE_BEGIN

/* A light userdata. The error for cdata names `ffi_twin`, a function of moontensor.ffi. */
void *mtl_light_pointer(mtl_call *call, int index, const char *ffi_twin);

/* Pushes a tensor and takes `managed` over. If it raises, the caller still owns `managed`. */
void mtl_push_import(mtl_call *call, mt_managed managed, mt_copy copy);

/* Pushes a capsule that holds an export of the first argument, as the options "copy", "readonly"
 * and "legacy" ask. `legacy` is that option's default. */
void mtl_push_export(mtl_call *call, bool legacy, bool negative_strides);

/* Makes the userdata on top of the stack keep the values at two indices alive; 0 stands for none.
 * A handle on anchored memory needs this even if there is nothing to keep. */
void mtl_set_anchor(lua_State *L, int first, int second);

MT_HIDE_END

#endif
