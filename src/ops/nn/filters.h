/* The weights with which a filter resamples one axis. */
#ifndef MT_OPS_NN_FILTERS_H
#define MT_OPS_NN_FILTERS_H

#include "ops/nn/common.h"

MT_HIDE_BEGIN

/* Fills `table` for an axis of `length` elements of `dtype`: float32, float64 or uint8. `taps` is
 * set to the most inputs that an output needs. Whether or not it fails, free the table after. */
mt_status mt_filter_tabulate(mt_context *context, mt_resampling *table, int64_t *taps,
                             const mt_resizing *resizing, int64_t length, mt_dtype dtype);

static inline void mt_filter_free(mt_context *context, const mt_resampling *table)
{
    mt_deallocate(context, (void *)table->starts);
}

MT_HIDE_END

#endif
