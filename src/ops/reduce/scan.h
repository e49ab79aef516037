/* Running sums, products and extremes along an axis. */
#ifndef MT_OPS_REDUCE_SCAN_H
#define MT_OPS_REDUCE_SCAN_H

#include "core/view.h"
#include "kernel/reduce.h"

MT_HIDE_BEGIN

typedef struct mt_scan {
    int axis;
    mt_reduction reduction; /* MT_SUM, MT_PROD, MT_MIN or MT_MAX */
    bool includes_initial;  /* a sum or product starts with 0 or 1, and is one longer */
    mt_dtype dtype;         /* of the result; MT_NO_DTYPE for that of the reduction */
} mt_scan;

/* Creates the result. A running total has 64 bits whatever the dtype, so a float32 sum does not
 * stick at 2^24. */
mt_status mt_op_scan(mt_context *context, mt_view *result, const mt_view *source,
                     const mt_scan *scan);

MT_HIDE_END

#endif
