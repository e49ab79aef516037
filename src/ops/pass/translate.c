/* Each action takes one of its inputs in the accumulator, the one already there if it can, and the
 * others from memory. */
#include "ops/pass/translate.h"

#include "base/checked.h"
#include "kernel/cast.h"
#include "ops/pass/accumulator.h"
#include "ops/pass/recipes.h"

#include <math.h>
#include <string.h>

/* An action may put aside what is held, fetch three inputs in three stages each, compute in four,
 * store, and end its list. */
#define MOST_STAGES_EACH 16
#define MOST_LINKS_EACH 4

/* From this many elements it pays to look for a quicker way to divide bytes. */
#define MANY_BYTES (1 << 14)

static int size_of(mt_dtype dtype)
{
    return (int)mt_dtype_size(dtype);
}

static bool is_real(mt_dtype dtype)
{
    return dtype == MT_FLOAT32 || dtype == MT_FLOAT64;
}

/* NaN unless the node is a float that is the same everywhere. */
static double number_of(const mt_agenda *agenda, int node)
{
    mt_dtype dtype = agenda->pass->nodes[node].dtype;
    if (!agenda->values[node].is_number || !is_real(dtype))
        return NAN;
    float narrow;
    double wide;
    memcpy(&narrow, &agenda->numbers[node], sizeof narrow);
    if (dtype == MT_FLOAT32)
        return narrow;
    memcpy(&wide, &agenda->numbers[node], sizeof wide);
    return wide;
}

/* A node's operation, or a simpler one that gives the same. */
static mt_op op_of(const mt_agenda *agenda, const mt_node *node)
{
    bool is_square = node->op == MT_OP_pow
                         ? number_of(agenda, node->inputs[1]) == 2
                         : node->op == MT_OP_multiply && node->inputs[0] == node->inputs[1] &&
                               is_real(node->dtype);
    return is_square ? MT_OP_square : node->op;
}

static bool fits_int32(mt_dtype dtype)
{
    return dtype == MT_INT32 || size_of(dtype) < 4;
}

/* Between floats and integers the way leads through int32, whose bounds only float64 holds. */
static bool can_cast(mt_dtype from, mt_dtype to)
{
    if (!mt_has_stages(from) || !mt_has_stages(to) || from == to)
        return false;
    if (from == MT_BOOL || to == MT_BOOL || is_real(from) == is_real(to))
        return true;
    return is_real(to) ? fits_int32(from) : fits_int32(to) && size_of(to) < size_of(from);
}

static bool can_apply(const mt_agenda *agenda, const mt_node *node, mt_dtype input)
{
    if (node->parameters)
        return false;
    if (node->op == MT_OP_where)
        return mt_has_stages(node->dtype);
    mt_op op = node->op == MT_OP_clip ? MT_OP_maximum : op_of(agenda, node);
    return mt_recipe_for(op, input).forward != MT_STAGE_end;
}

int mt_least_width(const mt_agenda *agenda, const mt_action *action)
{
    const mt_node *nodes = agenda->pass->nodes, *node = &nodes[action->node];
    if (mt_stages()->run == NULL)
        return 0;
    if (action->is_copy) {
        /* A copy leaves the bytes of a foreign bool as they are. */
        bool is_foreign = node->dtype == MT_BOOL && node->kind == MT_NODE_LOAD;
        return is_foreign || size_of(node->dtype) > 8 ? 0 : size_of(node->dtype);
    }
    mt_dtype input = nodes[node->inputs[0]].dtype;
    bool can =
        node->kind == MT_NODE_CAST ? can_cast(input, node->dtype) : can_apply(agenda, node, input);
    return can ? (int)mt_max(size_of(input), size_of(node->dtype)) : 0;
}

mt_translation_bounds mt_translation_bounds_of(const mt_agenda *agenda)
{
    /* An action makes up at most two constants, and zero may serve any. */
    int actions = agenda->action_count, constants = agenda->number_count + 1;
    for (int k = 0; k < actions; k++) {
        const mt_node *node = &agenda->pass->nodes[agenda->actions[k].node];
        if (node->kind == MT_NODE_CAST ||
            (node->kind == MT_NODE_APPLY &&
             (node->op == MT_OP_divide || node->op == MT_OP_reciprocal)))
            constants += 2;
    }
    return (mt_translation_bounds){MOST_STAGES_EACH * actions, MOST_LINKS_EACH * actions, constants,
                                   agenda->most_alive};
}

