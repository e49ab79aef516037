/* A program is fastest on long rows in which every operand is dense or constant, and a reducer is
 * fastest on long rows too. Short axes and broadcasting set these against each other, in too many
 * ways for rules. So each pair of axes is tried as the columns and rows of a block, and the pair
 * with the least estimated cost wins. */
#include "ops/pass/reduce_layout.h"

#include "base/bits.h"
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

static int64_t spread_of(const mt_reduce_layout *layout, const mt_walk_axis *axis)
{
    int64_t total = 0;
    for (int k = 0; k < layout->count; k++)
        total += mt_min(mt_magnitude(axis->strides[k]), INT64_MAX / MT_PASS_ACCESSES);
    return total;
}

/* Puts `axis` outside those of the group, or with `sorts` just outside those that are denser. */
static void insert_axis(const mt_reduce_layout *layout, mt_axis_group *group, mt_walk_axis *axis,
                        bool sorts)
{
    int at = group->count++;
    for (; sorts && at > 0 && spread_of(layout, group->at[at - 1]) > spread_of(layout, axis); at--)
        group->at[at] = group->at[at - 1];
    group->at[at] = axis;
}

static bool continues(const mt_reduce_layout *layout, const mt_walk_axis *inner,
                      const mt_walk_axis *outer)
{
    for (int k = 0; k < layout->count; k++)
        if (outer->strides[k] != inner->strides[k] * inner->length)
            return false;
    return outer->target_stride == inner->target_stride * inner->length;
}

static void merge_axes(const mt_reduce_layout *layout, mt_axis_group *group)
{
    int count = 0;
    for (int k = 0; k < group->count; k++) {
        if (count > 0 && continues(layout, group->at[count - 1], group->at[k]))
            group->at[count - 1]->length *= group->at[k]->length;
        else
            group->at[count++] = group->at[k];
    }
    group->count = count;
}

/* Fills the group up with axes of length 1, from the two at `spare`. */
static void pad_axes(const mt_reduce_layout *layout, mt_axis_group *group, mt_walk_axis *spare)
{
    for (; group->count < 2; spare++) {
        spare->length = 1;
        spare->target_stride = 0;
        spare->is_reduced = group == &layout->reduced;
        for (int k = 0; k < layout->count; k++)
            spare->strides[k] = 0;
        group->at[group->count++] = spare;
    }
}

static void collect_axes(mt_reduce_layout *layout, const mt_pass *pass, const mt_view *target,
                         mt_axes axes, bool needs_order)
{
    layout->kept.count = layout->reduced.count = 0;
    for (int at = pass->ndim - 1, in_target = target->ndim; at >= 0; at--) {
        mt_walk_axis *axis = &layout->axes[at];
        axis->length = pass->shape[at];
        axis->is_reduced = mt_axes_has(axes, at);
        axis->target_stride = axis->is_reduced ? 0 : target->strides[--in_target];
        for (int k = 0; k < layout->count; k++)
            axis->strides[k] = pass->accesses[layout->used[k]].strides[at];
        if (axis->length > 1)
            insert_axis(layout, axis->is_reduced ? &layout->reduced : &layout->kept, axis,
                        !(axis->is_reduced && needs_order));
    }
    merge_axes(layout, &layout->kept);
    merge_axes(layout, &layout->reduced);
    pad_axes(layout, &layout->kept, &layout->axes[MT_PASS_AXES]);
    pad_axes(layout, &layout->reduced, &layout->axes[MT_PASS_AXES + 2]);
}

static int64_t size_of(const mt_axis_group *group)
{
    int64_t size = 1;
    for (int k = 0; k < group->count; k++)
        size *= group->at[k]->length;
    return size;
}

