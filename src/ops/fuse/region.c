#include "ops/fuse/region.h"

#include "base/checked.h"

#include <string.h>

bool mt_shape_has_region(mt_shape shape)
{
    int axes = 0;
    for (int axis = 0; axis < shape.ndim; axis++) {
        if (shape.lengths[axis] == 0)
            return false;
        axes += shape.lengths[axis] > 1;
    }
    return axes <= MT_PASS_AXES;
}

void mt_region_of(mt_region *region, const mt_view *view, mt_shape shape)
{
    region->dtype = view->dtype;
    region->offset = (int64_t)((intptr_t)view->data - (intptr_t)view->storage->base);
    region->ndim = 0;
    for (int axis = 0, own = view->ndim - shape.ndim; axis < shape.ndim; axis++, own++) {
        if (shape.lengths[axis] == 1)
            continue;
        region->shape[region->ndim] = shape.lengths[axis];
        region->strides[region->ndim++] = own >= 0 && view->shape[own] > 1 ? view->strides[own] : 0;
    }
}

void mt_region_of_bytes(mt_region *region, mt_extent bytes)
{
    int64_t count = bytes.high - bytes.low;
    *region = (mt_region){MT_UINT8, 1, bytes.low, {count}, {count > 1}};
}

void mt_region_narrow(mt_region *region, int axis, int64_t first, int64_t count)
{
    region->offset += first * region->strides[axis];
    region->shape[axis] = count;
    if (count == 1)
        region->strides[axis] = 0;
}

/* Widest stride first. */
static void order_axes(int *order, const mt_region *region)
{
    for (int axis = 0; axis < region->ndim; axis++) {
        int at = axis;
        int64_t stride = mt_magnitude(region->strides[axis]);
        for (; at > 0 && mt_magnitude(region->strides[order[at - 1]]) < stride; at--)
            order[at] = order[at - 1];
        order[at] = axis;
    }
}

void mt_region_compact(mt_region *compact, const mt_region *region)
{
    int order[MT_PASS_AXES];
    order_axes(order, region);
    *compact = *region;
    compact->offset = 0;
    int64_t stride = mt_dtype_size(region->dtype);
    for (int k = region->ndim - 1; k >= 0; k--) {
        if (region->strides[order[k]] == 0)
            continue;
        compact->strides[order[k]] = stride;
        stride *= region->shape[order[k]];
    }
}

/* Leaves out the axes whose strides are multiples of `period`, unless that is 0. */
MT_INLINE mt_extent extent_modulo(const mt_region *region, int64_t period)
{
    mt_extent extent = {region->offset, region->offset + mt_dtype_size(region->dtype)};
    for (int axis = 0; axis < region->ndim; axis++) {
        int64_t reach = region->strides[axis] * (region->shape[axis] - 1);
        if (period == 0 || region->strides[axis] % period != 0)
            *(reach < 0 ? &extent.low : &extent.high) += reach;
    }
    return extent;
}

mt_extent mt_region_extent(const mt_region *region)
{
    return extent_modulo(region, 0);
}

int64_t mt_region_size(const mt_region *region)
{
    int64_t size = 1;
    for (int axis = 0; axis < region->ndim; axis++)
        size *= region->shape[axis];
    return size;
}

int64_t mt_region_elements(const mt_region *region)
{
    int64_t count = 1;
    for (int axis = 0; axis < region->ndim; axis++)
        count *= region->strides[axis] ? region->shape[axis] : 1;
    return count;
}

bool mt_regions_are_alike(const mt_region *a, const mt_region *b)
{
    return mt_shape_equal((mt_shape){a->ndim, a->shape}, (mt_shape){b->ndim, b->shape});
}

bool mt_regions_coincide(const mt_region *a, const mt_region *b)
{
    if (a->offset != b->offset || a->dtype != b->dtype || a->ndim != b->ndim)
        return false;
    for (int axis = 0; axis < a->ndim; axis++)
        if (a->shape[axis] != b->shape[axis] || a->strides[axis] != b->strides[axis])
            return false;
    return true;
}

/* Whether, with memory folded into rows as long as one of a's strides, they lie in different
 * columns.
 */
static bool interleaves(const mt_region *a, const mt_region *b)
{
    for (int axis = 0; axis < a->ndim; axis++) {
        int64_t period = mt_magnitude(a->strides[axis]);
        if (period <= mt_dtype_size(a->dtype))
            continue;
        mt_extent in_a = extent_modulo(a, period), in_b = extent_modulo(b, period);
        int64_t gap = (in_b.low - in_a.low) % period;
        gap += gap < 0 ? period : 0;
        if (gap >= in_a.high - in_a.low && in_b.high - in_b.low <= period - gap)
            return true;
    }
    return false;
}

