/* Views of the same elements along other axes. Axes given to these are in range. */
#ifndef MT_CORE_REARRANGE_H
#define MT_CORE_REARRANGE_H

#include "core/view.h"

MT_HIDE_BEGIN

/* Replaces a -1 in `shape` by the length that fits, and checks that the sizes agree. */
mt_status mt_infer_shape(mt_context *context, mt_dims *shape, const mt_view *source);

/* Views `source` in a shape of the same size, or returns false when no strides can express it. */
bool mt_view_reshape(mt_view *result, const mt_view *source, mt_shape shape);

/* Axis k of the result is axis order[k] of `source`; `order` is a permutation. */
void mt_view_permute(mt_view *result, const mt_view *source, const int *order);

/* Moves one axis so that it becomes axis `to`. */
void mt_view_move_axis(mt_view *result, const mt_view *source, int from, int to);

void mt_view_flip(mt_view *result, const mt_view *source, mt_axes axes);

/* Leaves out `axes`, as if each were indexed by its first element. */
void mt_view_drop_axes(mt_view *result, const mt_view *source, mt_axes axes);

/* Adds axes of length 1, at the places `axes` of the result, for which the caller has made sure
 * that there is room. */
void mt_view_insert_axes(mt_view *result, const mt_view *source, mt_axes axes);

/* A read-only view of every steps[k]-th run of sizes[k] elements along axes[k]. The runs lie along
 * new axes, which come last. The three lists have the same length. */
mt_status mt_view_windows(mt_context *context, mt_view *result, const mt_view *source,
                          const mt_dims *axes, const mt_dims *sizes, const mt_dims *steps);

/* These two change `view` itself. The elements named exist, and `step` is not 0. */
void mt_view_narrow(mt_view *view, int axis, int64_t first, int64_t count, int64_t step);
void mt_view_swap_axes(mt_view *view, int a, int b);

/* The same bytes as another dtype. A different item size needs a contiguous last axis. */
mt_status mt_view_reinterpret(mt_context *context, mt_view *result, const mt_view *source,
                              mt_dtype dtype);

MT_HIDE_END

#endif