static int number_port(mt_accumulator *accumulator, mt_dtype dtype, double number)
{
    mt_element item;
    mt_cast(&item, dtype, &number, MT_FLOAT64, 1);
    return mt_constant_port(accumulator, &item, size_of(dtype));
}

static int zero_port(mt_accumulator *accumulator)
{
    return mt_constant_port(accumulator, &(uint8_t){0}, 1);
}

/* Makes `node` the value that the next stage changes. */
static void take(mt_accumulator *accumulator, int node)
{
    mt_accumulator_load(accumulator, node);
    mt_accumulator_give_up(accumulator);
}

/* After a comparison of narrow values only the low bits of a lane are right. */
static void spread_bool(mt_accumulator *accumulator, mt_dtype compared)
{
    if (compared != MT_BOOL && size_of(compared) < accumulator->width)
        mt_add_stage(accumulator, MT_STAGE_spread_8 + mt_size_rank(accumulator->width), MT_NO_PORT,
                     MT_NO_PORT);
}

/* With x as the low bits and s as their sign, (x ^ s) - s has that sign above them too. */
static void extend(mt_accumulator *accumulator, mt_dtype from, int size)
{
    if (size_of(from) >= size)
        return;
    uint64_t sign = UINT64_C(1) << (8 * size_of(from) - 1), low_bits = 2 * sign - 1;
    mt_dtype lane = size == 8 ? MT_UINT64 : size == 4 ? MT_UINT32 : MT_UINT16;
    if (!accumulator->is_padded)
        mt_add_stage(accumulator, MT_STAGE_and, number_port(accumulator, lane, (double)low_bits),
                     MT_NO_PORT);
    if (mt_dtype_is(from, MT_KIND_SIGNED)) {
        int port = number_port(accumulator, lane, (double)sign);
        mt_add_stage(accumulator, MT_STAGE_xor, port, MT_NO_PORT);
        mt_add_stage(accumulator, MT_STAGE_subtract_8 + mt_size_rank(size), port, MT_NO_PORT);
    }
}

static void translate_cast(mt_accumulator *accumulator, const mt_node *node)
{
    mt_dtype from = accumulator->nodes[node->inputs[0]].dtype, to = node->dtype;
    take(accumulator, node->inputs[0]);
    if (from == MT_BOOL) {
        mt_add_stage(accumulator, MT_STAGE_and, number_port(accumulator, to, 1), MT_NO_PORT);
    } else if (to == MT_BOOL) {
        mt_add_stage(accumulator, mt_recipe_for(MT_OP_not_equal, from).forward,
                     zero_port(accumulator), MT_NO_PORT);
        spread_bool(accumulator, from);
    } else if (is_real(from) && is_real(to)) {
        mt_add_stage(accumulator, to == MT_FLOAT64 ? MT_STAGE_to_float64 : MT_STAGE_to_float32,
                     MT_NO_PORT, MT_NO_PORT);
    } else if (is_real(from)) {
        int low = number_port(accumulator, from, (double)mt_dtype_lowest(to));
        int high = number_port(accumulator, from, (double)mt_dtype_highest(to));
        mt_add_stage(accumulator, MT_STAGE_to_int32_f32 + (from == MT_FLOAT64), low, high);
    } else if (is_real(to)) {
        extend(accumulator, from, 4);
        mt_add_stage(accumulator, MT_STAGE_from_int32_f32 + (to == MT_FLOAT64), MT_NO_PORT,
                     MT_NO_PORT);
    } else {
        extend(accumulator, from, size_of(to));
    }
}

static void translate_where(mt_accumulator *accumulator, const mt_node *node)
{
    static const uint8_t codes[] = {MT_STAGE_choose, MT_STAGE_keep_if, MT_STAGE_replace_if};
    const int16_t *inputs = node->inputs;
    int taken = 0;
    if (mt_is_at_hand(accumulator, inputs[0]))
        taken = inputs[1] == accumulator->held ? 1 : inputs[2] == accumulator->held ? 2 : 0;
    int b = mt_operand_port(accumulator, inputs[taken == 0 ? 1 : 0]);
    int c = mt_operand_port(accumulator, inputs[taken == 2 ? 1 : 2]);
    take(accumulator, inputs[taken]);
    mt_add_stage(accumulator, codes[taken], b, c);
}

/* A bound that is neither NaN nor zero needs no care over which of two equals or NaNs wins. */
static bool is_plain_bound(const mt_accumulator *accumulator, int node)
{
    return fabs(number_of(accumulator->agenda, node)) > 0;
}

