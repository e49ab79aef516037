/* Draws by weight, from a tree of sums: node k holds the sum of nodes 2k and 2k + 1, and the n
 * weights are nodes n to 2n - 1. A draw descends from node 1, and can then take its weight out. */
#include "base/memory.h"
#include "core/iterator.h"
#include "core/rearrange.h"
#include "ops/walk/pack.h"
#include "ops/random/draws.h"

#include <float.h>
#include <inttypes.h>

#define POLL_EVERY 65536
#define TOGETHER 8

typedef struct sum_tree {
    double *nodes;
    int64_t leaves, positive;
} sum_tree;

static mt_status create_tree(mt_context *context, sum_tree *tree, const mt_view *weights)
{
    if (mt_dtype_is(weights->dtype, MT_KIND_COMPLEX | MT_KIND_FLOAT8))
        return mt_fail(context, MT_INVALID, "weights cannot be %s; convert with astype",
                       mt_dtype_name(weights->dtype));
    if (weights->ndim == 0 || weights->shape[weights->ndim - 1] == 0)
        return mt_fail(context, MT_INVALID,
                       "weights must have a last axis that is not empty, got %s",
                       MT_SHAPE_TEXT(weights));
    tree->leaves = weights->shape[weights->ndim - 1];
    tree->nodes = mt_allocate(context, mt_saturating_multiply(tree->leaves, 2 * sizeof(double)));
    return tree->nodes ? MT_OK : MT_NO_MEMORY;
}

static mt_status read_leaves(mt_context *context, sum_tree *tree, const mt_tile *row, double scale)
{
    tree->positive = 0;
    for (int64_t done = 0; done < tree->leaves; done += POLL_EVERY) {
        mt_tile part = mt_tile_part(row, 0, done, 1, POLL_EVERY);
        double *leaves = tree->nodes + tree->leaves + done;
        int64_t positive = 0;
        mt_pack(leaves, MT_FLOAT64, &part);
        for (int64_t i = 0; i < part.columns; i++) {
            if (!(leaves[i] >= 0 && leaves[i] <= DBL_MAX))
                return mt_fail(
                    context, MT_INVALID,
                    "weights must be finite and not negative, got %s at position %" PRId64,
                    mt_double_text(leaves[i]).text, done + i + 1);
            leaves[i] *= scale;
            positive += leaves[i] > 0;
        }
        tree->positive += positive;
        MT_TRY(mt_poll(context, 4 * part.columns));
    }
    return MT_OK;
}

static mt_status build(mt_context *context, sum_tree *tree, const mt_tile *row, double scale)
{
    MT_TRY(read_leaves(context, tree, row, scale));
    if (tree->positive == 0)
        return mt_fail(context, MT_INVALID, "weights must not all be zero");
    for (int64_t node = tree->leaves - 1; node >= 1; node--)
        tree->nodes[node] = tree->nodes[2 * node] + tree->nodes[2 * node + 1];
    return MT_OK;
}

/* A total that overflows, or is too small to be divided finely, is scaled by a power of 2. */
static mt_status fill_tree(mt_context *context, sum_tree *tree, const mt_view *weights, char *data)
{
    mt_tile row = {data, weights->dtype, 1, tree->leaves, 0, weights->strides[weights->ndim - 1]};
    MT_TRY(build(context, tree, &row, 1));
    if (tree->nodes[1] > DBL_MAX || tree->nodes[1] < 0x1p-900)
        return build(context, tree, &row, tree->nodes[1] > 1 ? 0x1p-64 : 0x1p900);
    return MT_OK;
}

/* Draws `count` leaves, at most TOGETHER, in step so that their waits for memory overlap. It never
 * enters a branch of no weight, whatever the rounding. */
