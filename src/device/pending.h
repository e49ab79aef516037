/* The asynchronous copies that may still be under way. Each holds both of its storages, and marks
 * them MT_OBSTACLE_PENDING, until a wait has seen it end. */
#ifndef MT_DEVICE_PENDING_H
#define MT_DEVICE_PENDING_H

#include "core/storage.h"

MT_HIDE_BEGIN

/* Records a copy that has just been queued on `device`. When too much is held already it waits for
 * the device instead, so that a script which never waits cannot pile up memory. */
mt_status mt_pending_add(mt_context *context, mt_device device, mt_storage *a, mt_storage *b);

/* Waits for all that is queued on a device. */
mt_status mt_pending_finish(mt_context *context, mt_device device);

/* Waits until no copy reads or writes `storage`; for every copy, if that is NULL. */
mt_status mt_pending_wait(mt_context *context, const mt_storage *storage);

MT_HIDE_END

#endif