/* Marks every load that could be copied. One that is broadcast lies apart from every store. */
static void find_small_loads(mt_reduce_layout *layout, const mt_pass *pass)
{

    int64_t most = layout->size < LEAST_SIZE_TO_COPY ? 0 : layout->size / LEAST_USES;
    for (int k = 0; k < layout->count; k++) {
        int64_t own = 1;
        for (int axis = 0; axis < pass->ndim; axis++)
            own *= pass->accesses[layout->used[k]].strides[axis] != 0 ? pass->shape[axis] : 1;
        bool is_small = own <= most && own <= MOST_COPIED_BYTES / mt_dtype_size(layout->dtypes[k]);
        layout->copied[k] = is_small ? own : 0;
    }
}

/* One way to cut blocks. */
typedef struct option {
    const mt_walk_axis *columns, *rows;
    int64_t width, height, fold;
    mt_reduce_form form;
    bool is_turned;
} option;

/* Whether one axis of the block is kept and the other reduced. */
static bool is_mixed(const option *way)
{
    return way->columns->is_reduced != way->rows->is_reduced;
}

static void choose_form(option *way, const mt_reducer_choice *choice, int64_t capacity)
{
    int64_t width = way->columns->length, height = way->rows->length;
    way->fold = 1;
    if (is_mixed(way) && way->rows->is_reduced && !choice->needs_order && width < ROW_STEP)
        way->fold = mt_reduce_fold(width, height, mt_min(capacity / 16, MT_REDUCE_FOLDED_ROW));
    bool is_narrow = is_mixed(way) && way->fold == 1 && width < SHORT_RUN && height > width;
    bool is_short = is_mixed(way) && way->columns->is_reduced && height >= SHORT_RUN &&
                    width <= MT_MAX_SHORT && choice->reducer->across_short;
    way->is_turned = is_narrow && !is_short;
    way->form = way->fold > 1                                ? MT_REDUCE_FOLDED
                : is_short                                   ? MT_REDUCE_SHORT
                : way->columns->is_reduced != way->is_turned ? MT_REDUCE_ACROSS
                                                             : MT_REDUCE_DOWN;
}

/* The rows for which a block makes room by having fewer columns. */
static int64_t least_height(const option *way)
{
    if (!is_mixed(way))
        return 1;
    if (way->rows->length <= SHORT_RUN)
        return way->rows->length;
    return way->form == MT_REDUCE_DOWN ? 4 : 1;
}

static void size_block(option *way, const mt_reducer *reducer, int64_t capacity)
{
    int64_t panel = MT_REDUCE_PANEL_BYTES / reducer->cell_size;
    if (!is_mixed(way) && !way->columns->is_reduced)
        capacity = mt_min(capacity, panel);
    int64_t widest = capacity / least_height(way), tallest = way->rows->length;
    if (!way->columns->is_reduced)
        widest = mt_min(widest, panel);
    if (!way->rows->is_reduced)
        tallest = mt_min(tallest, panel);
    else if (way->form != MT_REDUCE_ACROSS)
        tallest = mt_min(tallest, MT_MAX_DOWN * way->fold);
    way->width = way->columns->length;
    if (way->width > widest && way->fold == 1 && !way->is_turned)
        way->width = widest > ROW_STEP ? widest / ROW_STEP * ROW_STEP : widest;
    way->height = mt_min(tallest, capacity / way->width);
    if (!is_mixed(way) && way->width < way->columns->length)
        way->height = 1;
    if (way->height < way->rows->length && way->height > 2 * SHORT_RUN)
        way->height -= way->height % SHORT_RUN;
    way->height -= way->height % way->fold;
}

static bool is_copied(const mt_reduce_layout *layout, const option *way, int k)
{
    int64_t along = way->columns->strides[k];
    return layout->copied[k] > 0 && way->width >= LONG_ROW && along != 0 &&
           along != mt_dtype_size(layout->dtypes[k]);
}

/* How many blocks in turn show the same elements of an access, when the walk is banded. A program
 * packs them only for the first. */
