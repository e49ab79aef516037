/* Regions: the geometry of strided elements, apart from any memory. The record uses it to tell
 * whether two steps touch the same elements, and to follow a view of a result back to that result's
 * inputs.
 */
#ifndef MT_OPS_FUSE_REGION_H
#define MT_OPS_FUSE_REGION_H

#include "core/extent.h"
#include "ops/pass/pass.h"

MT_HIDE_BEGIN

/* No length is 0, and an axis of length 1 has a stride of 0. */
typedef struct mt_region {
    mt_dtype dtype;
    int ndim;
    int64_t offset; /* of the first element, in bytes from the start of the storage */
    int64_t shape[MT_PASS_AXES], strides[MT_PASS_AXES];
} mt_region;

/* Whether a shape has elements, and few enough axes once those of length 1 are left out. */
bool mt_shape_has_region(mt_shape shape);

/* The region of `view` when it is broadcast to such a shape. */
void mt_region_of(mt_region *region, const mt_view *view, mt_shape shape);

/* A run of bytes. */
void mt_region_of_bytes(mt_region *region, mt_extent bytes);

/* Keeps `count` positions of an axis, from `first`. */
void mt_region_narrow(mt_region *region, int axis, int64_t first, int64_t count);

/* The same shape without gaps, with the axes in the same order in memory. What repeats still does.
 */
void mt_region_compact(mt_region *compact, const mt_region *region);

/* From the start of the storage. */
mt_extent mt_region_extent(const mt_region *region);

/* The number of positions, and of distinct elements behind them. */
int64_t mt_region_size(const mt_region *region);
int64_t mt_region_elements(const mt_region *region);

bool mt_regions_are_alike(const mt_region *a, const mt_region *b); /* in shape */
bool mt_regions_coincide(const mt_region *a, const mt_region *b);  /* in everything */

/* Whether they may share a byte. It knows that two columns of a matrix do not. */
bool mt_regions_overlap(const mt_region *a, const mt_region *b);

/* Where each position of an inner region lies in an outer one: along outer axis a, at start[a] plus
 * steps[j][a] for each step along inner axis j. */
typedef struct mt_mapping {
    int64_t start[MT_PASS_AXES], steps[MT_PASS_AXES][MT_PASS_AXES];
} mt_mapping;

/* Fails unless every element of `inner` is one of `outer`, which repeats none, in that way. */
bool mt_region_within(mt_mapping *mapping, const mt_region *inner, const mt_region *outer);

/* For a `source` of the outer region's shape: its elements that go with those of `inner`. */
void mt_region_follow(mt_region *result, const mt_mapping *mapping, const mt_region *inner,
                      const mt_region *source);

/* The least and the greatest position that a region takes along each axis of a whole result. */
typedef struct mt_bounds {
    mt_extent along[MT_PASS_AXES];
} mt_bounds;

/* As mt_region_within, and gives the bounds too. */
bool mt_region_bounds(mt_bounds *bounds, mt_mapping *mapping, const mt_region *inner,
                      const mt_region *outer);

bool mt_bounds_meet(const mt_bounds *a, const mt_bounds *b, int ndim);

typedef struct mt_cut {
    int axis;
    int64_t position;
} mt_cut;

/* For a region with that mapping and bounds: finds a cut that takes off a part outside `written`.
 */
bool mt_region_cut(mt_cut *cut, const mt_region *read, const mt_mapping *mapping,
                   const mt_bounds *bounds, const mt_bounds *written, int ndim);

MT_HIDE_END

#endif
