#include "ops/select/plan.h"

#include "base/checked.h"
#include "base/memory.h"
#include "core/broadcast.h"
#include "core/extent.h"
#include "core/iterator.h"
#include "core/rearrange.h"
#include "core/scalar.h"
#include "ops/select/mask.h"

#include <inttypes.h>
#include <string.h>

/* A pick as whole numbers, and the axes that they count along. */
typedef struct choice {
    mt_view index;
    mt_storage *owned; /* the positions that stand for a mask */
    const mt_pick *pick;
    mt_lookup lookup;
    bool is_even; /* one stride, the lookup's, steps through all of its axes */
} choice;

static void view_covered_axes(mt_view *result, const mt_view *view, const mt_pick *pick)
{
    mt_view_derive(result, view);
    for (int axis = pick->axis; axis < pick->axis + pick->span; axis++)
        mt_view_append_axis(result, view->shape[axis], view->strides[axis]);
}

mt_status mt_pick_check_mask(mt_context *context, const mt_view *view, const mt_pick *pick)
{
    mt_shape covered = {pick->span, view->shape + pick->axis};
    if (mt_shape_equal(covered, mt_shape_of(pick->index)))
        return MT_OK;
    return mt_fail(context, MT_INVALID, "a mask of shape %s does not match %s, from axis %d on",
                   MT_SHAPE_TEXT(pick->index), mt_shape_text(covered).text, pick->label + 1);
}

static mt_status list_mask(mt_context *context, choice *chosen, const mt_view *view)
{
    mt_bitset bits;
    MT_TRY(mt_pick_check_mask(context, view, chosen->pick));
    MT_TRY(mt_bitset_read(context, &bits, chosen->pick->index));
    mt_status status = mt_bitset_positions(context, &chosen->index, &bits, 0);
    mt_deallocate(context, bits.words);
    MT_TRY(status);
    chosen->owned = chosen->index.storage;
    chosen->lookup.base = 0;
    return MT_OK;
}

static mt_status open_choice(mt_context *context, choice *chosen, const mt_selection *selection,
                             const mt_pick *pick)
{
    mt_view covered, line;
    view_covered_axes(&covered, selection->view, pick);
    int64_t length = mt_view_size(&covered);
    chosen->pick = pick;
    chosen->owned = NULL;
    chosen->is_even = mt_view_reshape(&line, &covered, (mt_shape){1, &length});
    chosen->lookup = (mt_lookup){selection->base, length, chosen->is_even ? line.strides[0] : 0};
    if (pick->index->dtype == MT_BOOL)
        return list_mask(context, chosen, selection->view);
    if (!mt_dtype_is(pick->index->dtype, MT_KIND_INTEGER | MT_KIND_FLOAT))
        return mt_fail(context, MT_INVALID, "indices must be whole numbers, got a %s tensor",
                       mt_dtype_name(pick->index->dtype));
    mt_view_alias(&chosen->index, pick->index);
    return MT_OK;
}

static bool is_whole(double value)
{
    return value > -0x1p63 && value < 0x1p63 && (double)(int64_t)value == value;
}

void mt_load_indices(int64_t *block, const mt_tile *indices)
{
    int64_t count = indices->rows * indices->columns;
    bool is_float = mt_dtype_is(indices->dtype, MT_KIND_FLOAT);
    mt_pack(block, is_float ? MT_FLOAT64 : MT_INT64, indices);
    if (is_float)
        for (int64_t k = 0; k < count; k++) {
            double value;
            memcpy(&value, &block[k], sizeof value);
            block[k] = is_whole(value) ? (int64_t)value : INT64_MIN;
        }
    else if (indices->dtype == MT_UINT64)
        for (int64_t k = 0; k < count; k++)
            block[k] = block[k] < 0 ? INT64_MIN : block[k];
}

