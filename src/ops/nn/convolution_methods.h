/* The ways of computing a convolution. Which one runs depends on the operands alone, and each adds
 * in an order that the number of threads does not change. */
#ifndef MT_OPS_NN_CONVOLUTION_METHODS_H
#define MT_OPS_NN_CONVOLUTION_METHODS_H

#include "ops/nn/common.h"

MT_HIDE_BEGIN

enum {
    MT_DOWN,
    MT_ACROSS
};

/* Everything is of the dtype of the arithmetic, and contiguous but for `x`. */
typedef struct mt_convolving {
    const mt_view *result, *x; /* (images, channels, height, width); the result is not empty */
    const char *weights, *bias;
    const mt_window *windows;
    int64_t groups, channels, filters; /* the last two are per group */
} mt_convolving;

mt_status mt_convolve_directly(mt_context *context, const mt_convolving *work);

/* For filters of one element, on images that are one contiguous row. There are channels. */
mt_status mt_convolve_pointwise(mt_context *context, const mt_convolving *work);

bool mt_winograd_suits(const mt_convolving *work);
mt_status mt_convolve_by_winograd(mt_context *context, const mt_convolving *work);

/* `x` is contiguous too. */
mt_status mt_convolve_transposed(mt_context *context, const mt_convolving *work);

/* The length of equal parts of `total`, none above `most`. */
static inline int64_t mt_even_share(int64_t total, int64_t most)
{
    return mt_divide_up(total, mt_divide_up(total, mt_max(most, 1)));
}

static inline int64_t mt_round_up(int64_t count, int64_t unit)
{
    return mt_divide_up(count, unit) * unit;
}

/* At least `count` elements. An odd number of cache lines keeps rows that lie this far apart from
 * competing for the same few sets. */
static inline int64_t mt_odd_lines(int64_t count, int64_t item_size)
{
    return (mt_scratch_bytes(count, item_size) | MT_ALIGNMENT) / item_size;
}

/* The place of one item of work: some filters of one group, on one tile of one image. */
typedef struct mt_convolution_item {
    int64_t image, group, block, tile[2];
} mt_convolution_item;

static inline mt_convolution_item mt_convolution_item_at(int64_t index, int64_t groups,
                                                         const int64_t tiles[2], int64_t blocks)
{
    mt_convolution_item at;
    int64_t *places[] = {&at.block, &at.tile[MT_ACROSS], &at.tile[MT_DOWN], &at.group};
    int64_t counts[] = {blocks, tiles[MT_ACROSS], tiles[MT_DOWN], groups};
    for (int k = 0; k < MT_COUNT_OF(counts); k++) {
        *places[k] = index % counts[k];
        index /= counts[k];
    }
    at.image = index;
    return at;
}

/* Where a channel of an image starts. */
static inline char *mt_plane_of(const mt_view *images, int64_t image, int64_t channel)
{
    return (char *)images->data + image * images->strides[0] + channel * images->strides[1];
}

/* A staging of `x`, less its layout. */
static inline mt_staging mt_staging_of(const mt_view *x)
{
    return (mt_staging){.rows = {.length = x->shape[2], .byte_stride = x->strides[2]},
                        .columns = {.length = x->shape[3], .byte_stride = x->strides[3]},
                        .channel_bytes = x->strides[1]};
}

MT_HIDE_END

#endif
