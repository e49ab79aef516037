/* A program is fastest on long rows in which every operand is dense or constant, and a reducer is
 * fastest on long rows too. Short axes and broadcasting set these against each other, in too many
 * ways for rules. So each pair of axes is tried as the columns and rows of a block, and the pair
 * with the least estimated cost wins. */
#include "ops/pass/reduce_cut.h"

#include "base/checked.h"

enum {
    SHORT_RUN = 16, /* a reducer's loops do not get going along fewer elements */
    LONG_ROW = 32,  /* a program reads rows this long where they lie */
    ROW_STEP = 64,  /* a row that is cut from a longer one is a multiple of this */
    /* Which loads may be copied into a better order. */
    LEAST_SIZE_TO_COPY = 2048,
    LEAST_USES = 4,
    MOST_COPIED_BYTES = 1 << 18
};

/* Costs are in copies of one element within the cache. These are for each element, */
#define COPY_COST 1.0f
#define SHUFFLE_COST 3.0f
#define GATHER_COST 8.0f
#define MISS_COST 20.0f
/* and these for each row and each block. */
#define ROW_COST 40.0f
#define ACROSS_COST 70.0f
#define BLOCK_COST 1500.0f

/* Whether one axis of the block is kept and the other reduced. */
static bool is_mixed(const mt_block_cut *cut)
{
    return cut->columns->is_reduced != cut->rows->is_reduced;
}

static void choose_form(mt_block_cut *cut, const mt_reducer_choice *choice, int64_t capacity)
{
    int64_t width = cut->columns->length, height = cut->rows->length;
    cut->fold = 1;
    if (is_mixed(cut) && cut->rows->is_reduced && !choice->needs_order && width < ROW_STEP)
        cut->fold = mt_reduce_fold(width, height, mt_min(capacity / 16, MT_REDUCE_FOLDED_ROW));
    bool is_narrow = is_mixed(cut) && cut->fold == 1 && width < SHORT_RUN && height > width;
    bool is_short = is_mixed(cut) && cut->columns->is_reduced && height >= SHORT_RUN &&
                    width <= MT_MAX_SHORT && choice->reducer->across_short;
    cut->is_turned = is_narrow && !is_short;
    cut->form = cut->fold > 1                                ? MT_REDUCE_FOLDED
                : is_short                                   ? MT_REDUCE_SHORT
                : cut->columns->is_reduced != cut->is_turned ? MT_REDUCE_ACROSS
                                                             : MT_REDUCE_DOWN;
}

/* The rows for which a block makes room by having fewer columns. */
static int64_t least_height(const mt_block_cut *cut)
{
    if (!is_mixed(cut))
        return 1;
    if (cut->rows->length <= SHORT_RUN)
        return cut->rows->length;
    return cut->form == MT_REDUCE_DOWN ? 4 : 1;
}

static void size_block(mt_block_cut *cut, const mt_reducer *reducer, int64_t capacity)
{
    int64_t panel = MT_REDUCE_PANEL_BYTES / reducer->cell_size;
    if (!is_mixed(cut) && !cut->columns->is_reduced)
        capacity = mt_min(capacity, panel);
    int64_t widest = capacity / least_height(cut), tallest = cut->rows->length;
    if (!cut->columns->is_reduced)
        widest = mt_min(widest, panel);
    if (!cut->rows->is_reduced)
        tallest = mt_min(tallest, panel);
    else if (cut->form != MT_REDUCE_ACROSS)
        tallest = mt_min(tallest, MT_MAX_DOWN * cut->fold);
    cut->width = cut->columns->length;
    if (cut->width > widest && cut->fold == 1 && cut->form != MT_REDUCE_SHORT && !cut->is_turned)
        cut->width = widest > ROW_STEP ? widest / ROW_STEP * ROW_STEP : widest;
    cut->height = mt_min(tallest, capacity / cut->width);
    if (!is_mixed(cut) && cut->width < cut->columns->length)
        cut->height = 1;
    if (cut->height < cut->rows->length && cut->height > 2 * SHORT_RUN)
        cut->height -= cut->height % SHORT_RUN;
    cut->height -= cut->height % cut->fold;
}

/* A load that is broadcast lies apart from every store, so a copy of it stays true. */
bool mt_cut_copies(const mt_pass_axes *all, const mt_block_cut *cut, int k)
{
    int64_t along = cut->columns->strides[k], size = mt_dtype_size(all->dtypes[k]);
    return along != 0 && along != size && cut->width >= LONG_ROW &&
           all->size >= LEAST_SIZE_TO_COPY && all->distinct[k] <= all->size / LEAST_USES &&
           all->distinct[k] <= MOST_COPIED_BYTES / size;
}

/* How many blocks in turn show the same elements of an access, when the walk is banded. A program
 * packs them only for the first. */