static int bounding_stage(const mt_accumulator *accumulator, mt_op op, int bound, int careful)
{
    if (!is_plain_bound(accumulator, bound))
        return careful;
    return (op == MT_OP_minimum ? MT_STAGE_at_most_f32 : MT_STAGE_at_least_f32) +
           (accumulator->nodes[bound].dtype == MT_FLOAT64);
}

static void translate_clip(mt_accumulator *accumulator, const mt_node *node)
{
    int ports[2];
    for (int k = 0; k < 2; k++)
        ports[k] = mt_operand_port(accumulator, node->inputs[1 + k]);
    take(accumulator, node->inputs[0]);
    if (is_plain_bound(accumulator, node->inputs[1]) &&
        is_plain_bound(accumulator, node->inputs[2])) {
        mt_add_stage(accumulator, MT_STAGE_clamp_f32 + (node->dtype == MT_FLOAT64), ports[0],
                     ports[1]);
        return;
    }
    for (int k = 0; k < 2; k++) {
        mt_op op = k == 0 ? MT_OP_maximum : MT_OP_minimum;
        int careful = mt_recipe_for(op, node->dtype).forward;
        mt_add_stage(accumulator, bounding_stage(accumulator, op, node->inputs[1 + k], careful),
                     ports[k], MT_NO_PORT);
    }
}

/* Whether multiplying any byte by the sum of `high` and `low` is the same as dividing it. */
static bool divides_bytes(float divisor, float high, float low)
{
    for (int byte = 0; byte <= UINT8_MAX; byte++)
        if (fmaf((float)byte, high, (float)byte * low) != (float)byte / divisor)
            return false;
    return true;
}

/* Dividing takes several times as long as multiplying. A power of two has an exact reciprocal. For
 * others a reciprocal in two parts may do, and a byte has few enough values to try them all. */
static bool spare_division(mt_accumulator *accumulator, const mt_node *node)
{
    const mt_node *nodes = accumulator->nodes, *dividend = &nodes[node->inputs[0]];
    double divisor = number_of(accumulator->agenda, node->inputs[1]);
    int exponent;
    if (!(divisor > 0x1p-64 && divisor < 0x1p64))
        return false;
    if (frexp(divisor, &exponent) == 0.5) {
        take(accumulator, node->inputs[0]);
        mt_add_stage(accumulator, mt_recipe_for(MT_OP_multiply, node->dtype).forward,
                     number_port(accumulator, node->dtype, 1 / divisor), MT_NO_PORT);
        return true;
    }
    float high = (float)(1 / divisor), low = (float)(1 / divisor - high);
    if (node->dtype != MT_FLOAT32 || dividend->kind != MT_NODE_CAST ||
        nodes[dividend->inputs[0]].dtype != MT_UINT8 || accumulator->agenda->size < MANY_BYTES ||
        !mt_stages()->has_fma || !divides_bytes((float)divisor, high, low))
        return false;
    take(accumulator, node->inputs[0]);
    int high_port = number_port(accumulator, MT_FLOAT32, high);
    mt_add_stage(accumulator, MT_STAGE_times_pair, high_port,
                 number_port(accumulator, MT_FLOAT32, low));
    return true;
}

/* The stage by which the next action would take in the product of this one, or MT_STAGE_end. */
static int absorbing_stage(const mt_accumulator *accumulator)
{
    const mt_action *action = &accumulator->agenda->actions[accumulator->now], *next = action + 1;
    if (action->target >= 0 || accumulator->until[action->node] != accumulator->now + 1)
        return MT_STAGE_end;
    const mt_node *user = &accumulator->nodes[next->node];
    if (next->is_copy || user->kind != MT_NODE_APPLY || user->inputs[0] != accumulator->held)
        return MT_STAGE_end;
    return user->op == MT_OP_add        ? MT_STAGE_add_product_f32
           : user->op == MT_OP_subtract ? MT_STAGE_subtract_product_f32
                                        : MT_STAGE_end;
}

/* Adds a product to what is held, or subtracts it, so that what is held need not be put aside. */
static bool absorb_product(mt_accumulator *accumulator, const mt_node *node, mt_op op)
{
    if ((op != MT_OP_multiply && op != MT_OP_square) || !is_real(node->dtype))
        return false;
    int code = absorbing_stage(accumulator);
    int left = node->inputs[0], right = node->inputs[op != MT_OP_square];
    if (code == MT_STAGE_end || !mt_is_at_hand(accumulator, left) ||
        !mt_is_at_hand(accumulator, right))
        return false;
    int b = mt_operand_port(accumulator, left), c = mt_operand_port(accumulator, right);
    if (code == MT_STAGE_add_product_f32 && b == c) {
        code = MT_STAGE_add_square_f32;
        c = MT_NO_PORT;
    }
    mt_accumulator_absorb_action(accumulator);
    mt_add_stage(accumulator, code + (node->dtype == MT_FLOAT64), b, c);
    return true;
}

