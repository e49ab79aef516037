#include "ops/fuse/program.h"

#include "base/checked.h"
#include "base/prefetch.h"
#include "kernel/cast.h"
#include "ops/walk/pack.h"

#include <string.h>

#define REGISTER_BYTES 16384

/* In bytes of the widest value. Longer blocks leave the tensors that a step does not read idle for
 * so long that the processor stops fetching them ahead, the more so the more there are. */
#define BLOCK_BYTES 2048

#define UNUSED (-1)

typedef struct compiler {
    mt_traced_program *program;
    const mt_graph *graph;
    int16_t last_use[MT_MAX_NODES]; /* the last node that reads each, or UNUSED */
    int16_t place[MT_MAX_NODES];
    bool is_vacant[MT_MAX_PLACES];
    int64_t widest;
} compiler;

static int operand_count(const mt_traced_program *program)
{
    return program->outputs + program->inputs;
}

static void find_last_uses(compiler *work, const int *results, int count)
{
    const mt_graph *graph = work->graph;
    memset(work->last_use, UNUSED, sizeof work->last_use);
    memset(work->place, UNUSED, sizeof work->place);
    for (int k = 0; k < count; k++)
        work->last_use[results[k]] = MT_MAX_NODES;
    for (int node = graph->node_count - 1; node >= 0; node--)
        for (int k = 0; work->last_use[node] != UNUSED && k < graph->nodes[node].source_count; k++)
            if (work->last_use[graph->nodes[node].sources[k]] == UNUSED)
                work->last_use[graph->nodes[node].sources[k]] = (int16_t)node;
}

static mt_status place_tensors(mt_context *context, compiler *work, unsigned tensors)
{
    mt_traced_program *program = work->program;
    const mt_graph *graph = work->graph;
    int places[MT_MAX_FUSED] = {0};
    for (int k = 0; k < graph->tensor_count; k++) {
        if (!(tensors >> k & 1))
            continue;
        if (operand_count(program) == MT_MAX_FUSED)
            return mt_fail(context, MT_INVALID,
                           "cannot read and write more than %d tensors; split the expression",
                           MT_MAX_FUSED);
        places[k] = operand_count(program);
        program->dtypes[places[k]] = graph->tensors[k].dtype;
        program->tensors[program->inputs++] = &graph->tensors[k];
    }
    for (int node = 0; node < graph->node_count; node++)
        if (graph->nodes[node].kind == MT_TRACED_TENSOR)
            work->place[node] = (int16_t)places[graph->nodes[node].tensor];
    program->place_count = operand_count(program);
    return MT_OK;
}

static bool can_hold(const compiler *work, int place, const mt_traced_node *node)
{
    const mt_traced_node *held = work->program->constants[place];
    if (node->kind != MT_TRACED_CONSTANT)
        return work->is_vacant[place];
    return held && held->dtype == node->dtype &&
           memcmp(&held->constant, &node->constant, (size_t)mt_dtype_size(node->dtype)) == 0;
}

/* Finds a vacant register for a step, or an equal constant for a constant, or else a new place. */
static mt_status find_place(mt_context *context, compiler *work, int index)
{
    mt_traced_program *program = work->program;
    const mt_traced_node *node = &work->graph->nodes[index];
    int place = operand_count(program);
    while (place < program->place_count && !can_hold(work, place, node))
        place++;
    if (place == MT_MAX_PLACES)
        return mt_fail(context, MT_INVALID,
                       "the expression holds more than %d values at once; split it", MT_MAX_PLACES);
    program->place_count = (int)mt_max(program->place_count, place + 1);
    program->constants[place] = node->kind == MT_TRACED_CONSTANT ? node : NULL;
    work->is_vacant[place] = false;
    work->place[index] = (int16_t)place;
    return MT_OK;
}

/* Sources give up their registers only now, so no step writes over a source of another size. */
static void add_step(compiler *work, int index)
{
    mt_traced_program *program = work->program;
    const mt_traced_node *node = &work->graph->nodes[index];
    mt_step *step = &program->steps[program->step_count++];
    *step = (mt_step){node,
                      node->dtype,
                      work->graph->nodes[node->sources[0]].dtype,
                      {(uint8_t)work->place[index]}};
    for (int k = 0; k < node->source_count; k++) {
        int source = node->sources[k], place = work->place[source];
        step->places[k + 1] = (uint8_t)place;
        if (work->last_use[source] == index && work->graph->nodes[source].source_count > 0)
            work->is_vacant[place] = true;
    }
    program->cost += node->cost;
}

/* Small inputs that are broadcast stay in the cache, and do not count. */
static int64_t longest_block(const mt_traced_program *program, int64_t size)
{
    int streams = program->outputs;
    for (int k = 0; k < program->inputs; k++)
        streams += mt_view_size(program->tensors[k]) == size;
    return streams <= 2 ? BLOCK_BYTES : streams <= 4 ? BLOCK_BYTES / 2 : BLOCK_BYTES / 4;
}