static void descend(const sum_tree *tree, const uint64_t *words, int64_t *leaves, int count)
{
    double rest[TOGETHER];
    int64_t nodes[TOGETHER];
    for (int k = 0; k < count; k++) {
        rest[k] = (double)(int64_t)(words[k] >> 11) * 0x1p-53 * tree->nodes[1];
        nodes[k] = 1;
    }
    for (int64_t least = 1; least < tree->leaves; least *= 2) {
        for (int k = 0; k < count; k++) {
            if (nodes[k] >= tree->leaves)
                continue;
            const double *children = tree->nodes + 2 * nodes[k];
            int side = (rest[k] >= children[0]) & (children[1] > 0);
            rest[k] -= side * children[0];
            nodes[k] = 2 * nodes[k] + side;
        }
    }
    for (int k = 0; k < count; k++)
        leaves[k] = nodes[k] - tree->leaves;
}

static void take_out(sum_tree *tree, int64_t leaf)
{
    tree->nodes[tree->leaves + leaf] = 0;
    for (int64_t node = (tree->leaves + leaf) / 2; node >= 1; node /= 2)
        tree->nodes[node] = tree->nodes[2 * node] + tree->nodes[2 * node + 1];
}

/* The words from draw `index` to the end of its chunk, when the draws are taken in order. */
static const uint64_t *next_words(uint64_t *words, mt_philox from, int64_t index, int64_t count)
{
    if (index % MT_DRAW_CHUNK == 0)
        mt_randoms()->bits(words, mt_philox_after(from, index, 8),
                           8 * mt_min(MT_DRAW_CHUNK, count - index));
    return words + index % MT_DRAW_CHUNK;
}

static mt_status draw_many(mt_context *context, sum_tree *tree, mt_philox from, int64_t *to,
                           int64_t count, const mt_sample *sample)
{
    MT_TRY(fill_tree(context, tree, sample->weights, sample->weights->data));
    if (!sample->replace && count > tree->positive)
        return mt_fail(context, MT_INVALID,
                       "cannot draw %" PRId64 " without replacement: only %" PRId64
                       " weights are above zero",
                       count, tree->positive);
    uint64_t words[MT_DRAW_CHUNK];
    int step = sample->replace ? TOGETHER : 1;
    for (int64_t i = 0; i < count; i += step) {
        int length = (int)mt_min(step, count - i);
        descend(tree, next_words(words, from, i, count), to + i, length);
        if (!sample->replace)
            take_out(tree, to[i]);
        for (int k = 0; k < length; k++)
            to[i + k] += sample->base;
        MT_TRY(mt_poll(context, 32 * length));
    }
    return MT_OK;
}

mt_status mt_draw_weighted(mt_context *context, mt_philox from, int64_t *to, int64_t count,
                           const mt_sample *sample)
{
    sum_tree tree;
    MT_TRY(create_tree(context, &tree, sample->weights));
    mt_status status = draw_many(context, &tree, from, to, count, sample);
    mt_deallocate(context, tree.nodes);
    return status;
}

static mt_status draw_for_rows(mt_context *context, sum_tree *tree, mt_philox *generator,
                               int64_t *to, const mt_view *weights, const mt_view *rows, int base)
{
    mt_iterator walk;
    mt_iterator_init(&walk, &rows, 1, mt_shape_of(rows), MT_ORDER_LOGICAL);
    uint64_t words[MT_DRAW_CHUNK];
    for (int64_t i = 0; i < walk.size; i++) {
        char *row = NULL;
        mt_iterator_locate(&walk, i, &row);
        MT_TRY(fill_tree(context, tree, weights, row));
        descend(tree, next_words(words, *generator, i, walk.size), to + i, 1);
        to[i] += base;
    }
    *generator = mt_philox_after(*generator, walk.size, 8);
    return MT_OK;
}

mt_status mt_op_categorical(mt_context *context, mt_view *result, mt_philox *generator,
                            const mt_view *weights, int base)
{
    sum_tree tree;
    MT_TRY(create_tree(context, &tree, weights));
    mt_view rows;
    mt_view_drop_axes(&rows, weights, (mt_axes)1 << (weights->ndim - 1));
    mt_status status = mt_view_create(context, result, MT_INT64, mt_shape_of(&rows));
    if (status == MT_OK) {
        status =
            draw_for_rows(context, &tree, generator, (void *)result->data, weights, &rows, base);
        status = mt_view_keep_if(context, result, status);
    }
    mt_deallocate(context, tree.nodes);
    return status;
}
