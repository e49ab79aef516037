#include "ops/pass/accumulator.h"

#include "ops/pass/recipes.h"

#include <string.h>

/* By the ranks of the lane's size and the item's. */
static const uint8_t loads[4][4] = {
    {MT_STAGE_load},
    {MT_STAGE_widen_8_16, MT_STAGE_load},
    {MT_STAGE_widen_8_32, MT_STAGE_widen_16_32, MT_STAGE_load},
    {MT_STAGE_widen_8_64, MT_STAGE_widen_16_64, MT_STAGE_widen_32_64, MT_STAGE_load}};
static const uint8_t stores[4][4] = {
    {MT_STAGE_store},
    {MT_STAGE_narrow_8_16, MT_STAGE_store},
    {MT_STAGE_narrow_8_32, MT_STAGE_narrow_16_32, MT_STAGE_store},
    {MT_STAGE_narrow_8_64, MT_STAGE_narrow_16_64, MT_STAGE_narrow_32_64, MT_STAGE_store}};

void mt_accumulator_start(mt_accumulator *accumulator, mt_translation *translation,
                          const mt_agenda *agenda, int first)
{
    accumulator->translation = translation;
    accumulator->agenda = agenda;
    accumulator->nodes = agenda->pass->nodes;
    accumulator->width = agenda->actions[first].width;
    accumulator->now = first;
    accumulator->held = -1;
    accumulator->is_padded = false;
    accumulator->first_stage = translation->stage_count;
    for (int index = first; index < agenda->actions[first].step_end; index++) {
        const mt_action *action = &agenda->actions[index];
        accumulator->until[action->node] = accumulator->group[action->node] = -1;
        const int16_t *inputs;
        for (int k = mt_action_inputs(agenda, action, &inputs) - 1; k >= 0; k--) {
            accumulator->until[inputs[k]] = (int16_t)index;
            accumulator->group[inputs[k]] = -1;
        }
    }
}

static uint64_t repeat_item(const void *item, int size)
{
    uint64_t whole;
    uint32_t word;
    uint16_t half;
    switch (size) {
    case 8:
        memcpy(&whole, item, sizeof whole);
        return whole;
    case 4:
        memcpy(&word, item, sizeof word);
        return word * UINT64_C(0x0000000100000001);
    case 2:
        memcpy(&half, item, sizeof half);
        return half * UINT64_C(0x0001000100010001);
    default:
        return *(const uint8_t *)item * UINT64_C(0x0101010101010101);
    }
}

int mt_constant_port(mt_accumulator *accumulator, const void *item, int size)
{
    mt_translation *translation = accumulator->translation;
    uint64_t pattern = repeat_item(item, size);
    for (int k = 0; k < translation->constant_count; k++)
        if (translation->constants[k] == pattern)
            return MT_CONSTANT_PORT + k;
    translation->constants[translation->constant_count] = pattern;
    return MT_CONSTANT_PORT + translation->constant_count++;
}

void mt_add_stage(mt_accumulator *accumulator, int code, int b, int c)
{
    mt_translation *translation = accumulator->translation;
    mt_stage stage = {.code = (uint16_t)code, .ports = {(uint16_t)b, (uint16_t)c}};
    if (translation->stage_count == accumulator->first_stage ||
        !mt_merge_stages(&translation->stages[translation->stage_count - 1], &stage))
        translation->stages[translation->stage_count++] = stage;
}

static void put_aside(mt_accumulator *accumulator)
{
    mt_translation *translation = accumulator->translation;
    int port = translation->spare_count > 0 ? translation->spare[--translation->spare_count]
                                            : translation->port_count++;
    accumulator->group[accumulator->held] = (int16_t)port;
    mt_add_stage(accumulator, MT_STAGE_store, port, MT_NO_PORT);
}

static void keep_for(mt_accumulator *accumulator, int action)
{
    int held = accumulator->held;
    if (held >= 0 && accumulator->until[held] >= action && !mt_is_at_hand(accumulator, held))
        put_aside(accumulator);
}

void mt_accumulator_give_up(mt_accumulator *accumulator)
{
    keep_for(accumulator, accumulator->now + 1);
}

static int port_at_hand(mt_accumulator *accumulator, int node)
{
    const mt_value *value = &accumulator->agenda->values[node];
    if (!value->is_number)
        return accumulator->group[node] >= 0 ? accumulator->group[node] : value->home;
    const mt_element *number = &accumulator->agenda->numbers[node];
    mt_dtype dtype = accumulator->nodes[node].dtype;
    if (dtype == MT_BOOL)
        return mt_constant_port(accumulator, &(uint8_t){number->bytes[0] ? UINT8_MAX : 0}, 1);
    return mt_constant_port(accumulator, number, (int)mt_dtype_size(dtype));
}

void mt_accumulator_load(mt_accumulator *accumulator, int node)
{
    if (accumulator->held == node)
        return;
    keep_for(accumulator, accumulator->now);
    accumulator->held = node;
    accumulator->is_padded = !mt_is_at_hand(accumulator, node);
    if (!accumulator->is_padded) {
        mt_add_stage(accumulator, MT_STAGE_load, port_at_hand(accumulator, node), MT_NO_PORT);
        return;
    }
    mt_dtype dtype = accumulator->nodes[node].dtype;
    int rank = mt_size_rank(accumulator->width);
    mt_add_stage(accumulator, loads[rank][mt_size_rank((int)mt_dtype_size(dtype))],
                 accumulator->agenda->values[node].home, MT_NO_PORT);
    if (dtype == MT_BOOL)
        mt_add_stage(accumulator, MT_STAGE_unequal_8 + rank,
                     mt_constant_port(accumulator, &(uint8_t){0}, 1), MT_NO_PORT);
}

int mt_operand_port(mt_accumulator *accumulator, int node)
{
    if (!mt_is_at_hand(accumulator, node)) {
        mt_accumulator_load(accumulator, node);
        put_aside(accumulator);
    }
    return port_at_hand(accumulator, node);
}

static void leave_action(mt_accumulator *accumulator)
{
    mt_translation *translation = accumulator->translation;
    const mt_action *action = &accumulator->agenda->actions[accumulator->now];
    const int16_t *inputs;
    for (int k = mt_action_inputs(accumulator->agenda, action, &inputs) - 1; k >= 0; k--) {
        int16_t *group = &accumulator->group[inputs[k]];
        if (*group >= 0 && accumulator->until[inputs[k]] == accumulator->now) {
            translation->spare[translation->spare_count++] = *group;
            *group = -1;
        }
    }
    accumulator->now++;
}

void mt_accumulator_absorb_action(mt_accumulator *accumulator)
{
    keep_for(accumulator, accumulator->now + 2);
    leave_action(accumulator);
}

void mt_accumulator_finish_action(mt_accumulator *accumulator)
{
    const mt_action *action = &accumulator->agenda->actions[accumulator->now];
    accumulator->held = action->node;
    accumulator->is_padded = false;
    if (action->target >= 0) {
        mt_dtype dtype = accumulator->nodes[action->node].dtype;
        int rank = mt_size_rank(accumulator->width);
        int code = dtype == MT_BOOL ? MT_STAGE_store_bool_8 + rank
                                    : stores[rank][mt_size_rank((int)mt_dtype_size(dtype))];
        mt_add_stage(accumulator, code, action->target, MT_NO_PORT);
    }
    leave_action(accumulator);
}
