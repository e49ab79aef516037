#include "ops/fuse/parts.h"

#include "base/memory.h"

#include <string.h>

#define MOST_BOXES 32

typedef struct part_list {
    int count, saved_count;
    mt_box boxes[MOST_BOXES];
    mt_saved_pass *saved[MOST_BOXES];
} part_list;

static void cut_box(mt_box *box, mt_box *rest, mt_cut cut)
{
    *rest = *box;
    box->shape[cut.axis] = cut.position;
    rest->start[cut.axis] += cut.position;
    rest->shape[cut.axis] -= cut.position;
}

/* It goes on past a box that needs copies, so that all the boxes share them. */
static mt_status build_parts(mt_graph *graph, mt_group *group, mt_step *step, part_list *parts,
                             mt_attempt *attempt)
{
    bool needs_copies = false;
    for (int k = 0; k < parts->count;) {
        *attempt = mt_group_add(group, step, &parts->boxes[k]);
        needs_copies = needs_copies || attempt->need == MT_NEEDS_COPIES;
        mt_status status = MT_OK;
        if (attempt->need == MT_NEEDS_NOTHING && !needs_copies) {
            status = mt_group_save(graph, group, &parts->saved[k]);
            parts->saved_count += status == MT_OK;
        }
        mt_group_drop(group);
        MT_TRY(status);
        if (attempt->need == MT_NEEDS_CUT && parts->count < MOST_BOXES)
            cut_box(&parts->boxes[k], &parts->boxes[parts->count++], attempt->cut);
        else if (attempt->need == MT_NEEDS_NOTHING || attempt->need == MT_NEEDS_COPIES)
            k++;
        else
            return MT_OK;
    }
    attempt->need = needs_copies ? MT_NEEDS_COPIES : MT_NEEDS_NOTHING;
    return MT_OK;
}

static mt_status run_parts(mt_graph *graph, mt_group *group, mt_step *step, const part_list *parts)
{
    mt_status status = MT_OK;
    for (int k = 0; k < parts->count && status == MT_OK; k++)
        status = mt_group_run_saved(graph, group, parts->saved[k]);
    group->run++;
    mt_group_drop(group);
    if (status == MT_OK)
        mt_step_retire(graph, step);
    return mt_unrepeatable(status);
}

mt_status mt_store_in_parts(mt_graph *graph, mt_group *group, mt_step *step, mt_attempt *attempt)
{
    part_list parts;
    parts.count = 1;
    parts.saved_count = 0;
    memset(parts.boxes[0].start, 0, sizeof parts.boxes[0].start);
    memcpy(parts.boxes[0].shape, step->out.region.shape, sizeof parts.boxes[0].shape);
    MT_TRY(mt_group_run(graph, group, NULL));
    mt_status status = build_parts(graph, group, step, &parts, attempt);
    if (status == MT_OK && attempt->need == MT_NEEDS_NOTHING)
        status = run_parts(graph, group, step, &parts);
    for (int k = 0; k < parts.saved_count; k++)
        mt_deallocate(graph->context, parts.saved[k]);
    return status;
}