static int64_t repeats_of(const mt_pass_axes *all, const mt_block_cut *cut, int k)
{
    const mt_walk_axis *kept = cut->columns->is_reduced ? cut->rows : cut->columns;
    int64_t length = cut->columns->is_reduced ? cut->width : cut->height, repeats = 1;
    if (!is_mixed(cut) || length < all->reduced.size)
        return 1;
    for (int axis = 0; axis < all->kept.count; axis++) {
        if (all->kept.at[axis] == kept)
            continue;
        if (all->kept.at[axis]->strides[k] != 0)
            break;
        repeats *= all->kept.at[axis]->length;
    }
    return repeats;
}

/* Of packing one element from a tile with these strides. */
static float packing_cost(int64_t width, int64_t along, int64_t between, int64_t size)
{
    if (along == 0 && width <= 4)
        return between == size ? SHUFFLE_COST : GATHER_COST;
    if (along == 0)
        return COPY_COST + ROW_COST / (float)width;
    if (along == size)
        return between == 0 ? COPY_COST : SHUFFLE_COST;
    if (between == size)
        return SHUFFLE_COST;
    return mt_magnitude(along) >= 64 ? MISS_COST : GATHER_COST;
}

/* Of bringing one element of an access to the program. */
static float access_cost(const mt_pass_axes *all, const mt_block_cut *cut, int k)
{
    int64_t along = cut->columns->strides[k], between = cut->height > 1 ? cut->rows->strides[k] : 0;
    int64_t size = mt_dtype_size(all->dtypes[k]);
    float rows = ROW_COST / (float)cut->width;
    if (mt_cut_copies(all, cut, k))
        return rows + SHUFFLE_COST * (float)all->distinct[k] / (float)all->size;
    if (along == size && (cut->height == 1 || between == cut->width * size))
        return 0;
    if (along == size && cut->width >= LONG_ROW)
        return rows;
    if (along == 0 && (cut->width > ROW_STEP || between == 0))
        return cut->width > ROW_STEP ? 2 * rows : 0;
    return packing_cost(cut->width, along, between, size) / (float)repeats_of(all, cut, k);
}

/* Of one element, once the program has made it. */
static float reducer_cost(const mt_block_cut *cut)
{
    if (!is_mixed(cut))
        return cut->columns->is_reduced ? 0 : 3 * COPY_COST;
    if (cut->is_turned)
        return SHUFFLE_COST + ROW_COST / (float)cut->height;
    if (cut->form == MT_REDUCE_SHORT)
        return 1.5f * COPY_COST + SHUFFLE_COST / (float)cut->width;
    if (cut->form == MT_REDUCE_ACROSS)
        return ACROSS_COST / (float)cut->width;
    return ROW_COST / (float)(cut->width * cut->fold) + 2 * COPY_COST / (float)cut->height;
}

/* Of writing results whose neighbours in a block are not neighbours in the target. */
static float target_cost(const mt_pass_axes *all, const mt_block_cut *cut, int64_t size)
{
    const mt_walk_axis *kept = cut->columns->is_reduced ? cut->rows : cut->columns;
    if (kept->target_stride == size)
        return 0;
    return GATHER_COST * (float)all->kept.size / (float)all->size;
}

static float cost_of(const mt_pass_axes *all, const mt_block_cut *cut, mt_dtype result)
{
    float cost = BLOCK_COST / (float)(cut->width * cut->height) + reducer_cost(cut) +
                 target_cost(all, cut, mt_dtype_size(result));
    for (int k = 0; k < all->count; k++)
        cost += access_cost(all, cut, k);
    return cost;
}

/* Positions count along the reduced axes in their order, so a block takes only the innermost. */
static bool keeps_order(const mt_axis_group *reduced, const mt_block_cut *cut)
{
    if (cut->columns->is_reduced && cut->columns != reduced->at[0])
        return false;
    return !cut->rows->is_reduced || cut->rows == reduced->at[cut->columns->is_reduced];
}

mt_block_cut mt_choose_cut(const mt_pass_axes *all, const mt_reducer_choice *choice,
                           int64_t capacity)
{
    capacity = mt_min(capacity, MT_REDUCE_BUFFER_BYTES / mt_dtype_size(choice->reads));
    const mt_walk_axis *axes[MT_PASS_AXES + 4];
    int count = 0;
    const mt_axis_group *groups[] = {&all->reduced, &all->kept};
    for (int g = 0; g < 2; g++)
        for (int k = 0; k < groups[g]->count; k++)
            if (k == 0 || groups[g]->at[k]->length > 1)
                axes[count++] = groups[g]->at[k];
    mt_block_cut best = {all->reduced.at[0], all->kept.at[0], 1, 1, 1, MT_REDUCE_ACROSS, false};
    float least = -1;
    for (int column = 0; column < count; column++) {
        for (int row = 0; row < count && axes[column]->length > 1; row++) {
            mt_block_cut cut = {.columns = axes[column], .rows = axes[row]};
            if (row == column || (choice->needs_order && !keeps_order(&all->reduced, &cut)))
                continue;
            choose_form(&cut, choice, capacity);
            size_block(&cut, choice->reducer, capacity);
            float cost = cost_of(all, &cut, choice->result);
            if (least < 0 || cost < least)
                best = cut, least = cost;
        }
    }
    return best;
}
