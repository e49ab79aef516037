#include "interop/parcel.h"

#include "base/os/sync.h"

static mt_roster claims;

static void release_parcel(void *parcel)
{
    mt_managed managed = mt_parcel_empty(parcel);
    if (managed.pointer)
        mt_managed_delete(NULL, managed);
}

mt_status mt_parcel_create(mt_context *context, mt_storage **result)
{
    mt_storage *storage = mt_storage_create(context, sizeof(mt_parcel), false);
    if (storage == NULL)
        return MT_NO_MEMORY;
    *mt_parcel_of(storage) = (mt_parcel){0};
    storage->release = release_parcel;
    storage->owner = storage->base;
    *result = storage;
    return MT_OK;
}

/* Whether `pointer` was free. If so, `claimant` now has it, unless that is NULL. */
static bool try_claim(mt_parcel *claimant, const void *pointer)
{
    mt_lock(MT_LOCK_EXCHANGE);
    mt_member **link = mt_roster_find(&claims, (uintptr_t)pointer);
    bool was_free = *link == NULL;
    if (was_free && claimant) {
        claimant->claim = (mt_member){NULL, (uintptr_t)pointer};
        claimant->is_claimed = true;
        *link = &claimant->claim;
    }
    mt_unlock(MT_LOCK_EXCHANGE);
    return was_free;
}

static mt_status refuse_claimed(mt_context *context, const void *pointer)
{
    return mt_fail(context, MT_INVALID,
                   "a capsule still owns %p; capsule:release() hands a pointer over", pointer);
}

mt_status mt_parcel_adopt(mt_context *context, mt_parcel *parcel, mt_managed managed)
{
    MT_TRY(mt_dlpack_check_pointer(context, managed.pointer));
    if (!try_claim(parcel, managed.pointer))
        return refuse_claimed(context, managed.pointer);
    mt_managed_pin_deleter(managed);
    parcel->managed = managed;
    return MT_OK;
}

void mt_parcel_claim(mt_parcel *parcel)
{
    if (!parcel->is_claimed)
        try_claim(parcel, parcel->managed.pointer);
}

mt_status mt_parcel_check_unclaimed(mt_context *context, const void *pointer)
{
    return try_claim(NULL, pointer) ? MT_OK : refuse_claimed(context, pointer);
}

mt_managed mt_parcel_empty(mt_parcel *parcel)
{
    if (parcel->is_claimed) {
        mt_lock(MT_LOCK_EXCHANGE);
        *mt_roster_find(&claims, parcel->claim.key) = parcel->claim.next;
        mt_unlock(MT_LOCK_EXCHANGE);
        parcel->is_claimed = false;
    }
    mt_managed managed = parcel->managed;
    parcel->managed.pointer = NULL;
    return managed;
}
