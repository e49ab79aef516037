/* A managed tensor that waits for its consumer: the contents of a capsule. */
#ifndef MT_INTEROP_PARCEL_H
#define MT_INTEROP_PARCEL_H

#include "interop/dlpack.h"
#include "interop/roster.h"

MT_HIDE_BEGIN

typedef struct mt_parcel {
    mt_member claim;
    bool is_claimed;
    mt_managed managed; /* a NULL pointer while the parcel is empty */
} mt_parcel;

/* Creates a storage whose bytes are an empty parcel, and whose release deletes what the parcel then
 * holds. As a storage, it can be kept wherever a tensor's can. */
mt_status mt_parcel_create(mt_context *context, mt_storage **result);

static inline mt_parcel *mt_parcel_of(const mt_storage *storage)
{
    return (mt_parcel *)(void *)storage->base;
}

/* Fills an empty parcel with a struct from outside. Fails if another parcel holds it. */
mt_status mt_parcel_adopt(mt_context *context, mt_parcel *parcel, mt_managed managed);

/* Records that the parcel holds its pointer. Needed only once the pointer has been shown. */
void mt_parcel_claim(mt_parcel *parcel);

/* Fails if a parcel holds `pointer`. */
mt_status mt_parcel_check_unclaimed(mt_context *context, const void *pointer);

/* Hands the contents over to the caller. */
mt_managed mt_parcel_empty(mt_parcel *parcel);

MT_HIDE_END

#endif
