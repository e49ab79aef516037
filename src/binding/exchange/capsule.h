/* The userdata that carries a DLPack tensor to its one consumer. */
#ifndef MTL_EXCHANGE_CAPSULE_H
#define MTL_EXCHANGE_CAPSULE_H

#include "binding/call/call.h"
#include "interop/parcel.h"

MT_HIDE_BEGIN

/* Its parcel is in the state's ledger, so it is deleted even if Lua skips the finaliser. */
typedef struct mtl_capsule {
    mtl_state *state;
    mt_parcel *parcel; /* NULL once consumed */
    int32_t entry;
    bool is_legacy;
    bool forbids_copy; /* it was exported with copy = false */
} mtl_capsule;

/* Pushes a capsule whose parcel is empty, for the caller to fill. */
mtl_capsule *mtl_push_capsule(mtl_call *call, bool is_legacy);

/* NULL unless the value is a capsule, consumed or not. */
mtl_capsule *mtl_to_capsule(lua_State *L, int index);

/* Raises if the capsule was consumed. Like a tensor's storage, the contents can be gone after any
 * allocation from Lua. */
mt_managed mtl_capsule_contents(mtl_call *call, const mtl_capsule *capsule);

/* Marks the capsule at the absolute `index` consumed. The caller now owns what it held. */
void mtl_capsule_consume(lua_State *L, int index);

MT_HIDE_END

#endif
