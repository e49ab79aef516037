/* A block's rows lie along the results or along the elements behind them, whichever is denser in
 * memory. It is read in place if it can be, and else packed into the buffer. */
#include "ops/reduce/view.h"

#include "base/checked.h"
#include "base/parallel.h"
#include "core/rearrange.h"
#include "ops/reduce/walk.h"
#include "ops/walk/pack.h"

enum {
    TASK_ELEMENTS = 1 << 18,
    SHORT_RUN = 16, /* a run shorter than this is not worth a call of its own */
    LONG_RUN = 256  /* and one this long repays a walk for only a few results */
};

static mt_dtype source_dtype(const mt_reduce_walk *walk)
{
    return ((const mt_view *)walk->source)->dtype;
}

static mt_reduce_block produce(const mt_reduce_walk *walk, int worker, char *buffer,
                               const mt_piece *results, const mt_piece *elements)
{
    const mt_piece *inner = mt_reduce_is_across(walk->form) ? elements : results;
    const mt_piece *outer = mt_reduce_is_across(walk->form) ? results : elements;
    char *first = mt_piece_data(results, 0) + (mt_piece_data(elements, 0) - walk->reduced.data[0]);
    mt_tile row = {first,          source_dtype(walk),       inner->rows,
                   inner->columns, inner->at.row_strides[0], inner->at.column_strides[0]};
    mt_dtype reads = walk->choice->reads;
    int64_t size = mt_dtype_size(reads), stride = outer->at.column_strides[0];
    (void)worker;
    if (row.rows > 1) {
        for (int64_t k = 0; k < outer->size; k++) {
            row.data = first + k * stride;
            mt_pack(buffer + k * inner->size * size, reads, &row);
        }
    } else if (row.dtype == reads && row.column_stride == size) {
        return (mt_reduce_block){first, outer->size, inner->size, stride, 0};
    } else {
        row.rows = outer->size, row.row_stride = stride;
        mt_pack(buffer, reads, &row);
    }
    return (mt_reduce_block){buffer, outer->size, inner->size, inner->size * size, 0};
}

static int64_t fold_for(const mt_reduce_walk *walk)
{
    const mt_iterator *kept = &walk->kept, *reduced = &walk->reduced;
    int64_t width = kept->shape[0], length = reduced->size;
    bool interleaves =
        reduced->shape[0] == length && reduced->strides[0][0] == width * kept->strides[0][0];
    if (!interleaves || width == 1 || walk->choice->needs_order)
        return 1;
    if (kept->size > width && length < LONG_RUN)
        return 1;
    return mt_reduce_fold(width, length, MT_REDUCE_FOLDED_ROW);
}

/* Whether neighbouring results are too few to fill vectors. Positions need more, since their rows
 * cannot be folded. */
static bool is_narrow(const mt_reduce_walk *walk)
{
    return walk->kept.shape[0] < (walk->choice->needs_order ? 2 * SHORT_RUN : SHORT_RUN / 2);
}

static bool prefers_across(const mt_reduce_walk *walk)
{
    if (walk->kept.size < SHORT_RUN / 2)
        return walk->reduced.size >= walk->kept.size;
    if (walk->reduced.shape[0] < SHORT_RUN)
        return false;
    return (is_narrow(walk) && walk->reduced.size >= LONG_RUN) ||
           mt_magnitude(walk->reduced.strides[0][0]) <= mt_magnitude(walk->kept.strides[0][0]);
}

/* From SHORT_RUN elements on a row is summed in the order of `across`, whatever lies around it.
 * Positions do not round. */
static bool has_short_rows(const mt_reduce_walk *walk)
{
    int64_t length = walk->reduced.size, size = mt_dtype_size(source_dtype(walk));
    int64_t longest = walk->choice->needs_order ? MT_MAX_SHORT : SHORT_RUN - 1;
    return walk->choice->reducer->across_short && length <= longest &&
           walk->reduced.shape[0] == length && walk->reduced.strides[0][0] == size &&
           walk->kept.shape[0] >= SHORT_RUN && walk->kept.strides[0][0] >= length * size;
}

/* `room` is the most elements in a block. */
static void size_blocks(mt_reduce_walk *walk, int64_t room, bool in_place)
{
    int64_t cells = MT_REDUCE_PANEL_BYTES / walk->choice->reducer->cell_size;
    int64_t widest = mt_min(walk->kept.size, cells);
    if (mt_reduce_is_across(walk->form)) {
        int64_t run = walk->joins_rows ? walk->reduced.size : walk->reduced.shape[0];
        /* Results that interleave share their cache lines, so they share a block too. */
        int64_t rows = !in_place && is_narrow(walk) ? walk->kept.shape[0] : 1;
        walk->length = mt_min(mt_min(run, room / rows), MT_MAX_ACROSS);
        walk->panel = mt_min(widest, room / walk->length);
    } else if (walk->form == MT_REDUCE_FOLDED) {
        walk->panel = walk->kept.shape[0];
        walk->length = mt_min(MT_MAX_DOWN, room / (walk->panel * walk->fold)) * walk->fold;
    } else {
        walk->panel = mt_min(widest, room / mt_min(walk->reduced.shape[0], SHORT_RUN));
        walk->length = mt_min(MT_MAX_DOWN, room / walk->panel);
    }
}

static void lay_out(mt_reduce_walk *walk)
{
    walk->fold = fold_for(walk);
    walk->form = walk->fold > 1         ? MT_REDUCE_FOLDED
                 : has_short_rows(walk) ? MT_REDUCE_SHORT
                 : prefers_across(walk) ? MT_REDUCE_ACROSS
                                        : MT_REDUCE_DOWN;
    const mt_iterator *inner = mt_reduce_is_across(walk->form) ? &walk->reduced : &walk->kept;
    int64_t size = mt_dtype_size(walk->choice->reads);
    walk->joins_rows =
        walk->fold == 1 && inner->shape[0] < SHORT_RUN && inner->size > inner->shape[0];
    bool in_place = source_dtype(walk) == walk->choice->reads && inner->strides[0][0] == size &&
                    !walk->joins_rows;
    size_blocks(walk, in_place ? TASK_ELEMENTS : MT_REDUCE_BUFFER_BYTES / size, in_place);
    walk->task_elements = TASK_ELEMENTS;
    walk->is_banded = false;
}

mt_status mt_reduce_view(mt_context *context, const mt_view *target, const mt_view *source,
                         mt_axes axes, const mt_reducer_choice *choice)
{
    mt_reduce_walk walk;
    mt_view part;
    const mt_view *views[] = {&part, target};
    walk.choice = choice;
    walk.produce = produce;
    walk.source = source;
    mt_view_drop_axes(&part, source, axes);
    mt_iterator_init(&walk.kept, views, 2, mt_shape_of(&part), MT_ORDER_MEMORY);
    mt_view_drop_axes(&part, source, mt_all_axes(source->ndim) & ~axes);
    mt_iterator_init(&walk.reduced, views, 1, mt_shape_of(&part),
                     choice->needs_order ? MT_ORDER_LOGICAL : MT_ORDER_MEMORY);
    lay_out(&walk);
    return mt_reduce_run(context, &walk, mt_workers_for(context, mt_view_size(source) / 2));
}
