#include "ops/pass/reduce_axes.h"

#include "base/bits.h"
#include "base/checked.h"

static int64_t spread_of(const mt_pass_axes *all, const mt_walk_axis *axis)
{
    int64_t total = 0;
    for (int k = 0; k < all->count; k++)
        total += mt_min(mt_magnitude(axis->strides[k]), INT64_MAX / MT_PASS_ACCESSES);
    return total;
}

/* Puts `axis` outside those of the group, or with `sorts` just outside those that are denser. */
static void insert_axis(const mt_pass_axes *all, mt_axis_group *group, mt_walk_axis *axis,
                        bool sorts)
{
    int at = group->count++;
    for (; sorts && at > 0 && spread_of(all, group->at[at - 1]) > spread_of(all, axis); at--)
        group->at[at] = group->at[at - 1];
    group->at[at] = axis;
}

static bool continues(const mt_pass_axes *all, const mt_walk_axis *inner, const mt_walk_axis *outer)
{
    for (int k = 0; k < all->count; k++)
        if (outer->strides[k] != inner->strides[k] * inner->length)
            return false;
    return outer->target_stride == inner->target_stride * inner->length;
}

static void merge_axes(const mt_pass_axes *all, mt_axis_group *group)
{
    int count = 0;
    group->size = 1;
    for (int k = 0; k < group->count; k++) {
        group->size *= group->at[k]->length;
        if (count > 0 && continues(all, group->at[count - 1], group->at[k]))
            group->at[count - 1]->length *= group->at[k]->length;
        else
            group->at[count++] = group->at[k];
    }
    group->count = count;
}

/* Fills the group up with axes of length 1, from the two at `spare`. */
static void pad_axes(const mt_pass_axes *all, mt_axis_group *group, mt_walk_axis *spare)
{
    for (; group->count < 2; spare++) {
        spare->length = 1;
        spare->target_stride = 0;
        spare->is_reduced = group == &all->reduced;
        for (int k = 0; k < all->count; k++)
            spare->strides[k] = 0;
        group->at[group->count++] = spare;
    }
}

static void collect_axes(mt_pass_axes *all, const mt_pass *pass, const mt_view *target,
                         mt_axes axes, bool needs_order)
{
    all->kept.count = all->reduced.count = 0;
    for (int at = pass->ndim - 1, in_target = target->ndim; at >= 0; at--) {
        mt_walk_axis *axis = &all->axes[at];
        axis->length = pass->shape[at];
        axis->is_reduced = mt_axes_has(axes, at);
        axis->target_stride = axis->is_reduced ? 0 : target->strides[--in_target];
        for (int k = 0; k < all->count; k++)
            axis->strides[k] = pass->accesses[all->used[k]].strides[at];
        if (axis->length > 1)
            insert_axis(all, axis->is_reduced ? &all->reduced : &all->kept, axis,
                        !(axis->is_reduced && needs_order));
    }
    merge_axes(all, &all->kept);
    merge_axes(all, &all->reduced);
    pad_axes(all, &all->kept, &all->axes[MT_PASS_AXES]);
    pad_axes(all, &all->reduced, &all->axes[MT_PASS_AXES + 2]);
}

static void add_access(mt_pass_axes *all, const mt_pass *pass, int number)
{
    const mt_access *access = &pass->accesses[number];
    int k = all->count++;
    all->used[k] = (uint8_t)number;
    all->dtypes[k] = access->dtype;
    all->data[k] = access->data;
    all->distinct[k] = 1;
    for (int axis = 0; axis < pass->ndim; axis++)
        all->distinct[k] *= access->strides[axis] != 0 ? pass->shape[axis] : 1;
}

void mt_pass_axes_init(mt_pass_axes *all, const mt_pass *pass, uint64_t accesses,
                       const mt_view *target, mt_axes axes, bool needs_order)
{
    for (all->count = 0; accesses != 0; accesses &= accesses - 1)
        add_access(all, pass, mt_lowest_bit(accesses));
    collect_axes(all, pass, target, axes, needs_order);
    all->size = all->kept.size * all->reduced.size;
}

void mt_pass_axes_promote(mt_pass_axes *all, const mt_walk_axis *axis)
{
    mt_axis_group *group = axis->is_reduced ? &all->reduced : &all->kept;
    for (int k = group->count - 1; k > 0; k--) {
        if (group->at[k] == axis) {
            mt_walk_axis *moved = group->at[k];
            group->at[k] = group->at[k - 1];
            group->at[k - 1] = moved;
        }
    }
}
