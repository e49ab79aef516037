/* What the layers share. */
#ifndef MT_OPS_NN_COMMON_H
#define MT_OPS_NN_COMMON_H

#include "base/memory.h"
#include "base/parallel.h"
#include "ops/nn.h"

#include <inttypes.h>

MT_HIDE_BEGIN

/* The float dtype that the operands promote to, with an `out` that is a float. The first is not
 * NULL. */
mt_status mt_nn_dtype(mt_context *context, const mt_output *output, mt_dtype *dtype,
                      const mt_view *const *operands, int count);

/* References that are given up together. Start it as {0}. */
typedef struct mt_holdings {
    int count;
    mt_view views[4];
} mt_holdings;

/* Sets `*data` to the contiguous elements of `source` in `dtype`, or to NULL if it is NULL. */
mt_status mt_hold_contiguous(mt_context *context, mt_holdings *holdings, const void **data,
                             const mt_view *source, mt_dtype dtype);
void mt_release_holdings(mt_context *context, mt_holdings *holdings);

/* Rounds a size of scratch space up to MT_ALIGNMENT, and sticks at more than can be allocated. */
static inline int64_t mt_scratch_bytes(int64_t count, int64_t item_size)
{
    int64_t bytes = mt_min(mt_saturating_multiply(count, item_size), INT64_C(1) << 54);
    return mt_divide_up(bytes, MT_ALIGNMENT) * MT_ALIGNMENT;
}

typedef void (*mt_item_task)(const void *job, int64_t first, int64_t end, char *scratch);

/* Runs `count` items, each of about `cost` additions, in parallel batches. A worker has
 * `scratch_size` bytes of its own. */
mt_status mt_run_items(mt_context *context, mt_item_task task, const void *job, int64_t count,
                       int64_t cost, int64_t scratch_size);

/* The shape of `x`, an image or a batch of them, with its last two axes counting windows. */
mt_status mt_windowed_shape(mt_context *context, mt_dims *shape, const mt_view *x,
                            const mt_window *windows, bool rounds_up);

/* Normalises along the last axis of `x` and of the contiguous `result`, both reshaped to `rows`. */
mt_status mt_normalize_rows(mt_context *context, const mt_view *result, const mt_view *x,
                            mt_shape rows, const mt_row_recipe *recipe);

MT_HIDE_END

#endif
