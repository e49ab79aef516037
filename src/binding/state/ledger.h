/* What each handle of a Lua state holds. Lua skips some finalisers (of objects made during
 * lua_close, or when a finaliser finds the C stack full), so closing the state settles the rest. */
#ifndef MTL_STATE_LEDGER_H
#define MTL_STATE_LEDGER_H

#include "binding/state/compat.h"
#include "core/storage.h"

MT_HIDE_BEGIN

typedef struct mtl_ledger_entry {
    mt_storage *storage; /* NULL in a vacant entry */
    union {
        int64_t *axes; /* shape, then strides, of a view with too many for its handle; or NULL */
        int32_t next_vacant;
    };
} mtl_ledger_entry;

typedef struct mtl_ledger {
    mtl_ledger_entry *entries;
    int32_t capacity;     /* a power of two */
    int32_t count;        /* of entries that are not vacant */
    int32_t first_vacant; /* equal to `capacity` when the ledger is full */
    lua_Alloc allocate;
    void *allocator_data;
} mtl_ledger;

void mtl_ledger_open(mtl_ledger *ledger, lua_State *L);

/* Takes over a reference to `storage`, with room for axes if asked, and returns the entry's number.
 * Returns -1, having taken nothing, when memory is short. */
int32_t mtl_ledger_add(mtl_ledger *ledger, mt_storage *storage, bool with_axes);

/* Releases what an entry holds. */
void mtl_ledger_remove(mtl_ledger *ledger, mt_context *context, int32_t entry);
void mtl_ledger_close(mtl_ledger *ledger, mt_context *context);

MT_HIDE_END

#endif
