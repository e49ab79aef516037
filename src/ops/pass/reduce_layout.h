/* How a pass that ends in a reduction is cut into blocks. */
#ifndef MT_OPS_PASS_REDUCE_LAYOUT_H
#define MT_OPS_PASS_REDUCE_LAYOUT_H

#include "ops/pass/pass.h"
#include "ops/reduce/walk.h"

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
    mt_walk_axis *at[MT_PASS_AXES];
} mt_axis_group;

typedef struct mt_reduce_layout {
    int count; /* of the accesses in use */
    uint8_t used[MT_PASS_ACCESSES];
    mt_dtype dtypes[MT_PASS_ACCESSES];
    char *data[MT_PASS_ACCESSES];
    mt_axis_group kept, reduced;
    int64_t size, results; /* of the pass, and of the target */

    /* The program's blocks. Each of their axes is the first of its group, unless both are of one
     * group: then they are its first two. */
    const mt_walk_axis *columns, *rows;
    bool is_turned; /* the reducer takes each block transposed */
    /* For each access that is best read from a copy in which it is dense along the columns, the
     * elements of that copy; else 0. Such a load is small, and read many times over. */
    int64_t copied[MT_PASS_ACCESSES];

    mt_walk_axis axes[MT_PASS_AXES + 4];
} mt_reduce_layout;

/* `accesses` has a bit for each one in use, and a block may hold `capacity` elements. `walk` comes
 * with its choice, and gets its iterators and the form and sizes of its blocks. */
void mt_lay_out_reduction(mt_reduce_layout *layout, mt_reduce_walk *walk, const mt_pass *pass,
                          uint64_t accesses, int64_t capacity, const mt_view *target, mt_axes axes);

MT_HIDE_END

#endif