static MT_COLD mt_status refuse_index(mt_context *context, const choice *chosen,
                                      const mt_tile *indices, int64_t which)
{
    mt_tile one = mt_tile_part(indices, which / indices->columns, which % indices->columns, 1, 1);
    mt_scalar value = mt_scalar_load(one.dtype, one.data);
    int64_t length = chosen->lookup.length;
    if (value.kind == MT_KIND_FLOAT && !is_whole(value.re))
        return mt_fail(context, MT_INVALID, "indices must be whole numbers in range, got %s",
                       mt_scalar_text(value).text);
    if (mt_scalar_to_double(value) == 0 && chosen->lookup.base == 1)
        return mt_fail(
            context, MT_INVALID,
            "there is no index 0: counting starts at 1; functions such as take accept {base = 0}");
    if (chosen->pick->span != 1)
        return mt_fail(context, MT_INVALID, "index %s is out of range for %" PRId64 " elements",
                       mt_scalar_text(value).text, length);
    return mt_fail(context, MT_INVALID, "index %s is out of range for axis %d of length %" PRId64,
                   mt_scalar_text(value).text, chosen->pick->label + 1, length);
}

static int64_t uneven_offset(const mt_view *view, const mt_pick *pick, int64_t position)
{
    int64_t offset = 0;
    for (int axis = pick->axis + pick->span - 1; axis > pick->axis; axis--) {
        offset += position % view->shape[axis] * view->strides[axis];
        position /= view->shape[axis];
    }
    return offset + position * view->strides[pick->axis];
}

static mt_status add_block(mt_context *context, int64_t *offsets, const mt_tile *indices,
                           const choice *chosen, const mt_view *view, bool is_first)
{
    int64_t block[MT_INDEX_BLOCK], count = indices->rows * indices->columns;
    mt_lookup lookup = chosen->lookup;
    bool is_even = chosen->is_even;
    mt_load_indices(block, indices);
    for (int64_t k = 0, position; k < count; k++) {
        if (!mt_lookup_position(lookup, block[k], &position))
            return refuse_index(context, chosen, indices, k);
        offsets[k] =
            (is_first ? 0 : offsets[k]) +
            (is_even ? position * lookup.stride : uneven_offset(view, chosen->pick, position));
    }
    return mt_poll(context, count);
}

/* Adds to each of `offsets` the bytes that its index moves by. The first choice sets them. */
static mt_status add_offsets(mt_context *context, const mt_view *offsets, const choice *chosen,
                             const mt_view *view, bool is_first)
{
    const mt_view *index = &chosen->index;
    mt_iterator iterator;
    mt_cursor at;
    mt_iterator_init(&iterator, &index, 1, mt_shape_of(offsets), MT_ORDER_LOGICAL);
    for (int64_t first = 0; first < iterator.size; first += MT_INDEX_BLOCK) {
        mt_cursor_start(&at, &iterator, first, mt_min(iterator.size, first + MT_INDEX_BLOCK));
        while (mt_cursor_next(&at)) {
            mt_tile tile = {at.data[0], index->dtype,      at.rows,
                            at.columns, at.row_strides[0], at.column_strides[0]};
            MT_TRY(add_block(context, (int64_t *)offsets->data + at.position, &tile, chosen, view,
                             is_first));
        }
    }
    return MT_OK;
}

static mt_status include_shape(mt_context *context, mt_dims *common, mt_shape shape)
{
    mt_dims before = *common;
    if (mt_broadcast_include(context, common, shape) == MT_OK)
        return MT_OK;
    return mt_fail(context, MT_INVALID, "indices of shapes %s and %s do not broadcast together",
                   mt_shape_text(mt_shape_of_dims(&before)).text, mt_shape_text(shape).text);
}

static mt_status arrange_along(mt_context *context, mt_pick_plan *plan,
                               const mt_selection *selection)
{
    const mt_pick *pick = selection->picks;
    mt_view_alias(&plan->frame, selection->view);
    plan->frame.shape[pick->axis] = 1;
    plan->shape.count = 0;
    MT_TRY(mt_broadcast_include(context, &plan->shape, mt_shape_of(&plan->frame)));
    if (pick->index->ndim == plan->frame.ndim &&
        mt_broadcast_include(context, &plan->shape, mt_shape_of(pick->index)) == MT_OK)
        return MT_OK;
    return mt_fail(context, MT_INVALID,
                   "indices of shape %s must match the shape %s on every axis but %d",
                   MT_SHAPE_TEXT(pick->index), MT_SHAPE_TEXT(selection->view), pick->axis + 1);
}

