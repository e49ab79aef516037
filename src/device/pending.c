#include "device/pending.h"
#include "base/checked.h"
#include "base/os/sync.h"
#include "device/device.h"

#include <string.h>

#define MOST_COPIES 64
#define MOST_BYTES ((int64_t)1 << 30)

typedef struct copy {
    uint64_t number;
    mt_device device;
    mt_storage *sides[2];
} copy;

/* Oldest first. Guarded by MT_LOCK_DEVICES. */
static struct {
    copy at[MOST_COPIES];
    int count;
    uint64_t next_number;
} pending;

/* The position of the oldest copy that involves `storage`, or of any if that is NULL; else -1. */
static int find(const mt_storage *storage)
{
    for (int k = 0; k < pending.count; k++)
        if (!storage || pending.at[k].sides[0] == storage || pending.at[k].sides[1] == storage)
            return k;
    return -1;
}

static bool has_room(void)
{
    int64_t bytes = 0;
    for (int k = 0; k < pending.count; k++)
        bytes += mt_min(pending.at[k].sides[0]->size, MOST_BYTES);
    return pending.count < MOST_COPIES && bytes < MOST_BYTES;
}

mt_status mt_pending_add(mt_context *context, mt_device device, mt_storage *a, mt_storage *b)
{
    mt_lock(MT_LOCK_DEVICES);
    bool is_recorded = has_room();
    if (is_recorded) {
        copy added = {pending.next_number++, device, {a, b}};
        pending.at[pending.count++] = added;
        for (int side = 0; side < 2; side++) {
            mt_storage_retain(added.sides[side]);
            atomic_fetch_or(&added.sides[side]->obstacles, MT_OBSTACLE_PENDING);
        }
    }
    mt_unlock(MT_LOCK_DEVICES);
    return is_recorded ? MT_OK : mt_pending_finish(context, device);
}

/* Takes out one copy on `device` from before `number`, if there is one. */
static bool take_ended(mt_device device, uint64_t number, copy *ended)
{
    mt_lock(MT_LOCK_DEVICES);
    int k = 0;
    while (k < pending.count && !mt_device_equal(pending.at[k].device, device))
        k++;
    bool is_found = k < pending.count && pending.at[k].number < number;
    if (is_found) {
        *ended = pending.at[k];
        pending.count--;
        memmove(&pending.at[k], &pending.at[k + 1], (size_t)(pending.count - k) * sizeof *ended);
        for (int side = 0; side < 2; side++)
            if (find(ended->sides[side]) < 0)
                atomic_fetch_and(&ended->sides[side]->obstacles, ~(unsigned)MT_OBSTACLE_PENDING);
    }
    mt_unlock(MT_LOCK_DEVICES);
    return is_found;
}

mt_status mt_pending_finish(mt_context *context, mt_device device)
{
    /* Another thread may queue more during the wait, and those have not ended. */
    mt_lock(MT_LOCK_DEVICES);
    uint64_t first_later = pending.next_number;
    mt_unlock(MT_LOCK_DEVICES);

    const mt_backend *backend = NULL;
    mt_status status = mt_device_backend(context, device, &backend);
    if (status == MT_OK)
        status = backend->wait(context, device.id);
    for (copy ended; take_ended(device, first_later, &ended);) {
        mt_storage_release(context, ended.sides[0]);
        mt_storage_release(context, ended.sides[1]);
    }
    return status;
}

mt_status mt_pending_wait(mt_context *context, const mt_storage *storage)
{
    while (!storage || mt_storage_obstacles(storage) & MT_OBSTACLE_PENDING) {
        mt_lock(MT_LOCK_DEVICES);
        int k = find(storage);
        mt_device device = pending.at[k < 0 ? 0 : k].device;
        mt_unlock(MT_LOCK_DEVICES);
        if (k < 0)
            break;
        MT_TRY(mt_pending_finish(context, device));
    }
    return MT_OK;
}
