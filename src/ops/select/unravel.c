/* Turns positions in row-major order into an index along each axis. */
#include "ops/select.h"

#include "base/checked.h"
#include "base/memory.h"
#include "core/scalar.h"
#include "ops/copy/copy.h"
#include "ops/select/mask.h"
#include "ops/select/plan.h"

#include <inttypes.h>

#define ELEMENTS_PER_POLL (1 << 18)

/* Neither is negative. Many processors divide narrow numbers faster. */
static inline int64_t divide(int64_t a, int64_t b)
{
    return (a | b) >> 32 ? a / b : (int64_t)((uint32_t)a / (uint32_t)b);
}

/* Splits the positions in `outer` into the quotient by `length`, which stays there, and the
 * remainder. Where they rise, neighbours mostly share a quotient, which spares the division. */
static mt_status split_positions(mt_context *context, const mt_view *outer, const mt_view *inner,
                                 int64_t length, int base)
{
    int64_t *quotients = (int64_t *)outer->data, *remainders = (int64_t *)inner->data;
    int64_t quotient = 0, start = 0, count = mt_view_size(outer);
    for (int64_t first = 0; first < count; first += ELEMENTS_PER_POLL) {
        int64_t end = mt_min(count, first + ELEMENTS_PER_POLL);
        for (int64_t k = first; k < end; k++) {
            int64_t position = quotients[k] - base;
            if (length < 32 || (uint64_t)(position - start) >= (uint64_t)length) {
                quotient = divide(position, length);
                start = quotient * length;
            }
            quotients[k] = quotient + base;
            remainders[k] = position - start + base;
        }
        MT_TRY(mt_poll(context, end - first));
    }
    return MT_OK;
}

/* Creates results[1] to results[axis] out of the flat positions in results[0]. */
static mt_status unravel(mt_context *context, mt_view *results, const int64_t *shape, int axis,
                         int base)
{
    if (axis == 0)
        return MT_OK;
    MT_TRY(mt_view_create(context, &results[axis], MT_INT64, mt_shape_of(results)));
    mt_status status = split_positions(context, results, &results[axis], shape[axis], base);
    if (status == MT_OK)
        status = unravel(context, results, shape, axis - 1, base);
    return mt_view_keep_if(context, &results[axis], status);
}

mt_status mt_op_nonzero(mt_context *context, mt_view *results, const mt_view *source, int base)
{
    mt_bitset bits;
    MT_TRY(mt_bitset_read(context, &bits, source));
    mt_status status = mt_bitset_positions(context, results, &bits, base);
    mt_deallocate(context, bits.words);
    MT_TRY(status);
    return mt_view_keep_if(context, results,
                           unravel(context, results, source->shape, source->ndim - 1, base));
}

static MT_COLD mt_status refuse_index(mt_context *context, mt_scalar value, mt_lookup lookup)
{
    bool is_zero = lookup.base == 1 && mt_scalar_to_double(value) == 0;
    return mt_fail(context, MT_INVALID,
                   "indices must be whole numbers in range for %" PRId64 " elements, got %s%s",
                   lookup.length, mt_scalar_text(value).text,
                   is_zero ? "; to count from 0 pass {base = 0}" : "");
}

/* Checks the contiguous `indices`, and writes them counted from the start. */
static mt_status read_positions(mt_context *context, int64_t *positions, const mt_view *indices,
                                mt_lookup lookup)
{
    int64_t width = mt_dtype_size(indices->dtype);
    mt_tile all = {indices->data, indices->dtype, 1, mt_view_size(indices), 0, width};
    for (int64_t done = 0; done < all.columns; done += MT_INDEX_BLOCK) {
        mt_tile part = mt_tile_part(&all, 0, done, 1, MT_INDEX_BLOCK);
        int64_t *block = positions + done;
        mt_load_indices(block, &part);
        for (int64_t k = 0, position = 0; k < part.columns; k++) {
            if (!mt_lookup_position(lookup, block[k], &position))
                return refuse_index(context, mt_scalar_load(part.dtype, part.data + k * width),
                                    lookup);
            block[k] = position + lookup.base;
        }
        MT_TRY(mt_poll(context, MT_INDEX_BLOCK));
    }
    return MT_OK;
}

static mt_status unravel_contiguous(mt_context *context, mt_view *results, const mt_view *indices,
                                    mt_shape shape, mt_lookup lookup)
{
    MT_TRY(mt_view_create(context, results, MT_INT64, mt_shape_of(indices)));
    mt_status status = read_positions(context, (int64_t *)results->data, indices, lookup);
    if (status == MT_OK)
        status = unravel(context, results, shape.lengths, shape.ndim - 1, (int)lookup.base);
    return mt_view_keep_if(context, results, status);
}

mt_status mt_op_unravel_index(mt_context *context, mt_view *results, const mt_view *indices,
                              mt_shape shape, int base)
{
    if (!mt_dtype_is(indices->dtype, MT_KIND_INTEGER | MT_KIND_FLOAT))
        return mt_fail(context, MT_INVALID, "indices must be whole numbers, got a %s tensor",
                       mt_dtype_name(indices->dtype));
    mt_lookup lookup = {.base = base};
    MT_TRY(mt_shape_bytes(context, shape, MT_BOOL, &lookup.length));
    mt_view dense;
    MT_TRY(mt_op_contiguous(context, &dense, indices, indices->dtype));
    mt_status status = unravel_contiguous(context, results, &dense, shape, lookup);
    mt_view_release(context, &dense);
    return status;
}
