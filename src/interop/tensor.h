/* What stands behind moontensor.h's opaque tensor. */
#ifndef MT_INTEROP_TENSOR_H
#define MT_INTEROP_TENSOR_H

#include "core/view.h"

MT_HIDE_BEGIN

struct mt_tensor {
    mt_view view;
};

/* Copies a message into `error`, which may be NULL. */
void mt_error_set(mt_error *error, const char *message);

/* Fails for NULL, and for a loan that has ended. */
mt_status mt_tensor_check_usable(mt_context *context, const mt_tensor *tensor);

/* Fails unless `dtype` and `ndim` are in range and there is a shape, since a host gave them. */
mt_status mt_check_description(mt_context *context, mt_dtype dtype, int ndim, const int64_t *shape);

/* Creates a view of the buffer, whose storage has MT_STORAGE_ `flags` and no owner. */
mt_status mt_buffer_view(mt_context *context, mt_view *result, const mt_buffer *buffer,
                         unsigned flags);

MT_HIDE_END

#endif
