/* Sorting along an axis. Every sort is stable, and NaN comes last in both directions. */
#ifndef MT_OPS_SORT_SORT_H
#define MT_OPS_SORT_SORT_H

#include "core/view.h"

MT_HIDE_BEGIN

typedef struct mt_sorting {
    int axis;
    bool descending;
    int base; /* added to the positions in a result */
} mt_sorting;

/* Each creates its result. */
mt_status mt_op_sort(mt_context *context, mt_view *result, const mt_view *source,
                     const mt_sorting *how);
mt_status mt_op_argsort(mt_context *context, mt_view *result, const mt_view *source,
                        const mt_sorting *how);

/* Creates two results: the first `count` values of the sort, and their positions. */
mt_status mt_op_topk(mt_context *context, mt_view *results, const mt_view *source, int64_t count,
                     const mt_sorting *how);

MT_HIDE_END

#endif