bool mt_regions_overlap(const mt_region *a, const mt_region *b)
{
    if (a->offset == b->offset)
        return true;
    mt_extent in_a = mt_region_extent(a), in_b = mt_region_extent(b);
    return in_a.low < in_b.high && in_b.low < in_a.high && !interleaves(a, b) && !interleaves(b, a);
}

/* The index in `outer` of the element that is `distance` bytes past its lowest. */
static bool locate(int64_t *index, const mt_region *outer, const int *order, int64_t distance)
{
    if (distance < 0)
        return false;
    for (int k = 0; k < outer->ndim; k++) {
        int axis = order[k];
        int64_t stride = mt_magnitude(outer->strides[axis]), count = stride ? distance / stride : 0;
        if (count >= outer->shape[axis])
            return false;
        distance -= count * stride;
        index[axis] = outer->strides[axis] < 0 ? outer->shape[axis] - 1 - count : count;
    }
    return distance == 0;
}

/* The least and the greatest position that `inner` takes along an outer axis. */
static mt_extent range_along(const mt_mapping *mapping, const mt_region *inner, int axis)
{
    mt_extent range = {mapping->start[axis], mapping->start[axis]};
    for (int j = 0; j < inner->ndim; j++) {
        int64_t step = mapping->steps[j][axis];
        int64_t reach = mt_min(mt_saturating_multiply(mt_magnitude(step), inner->shape[j] - 1),
                               INT64_MAX / 2 / MT_PASS_AXES);
        *(step < 0 ? &range.low : &range.high) += step < 0 ? -reach : reach;
    }
    return range;
}

/* The first element and its neighbour along each axis fix the mapping. It is linear, so it holds
 * for all the others if they stay in range. */
bool mt_region_bounds(mt_bounds *bounds, mt_mapping *mapping, const mt_region *inner,
                      const mt_region *outer)
{
    int order[MT_PASS_AXES];
    order_axes(order, outer);
    int64_t distance = inner->offset - mt_region_extent(outer).low;
    if (inner->dtype != outer->dtype || !locate(mapping->start, outer, order, distance))
        return false;
    for (int j = 0; j < inner->ndim; j++) {
        if (inner->strides[j] == 0) {
            memset(mapping->steps[j], 0, sizeof mapping->steps[j]);
            continue;
        }
        if (!locate(mapping->steps[j], outer, order, distance + inner->strides[j]))
            return false;
        for (int axis = 0; axis < outer->ndim; axis++)
            mapping->steps[j][axis] -= mapping->start[axis];
    }
    for (int axis = 0; axis < outer->ndim; axis++) {
        mt_extent range = bounds->along[axis] = range_along(mapping, inner, axis);
        if (range.low < 0 || range.high >= outer->shape[axis])
            return false;
    }
    return true;
}

bool mt_region_within(mt_mapping *mapping, const mt_region *inner, const mt_region *outer)
{
    mt_bounds unused;
    return mt_region_bounds(&unused, mapping, inner, outer);
}

void mt_region_follow(mt_region *result, const mt_mapping *mapping, const mt_region *inner,
                      const mt_region *source)
{
    result->dtype = source->dtype;
    result->ndim = inner->ndim;
    result->offset = source->offset;
    for (int axis = 0; axis < source->ndim; axis++)
        result->offset += mapping->start[axis] * source->strides[axis];
    for (int j = 0; j < inner->ndim; j++) {
        result->shape[j] = inner->shape[j];
        result->strides[j] = 0;
        for (int axis = 0; axis < source->ndim; axis++)
            result->strides[j] += mapping->steps[j][axis] * source->strides[axis];
    }
}

/* Cuts `inner` where it passes from below `edge` on an outer axis, if just one of its axes does. */
static bool cut_at(mt_cut *cut, const mt_mapping *mapping, const mt_region *inner, int axis,
                   int64_t edge)
{
    int movers = 0;
    for (int j = 0; j < inner->ndim; j++) {
        int64_t step = mapping->steps[j][axis], start = mapping->start[axis];
        if (step == 0)
            continue;
        movers++;
        cut->axis = j;
        cut->position = step > 0 ? (edge - start + step - 1) / step : (start - edge) / -step + 1;
    }
    return movers == 1;
}

bool mt_bounds_meet(const mt_bounds *a, const mt_bounds *b, int ndim)
{
    for (int axis = 0; axis < ndim; axis++)
        if (a->along[axis].high < b->along[axis].low || b->along[axis].high < a->along[axis].low)
            return false;
    return true;
}

bool mt_region_cut(mt_cut *cut, const mt_region *read, const mt_mapping *mapping,
                   const mt_bounds *bounds, const mt_bounds *written, int ndim)
{
    for (int axis = 0; axis < ndim; axis++) {
        mt_extent reads = bounds->along[axis], writes = written->along[axis];
        if ((reads.low < writes.low || reads.high > writes.high) &&
            cut_at(cut, mapping, read, axis, reads.low < writes.low ? writes.low : writes.high + 1))
            return true;
    }
    return false;
}