static void follow_recipe(mt_accumulator *accumulator, const mt_node *node, mt_op op)
{
    int left = node->inputs[0], right = node->inputs[1] < 0 ? left : node->inputs[1];
    mt_dtype dtype = accumulator->nodes[left].dtype;
    mt_recipe recipe = mt_recipe_for(op, dtype);
    int code = recipe.forward, port = MT_NO_PORT, second_port = MT_NO_PORT;
    if (recipe.operand == MT_OPERAND_INPUT) {
        bool is_reversed = right == accumulator->held ? mt_is_at_hand(accumulator, left)
                                                      : !mt_is_at_hand(accumulator, right);
        if (is_reversed) {
            code = recipe.reverse;
            right = left;
            left = node->inputs[node->inputs[1] >= 0];
        }
        if (op == MT_OP_minimum || op == MT_OP_maximum)
            code = bounding_stage(accumulator, op, right, code);
        else if ((op == MT_OP_add || op == MT_OP_multiply) &&
                 !isnan(number_of(accumulator->agenda, right)))
            code = recipe.forward; /* only two NaNs would show the order */
        port = mt_operand_port(accumulator, right);
    } else if (recipe.operand == MT_OPERAND_OTHERS) {
        port = mt_operand_port(accumulator, right);
        second_port = mt_operand_port(accumulator, node->inputs[2]);
    } else if (recipe.operand != MT_OPERAND_NONE) {
        port = recipe.operand == MT_OPERAND_ONE ? number_port(accumulator, dtype, 1)
                                                : zero_port(accumulator);
    }
    take(accumulator, left);
    mt_add_stage(accumulator, code, port, second_port);
    if (recipe.inverts)
        mt_add_stage(accumulator, MT_STAGE_invert, MT_NO_PORT, MT_NO_PORT);
    if (node->dtype == MT_BOOL)
        spread_bool(accumulator, dtype);
}

static void translate_operation(mt_accumulator *accumulator, const mt_node *node)
{
    mt_op op = op_of(accumulator->agenda, node);
    if (op == MT_OP_where)
        translate_where(accumulator, node);
    else if (op == MT_OP_clip)
        translate_clip(accumulator, node);
    else if (!(op == MT_OP_divide ? spare_division(accumulator, node)
                                  : absorb_product(accumulator, node, op)))
        follow_recipe(accumulator, node, op);
}

/* Links the operands that are places, and marks those that are constants. */
static void finish_list(mt_stage_list *list, mt_translation *translation, int place_count)
{
    mt_stage *last = &translation->stages[translation->stage_count - 1];
    if (last > list->stages && last[-1].code == MT_STAGE_store)
        last[-1].code = MT_STAGE_store_and_end;
    mt_stage_link *links = translation->links + translation->link_count;
    int count = 0;
    for (mt_stage *stage = list->stages; stage <= last; stage++) {
        int code = stage->code * MT_VARIANTS;
        for (int k = 0; k < 2; k++) {
            int port = stage->ports[k];
            if (port < place_count)
                links[count++] =
                    (mt_stage_link){(uint16_t)(stage - list->stages), (uint16_t)k, (uint16_t)port};
            else if (port != MT_NO_PORT && port & MT_CONSTANT_PORT)
                code |= 1 << k;
        }
        stage->code = (uint16_t)code;
    }
    list->links = links;
    list->link_count = count;
    translation->link_count += count;
}

mt_stage_list mt_translate(mt_translation *translation, const mt_agenda *agenda, int first)
{
    mt_accumulator accumulator;
    mt_accumulator_start(&accumulator, translation, agenda, first);
    mt_stage_list list = {.stages = translation->stages + translation->stage_count,
                          .width = accumulator.width};
    while (accumulator.now < agenda->actions[first].step_end) {
        const mt_action *action = &agenda->actions[accumulator.now];
        const mt_node *node = &accumulator.nodes[action->node];
        if (action->is_copy)
            mt_accumulator_load(&accumulator, action->node);
        else if (node->kind == MT_NODE_CAST)
            translate_cast(&accumulator, node);
        else
            translate_operation(&accumulator, node);
        mt_accumulator_finish_action(&accumulator);
    }
    mt_add_stage(&accumulator, MT_STAGE_end, MT_NO_PORT, MT_NO_PORT);
    finish_list(&list, translation, agenda->place_count);
    return list;
}
