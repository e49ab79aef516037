/* Runs a trace that lua/moontensor/fuse/encode.lua has encoded. Every call plans its operations
 * afresh, through the code that plans them one by one, so the two cannot disagree on a dtype or an
 * error.
 *
 * internal.run_fused(code, values) reads `code` as a sequence of whole numbers:
 *
 *     arguments, outputs, values, mask, steps, results
 *     for each step:    operation, output, and five sources
 *     for each result:  source, reduction + 1 or 0, axis, dtype, correction, keepdims, base
 *
 * A source is 0 for none, the position of a value, or the number of values plus that of a step. The
 * values begin with the arguments and then the outputs. A cast is the operation CAST, and its
 * sources are the operand, the dtype and whether to saturate. Scripts can reach this function, so
 * it trusts nothing. */
#include "binding/call/builder.h"
#include "ops/fuse/fuse.h"
#include "binding/call/arguments.h"
#include "binding/call/literals.h"
#include "binding/call/operands.h"
#include "binding/call/results.h"

#define CAST 255
#define MAX_SOURCES 1024
#define UNREAD (-1)

typedef struct decoder {
    mtl_call *call;
    int code, position;
    int arguments, outputs, values;
    int known; /* how many sources exist so far */
    int16_t nodes[1 + MAX_SOURCES];
    mt_view outs[MT_MAX_FUSED_RESULTS];
    mt_fusion fusion;
    mt_overflow overflow;
    int steps;
    mt_guard *guards; /* on Lua's stack once a step needs one, with room for one in each */
} decoder;

static int next_word(decoder *reader, int lowest, int highest)
{
    lua_State *L = reader->call->L;
    lua_rawgeti(L, reader->code, ++reader->position);
    lua_Number word = lua_tonumber(L, -1);
    lua_pop(L, 1);
    if (!(word >= lowest && word <= highest))
        mtl_raise(reader->call, "entry %d of the trace is out of range", reader->position);
    return (int)word;
}

static int next_count(decoder *reader, int limit, const char *what)
{
    int count = next_word(reader, 0, INT32_MAX);
    if (count > limit)
        mtl_raise(reader->call, "the expression has too many %s (%d); split it", what, count);
    return count;
}

/* Moves the values to the bottom of the stack, where the arguments have their own numbers. */
static void unpack_values(decoder *reader)
{
    lua_State *L = reader->call->L;
    luaL_checkstack(L, reader->values + MTL_MAX_OPERANDS + LUA_MINSTACK, reader->call->name);
    lua_settop(L, reader->values + 2);
    lua_pushvalue(L, 1);
    lua_pushvalue(L, 2);
    reader->code = reader->values + 3;
    for (int k = 1; k <= reader->values; k++) {
        lua_rawgeti(L, reader->code + 1, k);
        lua_replace(L, k);
        reader->nodes[k] = UNREAD;
    }
    reader->known = reader->values;
    reader->call->count = reader->arguments + reader->outputs;
}

static int add_view(decoder *reader, const mt_view *view)
{
    int node = 0;
    MTL_RUN(reader->call, mt_graph_read(reader->call->context, &reader->fusion.graph, &node, view));
    return node;
}

/* The node of a step or a tensor; UNREAD for any other value, whose dtype depends on its use. */
static int node_of(decoder *reader, int source)
{
    if (source == 0)
        return UNREAD;
    if (reader->nodes[source] == UNREAD && mtl_is_tensor(reader->call, source)) {
        mt_view view;
        mtl_tensor(reader->call, source, &view);
        reader->nodes[source] = (int16_t)add_view(reader, &view);
    }
    return reader->nodes[source];
}

/* For a source that has nothing beside it. */
static int next_node(decoder *reader)
{
    int source = next_word(reader, 1, reader->known), node = node_of(reader, source);
    if (node != UNREAD)
        return node;
    mt_view view;
    mt_element element;
    mtl_value(reader->call, source, MT_NO_DTYPE, &view, &element);
    return add_view(reader, &view);
}

static mt_dtype dtype_of(const decoder *reader, int node)
{
    return node == UNREAD ? MT_NO_DTYPE : (mt_dtype)reader->fusion.graph.nodes[node].dtype;
}

static int read_cast(decoder *reader)
{
    int node = next_node(reader);
    mt_dtype dtype = mtl_dtype(reader->call, next_word(reader, 1, reader->values));
    bool saturate = next_word(reader, 0, 1);
    reader->position += MT_MAX_INPUTS - 3;
    mtl_check(reader->call,
              mt_graph_cast(reader->call->context, &reader->fusion.graph, &node, dtype, saturate));
    return node;
}

static int read_operation(decoder *reader, mt_op op, mt_dtype out)
{
    mtl_call *call = reader->call;
    mtl_inputs inputs;
    int sources[MT_MAX_INPUTS], node = 0;
    inputs.op = op;
    inputs.by_value = false;
    inputs.literal = -1;
    for (int k = 0; k < MT_MAX_INPUTS; k++) {
        inputs.indices[k] = next_word(reader, mt_op_can_omit(op, k) ? 0 : 1, reader->known);
        sources[k] = node_of(reader, inputs.indices[k]);
        inputs.dtypes[k] = dtype_of(reader, sources[k]);
    }
    mt_plan plan;
    mtl_read_literals(call, &inputs, out);
    mtl_check(call, mt_op_plan(call->context, &plan, op, inputs.dtypes, out, inputs.by_value));
    if (mtl_needs_guard(&inputs, &plan, out)) {
        if (!reader->fusion.overflow)
            reader->guards = lua_newuserdata(call->L, (size_t)reader->steps * sizeof(mt_guard));
        reader->fusion.overflow = &reader->overflow;
        mtl_guard_plan(call, &reader->guards[reader->known - reader->values], &plan, &inputs, out,
                       &reader->overflow);
    }
    for (int k = 0; k < plan.inputs; k++)
        if (sources[k] == UNREAD)
            sources[k] = add_view(reader, &inputs.views[k]);
    mtl_check(call, mt_graph_apply(call->context, &reader->fusion.graph, &node, &plan, sources));
    return node;
}

