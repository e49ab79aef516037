/* Follows what the accumulator holds while a list of stages is written, and writes the stages that
 * move values in and out of it. A value is put aside only when it would otherwise be lost. */
#ifndef MT_OPS_PASS_ACCUMULATOR_H
#define MT_OPS_PASS_ACCUMULATOR_H

#include "ops/pass/translate.h"

MT_HIDE_BEGIN

typedef struct mt_accumulator {
    mt_translation *translation;
    const mt_agenda *agenda;
    const mt_node *nodes;
    int width;
    int now;                      /* the action */
    int held;                     /* a node, or -1 */
    bool is_padded;               /* it has only zeros above it in its lane */
    int16_t until[MT_PASS_NODES]; /* the last action of this step that reads each node */
    int16_t group[MT_PASS_NODES]; /* the port where each was put aside, or -1 */
    int first_stage;
} mt_accumulator;

void mt_accumulator_start(mt_accumulator *accumulator, mt_translation *translation,
                          const mt_agenda *agenda, int first);

/* `b` and `c` are ports, or MT_NO_PORT. It may merge with the stage before. */
void mt_add_stage(mt_accumulator *accumulator, int code, int b, int c);

/* Whether a node lies in memory just as it would in the accumulator. */
static inline bool mt_is_at_hand(const mt_accumulator *accumulator, int node)
{
    const mt_value *value = &accumulator->agenda->values[node];
    mt_dtype dtype = accumulator->nodes[node].dtype;
    return value->is_number || accumulator->group[node] >= 0 ||
           (value->home >= 0 && dtype != MT_BOOL && mt_dtype_size(dtype) == accumulator->width);
}

/* The port of a constant, in whose lanes this item repeats. */
int mt_constant_port(mt_accumulator *accumulator, const void *item, int size);

/* The port of a node. One that is not at hand passes through the accumulator. */
int mt_operand_port(mt_accumulator *accumulator, int node);

void mt_accumulator_load(mt_accumulator *accumulator, int node);

/* Comes before the stages of an action, which replace what is held. */
void mt_accumulator_give_up(mt_accumulator *accumulator);

/* In place of that, if one stage is to do this action and the next, which alone reads it. */
void mt_accumulator_absorb_action(mt_accumulator *accumulator);

/* Comes after them, stores the action's value if it has a target, and moves on to the next. */
void mt_accumulator_finish_action(mt_accumulator *accumulator);

MT_HIDE_END

#endif
