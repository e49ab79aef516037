/* Importing and exporting DLPack structs, for the files that trade tensors. */
#ifndef MTL_EXCHANGE_DLPACK_H
#define MTL_EXCHANGE_DLPACK_H

#include "binding/call/call.h"
#include "interop/dlpack.h"

MT_HIDE_BEGIN

/* The options "copy" and "device", which imports and exports both take. */
typedef struct mtl_request {
    mt_copy copy;
    bool has_device;
    mt_device device;
} mtl_request;

mtl_request mtl_request_options(mtl_call *call);

/* Whether data on `device` must move to meet the request, and only its producer can move it. */
bool mtl_needs_producer(mtl_call *call, const mtl_request *request, mt_device device);

/* Pushes a tensor, as the options ask, and takes `managed` over. If it raises, the caller still
 * owns `managed`. With `is_immutable`, memory that stays the producer's is read-only. */
void mtl_push_import(mtl_call *call, mt_managed managed, bool is_immutable);

/* Pushes a capsule that holds an export of the first argument. The call's options "copy", "device",
 * "readonly" and "legacy" override those in `options`. */
void mtl_push_export(mtl_call *call, mt_export_options options);

MT_HIDE_END

#endif