static void read_step(decoder *reader)
{
    int op = next_word(reader, 0, CAST), output = next_word(reader, 0, reader->outputs);
    if (op >= MT_OP_COUNT && op != CAST)
        mtl_raise(reader->call, "the trace has no operation %d", op);
    mt_dtype out = output ? reader->outs[output - 1].dtype : MT_NO_DTYPE;
    int node = op == CAST ? read_cast(reader) : read_operation(reader, (mt_op)op, out);
    reader->nodes[++reader->known] = (int16_t)node;
}

static void read_reduction(decoder *reader, mt_fused_result *result, mt_reduction reduction,
                           mt_dtype out)
{
    mtl_call *call = reader->call;
    result->axes = mtl_axes(call, next_word(reader, 0, reader->values), result->shape.count, NULL);
    int dtype = next_word(reader, 0, reader->values),
        correction = next_word(reader, 0, reader->values);
    mtl_check(call, mt_choose_reducer(call->context, &result->choice, reduction,
                                      dtype_of(reader, result->node),
                                      dtype ? mtl_dtype(call, dtype) : MT_NO_DTYPE, out));
    result->choice.ending.correction = correction ? mtl_number(call, correction) : 0;
    result->keepdims = next_word(reader, 0, 1);
    result->choice.ending.base = next_word(reader, 0, 1);
}

static void read_result(decoder *reader, mt_dtype out)
{
    enum {
        REDUCTION_WORDS = 5
    };
    mtl_call *call = reader->call;
    mt_fused_result result = {.node = next_node(reader)};
    mtl_check(call,
              mt_graph_shape(call->context, &reader->fusion.graph, result.node, &result.shape));
    int reduction = next_word(reader, 0, MT_REDUCTION_COUNT);
    result.is_reduced = reduction > 0;
    if (result.is_reduced)
        read_reduction(reader, &result, (mt_reduction)(reduction - 1), out);
    else
        reader->position += REDUCTION_WORDS;
    mtl_check(call, mt_fusion_add(call->context, &reader->fusion, &result));
}

static int push_results(mtl_call *call, const mt_fusion *fusion)
{
    mt_view made[MT_MAX_FUSED_RESULTS];
    int count = fusion->result_count;
    MTL_CREATE_MANY(call, made, count, mt_fusion_create(call->context, fusion, made));
    for (int k = 1; k <= count; k++)
        mtl_collapse(call, -k);
    return count;
}

static int write_results(decoder *reader, int mask_index)
{
    mtl_call *call = reader->call;
    mt_view mask;
    if (mask_index)
        mtl_mask(call, mask_index, &mask);
    MTL_RUN(call, mt_fusion_write(call->context, &reader->fusion, reader->outs,
                                  mask_index ? &mask : NULL));
    for (int k = 1; k <= reader->outputs; k++)
        lua_pushvalue(call->L, reader->arguments + k);
    return reader->outputs;
}

static int run_fused(mtl_call *call)
{
    decoder reader;
    call->name = "fuse";
    if (call->count != 2 || !lua_istable(call->L, 1) || !lua_istable(call->L, 2))
        mtl_raise(call, "needs a trace and its values");
    reader.call = call;
    reader.code = 1;
    reader.position = 0;
    reader.arguments = next_count(&reader, MAX_SOURCES / 4, "arguments");
    reader.outputs = next_count(&reader, MT_MAX_FUSED_RESULTS, "results");
    reader.values = next_count(&reader, MAX_SOURCES / 2, "operands");
    int mask = next_word(&reader, 0, reader.values);
    reader.steps = next_count(&reader, MAX_SOURCES / 2, "operations");
    int results = next_count(&reader, MT_MAX_FUSED_RESULTS, "results");
    if (results == 0 || reader.arguments + reader.outputs > reader.values ||
        (reader.outputs != 0 && reader.outputs != results))
        mtl_raise(call, "the counts of the trace disagree");

    unpack_values(&reader);
    reader.fusion.result_count = reader.fusion.graph.node_count = reader.fusion.graph.tensor_count =
        0;
    reader.fusion.overflow = NULL;
    atomic_init(&reader.overflow.is_found, false);
    for (int k = 0; k < reader.outputs; k++)
        mtl_writable_tensor(call, reader.arguments + 1 + k, &reader.outs[k]);
    for (int k = 0; k < reader.steps; k++)
        read_step(&reader);
    for (int k = 0; k < results; k++)
        read_result(&reader, reader.outputs ? reader.outs[k].dtype : MT_NO_DTYPE);
    return reader.outputs ? write_results(&reader, mask) : push_results(call, &reader.fusion);
}

MTL_TOPIC(fuse)
{
    static const mtl_function function = {"run_fused", MTL_OPAQUE, run_fused,
                                          .flags = MTL_INTERNAL | MTL_VARIADIC};
    mtl_register(builder, &function, 1);
}
