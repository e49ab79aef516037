/* Views of memory that someone else allocated. A view is built in steps: the caller sets its dtype,
 * then its shape, then any strides, then locates it, and then gives it a storage. */
#ifndef MT_INTEROP_FOREIGN_H
#define MT_INTEROP_FOREIGN_H

#include "core/view.h"

MT_HIDE_BEGIN

/* The span that a view addresses; or, where `base` is a device's handle, all up to its end. */
typedef struct mt_foreign_block {
    char *base;
    int64_t size;
    mt_device device;
} mt_foreign_block;

/* Checks `shape`, and makes `view` writable and row-major. */
mt_status mt_foreign_set_shape(mt_context *context, mt_view *view, mt_shape shape);

/* Checks the strides and the address, and completes `region`, whose device is set already. */
mt_status mt_foreign_locate(mt_context *context, mt_view *view, mt_foreign_block *region,
                            void *data, uint64_t byte_offset);

/* Creates `view`'s storage, with MT_STORAGE_ `flags`. It has no owner yet. */
mt_status mt_foreign_attach(mt_context *context, mt_view *view, const mt_foreign_block *region,
                            unsigned flags);

/* Host memory as its owner describes it. */
typedef struct mt_foreign {
    void *data; /* the first element */
    mt_dtype dtype;
    mt_shape shape;
    const int64_t *strides; /* in bytes; NULL for row-major */
    int64_t capacity;       /* how many bytes there are from `data` on; negative if unknown */
    unsigned flags;         /* for the storage */
} mt_foreign;

/* All the steps at once. It never copies, so unaligned memory is refused. */
mt_status mt_foreign_wrap(mt_context *context, mt_view *result, const mt_foreign *memory);

MT_HIDE_END

#endif
