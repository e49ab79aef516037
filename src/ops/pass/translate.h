/* Turns the steps of an agenda into lists of stages.
 *
 * The first ports are the agenda's places. After them come groups, each as large as the
 * accumulator, for values that have to leave the registers. Each constant has a group too. */
#ifndef MT_OPS_PASS_TRANSLATE_H
#define MT_OPS_PASS_TRANSLATE_H

#include "kernel/stages.h"
#include "ops/pass/agenda.h"

MT_HIDE_BEGIN

#define MT_NO_PORT UINT16_MAX
#define MT_CONSTANT_PORT 0x8000 /* plus the number of the constant */

/* The narrowest lanes in which stages can do an action, or 0 if none can. */
int mt_least_width(const mt_agenda *agenda, const mt_action *action);

/* The arrays are filled as steps are translated. */
typedef struct mt_translation {
    mt_stage *stages;
    mt_stage_link *links;
    uint64_t *constants; /* what repeats through each */
    int stage_count, link_count, constant_count, port_count;
    int spare_count;
    int16_t spare[MT_PASS_NODES]; /* groups that hold nothing */
} mt_translation;

/* The most that the arrays need, and the most groups. */
typedef struct mt_translation_bounds {
    int stages, links, constants, groups;
} mt_translation_bounds;

mt_translation_bounds mt_translation_bounds_of(const mt_agenda *agenda);

/* For the step that starts with action `first`. */
mt_stage_list mt_translate(mt_translation *translation, const mt_agenda *agenda, int first);

MT_HIDE_END

#endif
