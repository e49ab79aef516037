/* The axes of a pass that ends in a reduction, sorted and merged as an iterator's are, for more
 * operands than one takes. */
#ifndef MT_OPS_PASS_REDUCE_AXES_H
#define MT_OPS_PASS_REDUCE_AXES_H

#include "ops/pass/pass.h"

MT_HIDE_BEGIN

/* One axis of the pass, or several that follow each other in the memory of every access. */
typedef struct mt_walk_axis {
    int64_t length;
    int64_t target_stride;
    bool is_reduced;
    int64_t strides[MT_PASS_ACCESSES]; /* of each access in use */
} mt_walk_axis;

/* The axes that are kept, or those that are reduced: innermost first, and at least two. */
typedef struct mt_axis_group {
    int count;
    int64_t size;
    mt_walk_axis *at[MT_PASS_AXES];
} mt_axis_group;

typedef struct mt_pass_axes {
    int count; /* of the accesses in use, which the next four describe */
    uint8_t used[MT_PASS_ACCESSES];
    mt_dtype dtypes[MT_PASS_ACCESSES];
    char *data[MT_PASS_ACCESSES];
    int64_t distinct[MT_PASS_ACCESSES]; /* elements, which broadcasting makes fewer than `size` */
    int64_t size;
    mt_axis_group kept, reduced;
    mt_walk_axis axes[MT_PASS_AXES + 4];
} mt_pass_axes;

/* `accesses` has a bit for each one in use. With `needs_order` the reduced axes are not sorted. */
void mt_pass_axes_init(mt_pass_axes *all, const mt_pass *pass, uint64_t accesses,
                       const mt_view *target, mt_axes axes, bool needs_order);

/* Makes `axis` the innermost of its group. */
void mt_pass_axes_promote(mt_pass_axes *all, const mt_walk_axis *axis);

MT_HIDE_END

#endif
