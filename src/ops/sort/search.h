/* Finding values among sorted ones. */
#ifndef MT_OPS_SORT_SEARCH_H
#define MT_OPS_SORT_SEARCH_H

#include "core/view.h"

MT_HIDE_BEGIN

typedef struct mt_search {
    const mt_view *sorted; /* one axis, ascending, with any NaN last */
    const mt_view *sorter; /* or NULL: the positions that put `sorted` in order */
    bool after_equals;
    bool by_value; /* floats are sought among 64-bit integers without rounding those */
    int base;      /* of the sorter's positions and the result's */
} mt_search;

/* Creates the positions at which inserting each of `values` would keep the order. */
mt_status mt_op_searchsorted(mt_context *context, mt_view *result, const mt_view *values,
                             const mt_search *search);

MT_HIDE_END

#endif
