/* Running sums and products along an axis. */
#ifndef MT_OPS_REDUCE_SCAN_H
#define MT_OPS_REDUCE_SCAN_H

#include "core/view.h"

MT_HIDE_BEGIN

typedef struct mt_scan {
    int axis;
    bool multiplies;
    bool includes_initial; /* the result starts with the value for nothing, and is one longer */
    mt_dtype dtype;        /* of the result; MT_NO_DTYPE for that of a sum */
} mt_scan;

/* Creates the result. The running value has 64 bits whatever the dtype, so a float32 sum does not
 * stick at 2^24. */
mt_status mt_op_scan(mt_context *context, mt_view *result, const mt_view *source,
                     const mt_scan *scan);

MT_HIDE_END

#endif