/* Shortens the block until the registers and the constants fit, then repeats each constant. */
static void lay_out(const compiler *work, int64_t size)
{
    mt_traced_program *program = work->program;
    int64_t places = program->place_count - operand_count(program), constants = 0;
    for (int place = operand_count(program); place < program->place_count; place++)
        constants += program->constants[place] != NULL;
    int64_t bytes = longest_block(program, size);
    while (bytes * constants > MT_CONSTANT_BYTES || bytes * (places - constants) > REGISTER_BYTES)
        bytes /= 2;
    program->block = bytes / work->widest;

    int32_t used[2] = {0, 0};
    for (int place = operand_count(program); place < program->place_count; place++) {
        const mt_traced_node *constant = program->constants[place];
        program->offsets[place] = used[constant != NULL];
        used[constant != NULL] += (int32_t)bytes;
        if (constant == NULL)
            continue;
        mt_tile repeated = {
            (char *)&constant->constant, constant->dtype, 1, mt_min(program->block, size), 0, 0};
        mt_pack(program->constant_memory + program->offsets[place], constant->dtype, &repeated);
    }
}

mt_status mt_traced_program_compile(mt_context *context, mt_traced_program *program, const mt_graph *graph,
                             const int *results, int count, int64_t size, bool outputs_last)
{
    static const mt_traced_node copying = {.kind = MT_TRACED_CAST, .source_count = 1};
    compiler work;
    work.program = program;
    work.graph = graph;
    work.widest = 1;
    program->outputs = count;
    program->prefetched = program->inputs = program->cost = program->step_count = 0;
    find_last_uses(&work, results, count);
    unsigned tensors = 0;
    for (int k = 0; k < count; k++) {
        tensors |= graph->nodes[results[k]].tensors;
        program->dtypes[k] = graph->nodes[results[k]].dtype;
        work.place[results[k]] = outputs_last ? UNUSED : (int16_t)k;
    }
    MT_TRY(place_tensors(context, &work, tensors));
    for (int node = 0; node < graph->node_count; node++) {
        if (work.last_use[node] == UNUSED)
            continue;
        work.widest = mt_max(work.widest, mt_dtype_size(graph->nodes[node].dtype));
        if (work.place[node] == UNUSED)
            MT_TRY(find_place(context, &work, node));
        if (graph->nodes[node].source_count > 0)
            add_step(&work, node);
    }
    for (int k = 0; outputs_last && k < count; k++)
        program->steps[program->step_count++] =
            (mt_step){&copying,
                      program->dtypes[k],
                      program->dtypes[k],
                      {(uint8_t)k, (uint8_t)work.place[results[k]]}};
    lay_out(&work, size);
    return MT_OK;
}

MT_INLINE void run_step(const mt_step *step, char *const *places, int64_t count)
{
    const mt_traced_node *node = step->node;
    const uint8_t *at = step->places;
    void *operands[1 + MT_MAX_INPUTS];
    operands[0] = places[at[0]], operands[1] = places[at[1]], operands[2] = places[at[2]];
    for (int k = 3; k <= node->source_count; k++)
        operands[k] = places[at[k]];
    if (node->kind == MT_TRACED_KERNEL)
        node->kernel(operands, count, node->parameters);
    else if (node->kind == MT_TRACED_CAST)
        mt_cast(operands[0], step->to, operands[1], step->from, count);
    else
        mt_cast_saturating(operands[0], step->to, operands[1], step->from, count);
}

/* An operand is otherwise touched only in a burst, by one step. */
MT_INLINE void fetch(const char *start, int64_t offset, int64_t bytes)
{
    for (int64_t at = 0; at < bytes; at += 2 * MT_ALIGNMENT)
        mt_prefetch_span(start, (uintptr_t)(offset + at), 2 * MT_ALIGNMENT);
}

void mt_traced_program_run_periodic(void *const *operands, int64_t count, const void *parameters,
                             unsigned stationary)
{
    const mt_traced_program *program = parameters;
    _Alignas(MT_ALIGNMENT) char registers[REGISTER_BYTES];
    char *places[MT_MAX_PLACES];
    for (int place = operand_count(program); place < program->place_count; place++)
        places[place] = (program->constants[place] ? (char *)program->constant_memory : registers) +
                        program->offsets[place];
    const int moving = operand_count(program);
    const mt_step *end = program->steps + program->step_count;
    int64_t strides[MT_MAX_FUSED];
    for (int k = 0; k < moving; k++) {
        places[k] = operands[k];
        strides[k] = stationary >> k & 1 ? 0 : program->block * mt_dtype_size(program->dtypes[k]);
    }
    /* Each step fetches a share of the next block, so that the waits overlap its arithmetic. */
    const int64_t ahead = program->block * mt_dtype_size(program->dtypes[program->prefetched]);
    const int64_t share = mt_divide_up(ahead, mt_max(program->step_count, 1));
    for (;;) {
        int64_t length = mt_min(program->block, count);
        const char *start = places[program->prefetched];
        int64_t next = ahead;
        for (const mt_step *step = program->steps; step < end; step++, next += share) {
            fetch(start, next, share);
            run_step(step, places, length);
        }
        if ((count -= length) == 0)
            return;
        for (int k = 0; k < moving; k++)
            places[k] += strides[k];
    }
}

void mt_traced_program_run(void *const *operands, int64_t count, const void *parameters)
{
    mt_traced_program_run_periodic(operands, count, parameters, 0);
}