/* Sets the frame and the shape, and gives the index the axes that it lacks. */
static mt_status arrange(mt_context *context, mt_pick_plan *plan, const mt_selection *selection)
{
    if (selection->along)
        return arrange_along(context, plan, selection);
    mt_view others;
    uint64_t covered = 0;
    for (const mt_pick *pick = selection->picks; pick < selection->picks + selection->count; pick++)
        covered |= (uint64_t)mt_all_axes(pick->span) << pick->axis;
    mt_view_drop_axes(&others, selection->view, (mt_axes)covered);
    int place = selection->place, picked = plan->index.ndim;
    MT_TRY(mt_check_axis_count(context, others.ndim + picked));
    mt_view_insert_axes(&plan->frame, &others, (mt_axes)((uint64_t)mt_all_axes(picked) << place));
    for (int axis = place; axis < others.ndim; axis++)
        mt_view_append_axis(&plan->index, 1, 0);
    plan->shape.count = 0;
    MT_TRY(mt_broadcast_include(context, &plan->shape, mt_shape_of(&plan->frame)));
    return mt_broadcast_include(context, &plan->shape, mt_shape_of(&plan->index));
}

/* The index becomes one of bytes, counted from the lowest that the view addresses. */
static mt_status own_offsets(mt_context *context, mt_pick_plan *plan, const mt_selection *selection,
                             const choice *choices)
{
    mt_dims common = {0};
    for (int k = 0; k < selection->count; k++)
        MT_TRY(include_shape(context, &common, mt_shape_of(&choices[k].index)));
    MT_TRY(mt_view_create(context, &plan->index, MT_INT64, mt_shape_of_dims(&common)));
    plan->owned = plan->index.storage;
    for (int k = 0; k < selection->count; k++)
        MT_TRY(add_offsets(context, &plan->index, &choices[k], selection->view, k == 0));
    MT_TRY(arrange(context, plan, selection));
    int64_t low = 0;
    for (int k = 0; k < selection->count; k++) {
        mt_view covered;
        view_covered_axes(&covered, selection->view, choices[k].pick);
        low += mt_view_size(selection->view) > 0 ? mt_view_extent(&covered).low : 0;
    }
    plan->frame.data += low;
    plan->lookup = (mt_lookup){low, INT64_MAX, 1};
    return MT_OK;
}

static mt_status combine(mt_context *context, mt_pick_plan *plan, const mt_selection *selection,
                         choice *choices, bool checked)
{
    /* With no element to move, nothing would read borrowed indices, and so check them. */
    bool may_borrow = !checked && mt_view_size(selection->view) > 0;
    if (selection->count > 1 || !choices->is_even || !(may_borrow || choices->owned))
        return own_offsets(context, plan, selection, choices);
    mt_view_alias(&plan->index, &choices->index);
    plan->lookup = choices->lookup;
    plan->owned = choices->owned;
    choices->owned = NULL;
    return arrange(context, plan, selection);
}

mt_status mt_pick_plan_open(mt_context *context, mt_pick_plan *plan, const mt_selection *selection,
                            bool checked)
{
    choice choices[MT_MAX_AXES];
    int opened = 0;
    int64_t bytes;
    mt_status status;
    plan->owned = NULL;
    do
        status = open_choice(context, &choices[opened], selection, &selection->picks[opened]);
    while (++opened < selection->count && status == MT_OK);
    if (status == MT_OK)
        status = combine(context, plan, selection, choices, checked);
    if (status == MT_OK)
        status = mt_shape_bytes(context, mt_shape_of_dims(&plan->shape), MT_BOOL, &bytes);
    while (opened > 0)
        mt_storage_release(context, choices[--opened].owned);
    if (status != MT_OK)
        mt_pick_plan_close(context, plan);
    return status;
}
