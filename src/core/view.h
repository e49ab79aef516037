/* A view: typed, strided elements within a storage. In C, axes and indices count from 0; messages
 * count them from 1.
 *
 * A view does not own its storage. A function that "creates" one hands over a reference, which the
 * caller gives up with mt_view_release, and creates nothing if it fails. Every other view borrows
 * from its source. Every view is aligned to its dtype and lies inside its storage, the product of
 * its non-zero lengths and its item size fits in 63 bits, and `data` is never NULL. */
#ifndef MT_CORE_VIEW_H
#define MT_CORE_VIEW_H

#include "base/text.h"
#include "core/dtype.h"
#include "core/storage.h"

MT_HIDE_BEGIN

/* Borrows its lengths. */
typedef struct mt_shape {
    int ndim;
    const int64_t *lengths;
} mt_shape;

/* Room for a number per axis. */
typedef struct mt_dims {
    int count;
    int64_t at[MT_MAX_AXES];
} mt_dims;

/* A set of axes: bit k stands for axis k. */
typedef uint32_t mt_axes;

typedef enum mt_layout {
    MT_LAYOUT_NONE,
    MT_LAYOUT_NCHW,
    MT_LAYOUT_NHWC,
    MT_LAYOUT_NC4HW4
} mt_layout;

/* Over 500 bytes: pass it by pointer, and copy it with mt_view_alias. */
typedef struct mt_view {
    char *data; /* the first element */
    mt_storage *storage;
    mt_dtype dtype;
    int ndim;
    bool readonly;
    uint8_t layout;  /* an mt_layout; whatever changes the axes drops it */
    uint8_t padding; /* how many of an NC4HW4 image's channels are padding */
    int64_t shape[MT_MAX_AXES];
    int64_t strides[MT_MAX_AXES]; /* in bytes */
} mt_view;

static inline mt_shape mt_shape_of(const mt_view *view)
{
    return (mt_shape){view->ndim, view->shape};
}

static inline mt_shape mt_shape_of_dims(const mt_dims *dims)
{
    return (mt_shape){dims->count, dims->at};
}

static inline mt_text mt_shape_text(mt_shape shape)
{
    return mt_list_text(shape.lengths, shape.ndim);
}

/* A view's shape as an argument for "%s". */
#define MT_SHAPE_TEXT(view) (mt_shape_text(mt_shape_of(view)).text)

static inline bool mt_shape_equal(mt_shape a, mt_shape b)
{
    if (a.ndim != b.ndim)
        return false;
    for (int axis = 0; axis < a.ndim; axis++)
        if (a.lengths[axis] != b.lengths[axis])
            return false;
    return true;
}

/* Fails unless a tensor can have that many axes. */
mt_status mt_check_axis_count(mt_context *context, int ndim);

/* Refuses negative lengths, too many axes and byte counts past 63 bits. */
mt_status mt_shape_bytes(mt_context *context, mt_shape shape, mt_dtype dtype, int64_t *bytes);

static inline mt_axes mt_all_axes(int ndim)
{
    return (mt_axes)((UINT64_C(1) << ndim) - 1);
}

static inline bool mt_axes_has(mt_axes axes, int axis)
{
    return (axes >> axis & 1) != 0;
}

static inline int64_t mt_view_size(const mt_view *view)
{
    int64_t size = 1;
    for (int axis = 0; axis < view->ndim; axis++)
        size *= view->shape[axis];
    return size;
}

static inline int64_t mt_view_bytes(const mt_view *view)
{
    return mt_view_size(view) * mt_dtype_size(view->dtype);
}

/* Row-major with no gaps. Axes of length 1 do not count, and an empty view is contiguous. */
bool mt_view_is_contiguous(const mt_view *view);

/* Starts `result` as a 0-d view of `source`'s first element, to which axes are then appended. */
static inline void mt_view_derive(mt_view *result, const mt_view *source)
{
    result->data = source->data;
    result->storage = source->storage;
    result->dtype = source->dtype;
    result->ndim = 0;
    result->readonly = source->readonly;
    result->layout = MT_LAYOUT_NONE;
    result->padding = 0;
}

/* The caller has made sure that there is room. */
static inline void mt_view_append_axis(mt_view *view, int64_t length, int64_t stride)
{
    view->shape[view->ndim] = length;
    view->strides[view->ndim++] = stride;
}

static inline void mt_view_copy_label(mt_view *result, const mt_view *source)
{
    result->layout = source->layout;
    result->padding = source->padding;
}

/* The same view again. `result` is not `source`, here and in every function that derives a view. */
static inline void mt_view_alias(mt_view *result, const mt_view *source)
{
    mt_view_derive(result, source);
    mt_view_copy_label(result, source);
    for (int axis = 0; axis < source->ndim; axis++)
        mt_view_append_axis(result, source->shape[axis], source->strides[axis]);
}

/* Gives `view` a valid `shape` with row-major strides. */
void mt_view_set_contiguous(mt_view *view, mt_shape shape);

/* Create a contiguous host tensor. */
mt_status mt_view_create(mt_context *context, mt_view *result, mt_dtype dtype, mt_shape shape);
mt_status mt_view_create_zeroed(mt_context *context, mt_view *result, mt_dtype dtype,
                                mt_shape shape);

/* As mt_view_create, but the result has no storage or data yet. */
mt_status mt_view_describe(mt_context *context, mt_view *result, mt_dtype dtype, mt_shape shape);

static inline void mt_view_release(mt_context *context, mt_view *view)
{
    mt_storage_release(context, view->storage);
    view->storage = NULL;
}

/* Passes `status` on, releasing the created `result` if it is a failure. */
static inline mt_status mt_view_keep_if(mt_context *context, mt_view *result, mt_status status)
{
    if (status != MT_OK)
        mt_view_release(context, result);
    return status;
}

/* A contiguous view of C variables or scratch space, for use as an operand only. */
void mt_view_of_memory(mt_view *result, void *data, mt_dtype dtype, mt_shape shape);

static inline bool mt_view_is_writable(const mt_view *view)
{
    return !view->readonly && !(view->storage->flags & MT_STORAGE_READONLY);
}

/* Fails with the reason when `view` is not writable. */
mt_status mt_view_check_writable(mt_context *context, const mt_view *view);

MT_HIDE_END

#endif