static int64_t repeats_of(const mt_reduce_layout *layout, const option *way, int k)
{
    const mt_walk_axis *kept = way->columns->is_reduced ? way->rows : way->columns;
    int64_t length = way->columns->is_reduced ? way->width : way->height, repeats = 1;
    if (!is_mixed(way) || length < layout->size / layout->results)
        return 1;
    for (int axis = 0; axis < layout->kept.count; axis++) {
        if (layout->kept.at[axis] == kept)
            continue;
        if (layout->kept.at[axis]->strides[k] != 0)
            break;
        repeats *= layout->kept.at[axis]->length;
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
static float access_cost(const mt_reduce_layout *layout, const option *way, int k)
{
    int64_t along = way->columns->strides[k], between = way->height > 1 ? way->rows->strides[k] : 0;
    int64_t size = mt_dtype_size(layout->dtypes[k]);
    float rows = ROW_COST / (float)way->width;
    if (is_copied(layout, way, k))
        return rows + SHUFFLE_COST * (float)layout->copied[k] / (float)layout->size;
    if (along == size && (way->height == 1 || between == way->width * size))
        return 0;
    if (along == size && way->width >= LONG_ROW)
        return rows;
    if (along == 0 && (way->width > ROW_STEP || between == 0))
        return way->width > ROW_STEP ? 2 * rows : 0;
    return packing_cost(way->width, along, between, size) / (float)repeats_of(layout, way, k);
}

/* Of one element, once the program has made it. */
static float reducer_cost(const option *way)
{
    if (!is_mixed(way))
        return way->columns->is_reduced ? 0 : 3 * COPY_COST;
    if (way->is_turned)
        return SHUFFLE_COST + ROW_COST / (float)way->height;
    if (way->form == MT_REDUCE_SHORT)
        return 1.5f * COPY_COST + SHUFFLE_COST / (float)way->width;
    if (way->form == MT_REDUCE_ACROSS)
        return ACROSS_COST / (float)way->width;
    return ROW_COST / (float)(way->width * way->fold) + 2 * COPY_COST / (float)way->height;
}

/* Of writing results whose neighbours in a block are not neighbours in the target. */
static float target_cost(const mt_reduce_layout *layout, const option *way, int64_t size)
{
    const mt_walk_axis *kept = way->columns->is_reduced ? way->rows : way->columns;
    if (kept->target_stride == size)
        return 0;
    return GATHER_COST * (float)layout->results / (float)layout->size;
}

static float cost_of(const mt_reduce_layout *layout, const option *way, mt_dtype result)
{
    float cost = BLOCK_COST / (float)(way->width * way->height) + reducer_cost(way) +
                 target_cost(layout, way, mt_dtype_size(result));
    for (int k = 0; k < layout->count; k++)
        cost += access_cost(layout, way, k);
    return cost;
}

/* Positions count along the reduced axes in their order, so a block takes only the innermost. */
static bool keeps_order(const mt_axis_group *reduced, const option *way)
{
    if (way->columns->is_reduced && way->columns != reduced->at[0])
        return false;
    return !way->rows->is_reduced || way->rows == reduced->at[way->columns->is_reduced];
}

static option best_option(const mt_reduce_layout *layout, const mt_reducer_choice *choice,
                          int64_t capacity)
{
    const mt_walk_axis *axes[MT_PASS_AXES + 4];
    int count = 0;
    const mt_axis_group *groups[] = {&layout->reduced, &layout->kept};
    for (int g = 0; g < 2; g++)
        for (int k = 0; k < groups[g]->count; k++)
            if (k == 0 || groups[g]->at[k]->length > 1)
                axes[count++] = groups[g]->at[k];
    option best = {layout->reduced.at[0], layout->kept.at[0], 1, 1, 1, MT_REDUCE_ACROSS, false};
    float least = -1;
    for (int column = 0; column < count; column++) {
        for (int row = 0; row < count && axes[column]->length > 1; row++) {
            option way = {.columns = axes[column], .rows = axes[row]};
            if (row == column || (choice->needs_order && !keeps_order(&layout->reduced, &way)))
                continue;
            choose_form(&way, choice, capacity);
            size_block(&way, choice->reducer, capacity);
            float cost = cost_of(layout, &way, choice->result);
            if (least < 0 || cost < least)
                best = way, least = cost;
        }
    }
    return best;
}

static void move_to_front(mt_reduce_layout *layout, const mt_walk_axis *axis)
{
    mt_axis_group *group = axis->is_reduced ? &layout->reduced : &layout->kept;
    for (int k = group->count - 1; k > 0; k--) {
        if (group->at[k] == axis) {
            mt_walk_axis *moved = group->at[k];
            group->at[k] = group->at[k - 1];
            group->at[k - 1] = moved;
        }
    }
}

/* Its one operand is the target, which stays put along the reduced axes. */
static void start_iterator(mt_iterator *iterator, const mt_axis_group *group, char *target)
{
    iterator->operands = 1;
    iterator->data[0] = target;
    iterator->ndim = group->count;
    iterator->size = size_of(group);
    for (int k = 0; k < group->count; k++) {
        iterator->shape[k] = group->at[k]->length;
        iterator->strides[k][0] = group->at[k]->target_stride;
    }
}

/* Whether the target, or an access that the next row of results shares, is strided along a row. */
static bool suits_bands(const mt_reduce_layout *layout, int64_t panel)
{
    const mt_walk_axis *inner = layout->kept.at[0], *outer = layout->kept.at[1];
    if (outer->length == 1)
        return false;
    for (int k = 0; k < layout->count && inner->length > panel; k++)
        if (outer->strides[k] == 0 && inner->strides[k] != 0 && layout->copied[k] == 0 &&
            layout->columns->strides[k] != mt_dtype_size(layout->dtypes[k]))
            return true;
    return mt_magnitude(outer->target_stride) < mt_magnitude(inner->target_stride);
}

static void adopt(mt_reduce_layout *layout, mt_reduce_walk *walk, const option *way)
{
    layout->columns = way->columns, layout->rows = way->rows;
    for (int k = 0; k < layout->count; k++)
        if (!is_copied(layout, way, k))
            layout->copied[k] = 0;
    layout->is_turned = way->is_turned;
    move_to_front(layout, way->rows);
    move_to_front(layout, way->columns);
    walk->form = way->form;
    walk->fold = way->fold;
    walk->joins_rows = !is_mixed(way);
    walk->panel = walk->length = 1;
    *(way->columns->is_reduced ? &walk->length : &walk->panel) *= way->width;
    *(way->rows->is_reduced ? &walk->length : &walk->panel) *= way->height;
    walk->is_banded = !walk->joins_rows && suits_bands(layout, walk->panel);
}

void mt_lay_out_reduction(mt_reduce_layout *layout, mt_reduce_walk *walk, const mt_pass *pass,
                          uint64_t accesses, int64_t capacity, const mt_view *target, mt_axes axes)
{
    for (layout->count = 0; accesses != 0; accesses &= accesses - 1) {
        layout->used[layout->count] = (uint8_t)mt_lowest_bit(accesses);
        layout->data[layout->count] = pass->accesses[mt_lowest_bit(accesses)].data;
        layout->dtypes[layout->count++] = pass->accesses[mt_lowest_bit(accesses)].dtype;
    }
    collect_axes(layout, pass, target, axes, walk->choice->needs_order);
    layout->results = size_of(&layout->kept);
    layout->size = layout->results * size_of(&layout->reduced);
    find_small_loads(layout, pass);
    capacity = mt_min(capacity, MT_REDUCE_BUFFER_BYTES / mt_dtype_size(walk->choice->reads));
    option way = best_option(layout, walk->choice, capacity);
    adopt(layout, walk, &way);
    start_iterator(&walk->kept, &layout->kept, target->data);
    start_iterator(&walk->reduced, &layout->reduced, target->data);
}
