/* Each node runs over a whole block, in a buffer that is reused once nothing needs its values. */
#include "ops/pass/program.h"

#include "base/bits.h"
#include "base/memory.h"
#include "kernel/cast.h"

#include <string.h>

#define CAPACITY 256
#define BUFFER_BYTES (CAPACITY * (int64_t)sizeof(mt_element))

struct mt_workspace {
    const mt_program *program;
    char *buffers;
    char *values[MT_PASS_NODES];
};

struct mt_program {
    const mt_pass *pass;
    int result;
    uint64_t accesses;
    int16_t buffer_of[MT_PASS_NODES]; /* -1 for a node that leads nowhere */
    mt_workspace spaces[];
};

static int input_count(const mt_node *node)
{
    int count = 0;
    while (node->kind >= MT_NODE_CAST && count < MT_MAX_INPUTS && node->inputs[count] >= 0)
        count++;
    return count;
}

/* The last node that reads each node: MT_PASS_NODES for what leaves the pass, and -1 for none. */
static void find_last_uses(const mt_pass *pass, int result, int16_t *last)
{
    memset(last, -1, (size_t)pass->node_count * sizeof *last);
    for (int k = 0; k < pass->store_count; k++)
        last[pass->stores[k].node] = MT_PASS_NODES;
    if (result >= 0)
        last[result] = MT_PASS_NODES;
    for (int n = pass->node_count - 1; n >= 0; n--)
        for (int k = 0; last[n] >= 0 && k < input_count(&pass->nodes[n]); k++)
            if (last[pass->nodes[n].inputs[k]] < 0)
                last[pass->nodes[n].inputs[k]] = (int16_t)n;
}

int mt_pass_cost(const mt_pass *pass, int result)
{
    int16_t last[MT_PASS_NODES];
    find_last_uses(pass, result, last);
    int cost = 1;
    for (int n = 0; n < pass->node_count; n++)
        if (last[n] >= 0 && pass->nodes[n].kind >= MT_NODE_CAST)
            cost += pass->nodes[n].kind == MT_NODE_APPLY ? pass->nodes[n].cost : 1;
    return cost;
}

static int assign_buffers(const mt_pass *pass, int result, int16_t *buffer_of)
{
    int16_t last[MT_PASS_NODES], busy_until[MT_PASS_NODES];
    find_last_uses(pass, result, last);
    int count = 0;
    for (int n = 0; n < pass->node_count; n++) {
        int buffer = 0;
        while (buffer < count && busy_until[buffer] >= n)
            buffer++;
        buffer_of[n] = (int16_t)(last[n] < 0 ? -1 : buffer);
        if (last[n] >= 0)
            busy_until[buffer] = last[n];
        count += last[n] >= 0 && buffer == count;
    }
    return count;
}

mt_status mt_program_create(mt_context *context, mt_program **created, const mt_pass *pass,
                            int result, int workers)
{
    int16_t buffer_of[MT_PASS_NODES];
    int64_t bytes = assign_buffers(pass, result, buffer_of) * BUFFER_BYTES;
    int64_t head = (int64_t)(sizeof(mt_program) + (size_t)workers * sizeof(mt_workspace));
    head = mt_divide_up(head, MT_ALIGNMENT) * MT_ALIGNMENT;
    mt_program *program = mt_allocate(context, head + workers * bytes);
    if (program == NULL)
        return MT_NO_MEMORY;
    program->pass = pass;
    program->result = result;
    program->accesses = 0;
    for (int n = 0; n < pass->node_count; n++) {
        program->buffer_of[n] = buffer_of[n];
        if (buffer_of[n] >= 0 && pass->nodes[n].kind == MT_NODE_LOAD)
            program->accesses |= UINT64_C(1) << pass->nodes[n].access;
    }
    for (int k = 0; k < pass->store_count; k++)
        program->accesses |= UINT64_C(1) << pass->stores[k].access;
    for (int k = 0; k < workers; k++) {
        program->spaces[k].program = program;
        program->spaces[k].buffers = (char *)program + head + k * bytes;
    }
    *created = program;
    return MT_OK;
}

void mt_program_release(mt_context *context, mt_program *program)
{
    mt_deallocate(context, program);
}

int64_t mt_program_capacity(const mt_program *program)
{
    (void)program;
    return CAPACITY;
}

uint64_t mt_program_accesses(const mt_program *program)
{
    return program->accesses;
}

mt_workspace *mt_program_workspace(mt_program *program, int worker)
{
    return &program->spaces[worker];
}

static void run_node(mt_workspace *space, int n, const mt_tile *tiles, int64_t count)
{
    const mt_node *nodes = space->program->pass->nodes, *node = &nodes[n];
    char *to = space->values[n] = space->buffers + space->program->buffer_of[n] * BUFFER_BYTES;
    if (node->kind == MT_NODE_LOAD) {
        mt_pack(to, node->dtype, &tiles[node->access]);
    } else if (node->kind == MT_NODE_NUMBER) {
        mt_pack(to, node->dtype, &(mt_tile){(char *)&node->number, node->dtype, 1, count, 0, 0});
    } else if (node->kind == MT_NODE_CAST) {
        mt_cast(to, node->dtype, space->values[node->inputs[0]], nodes[node->inputs[0]].dtype,
                count);
    } else {
        void *operands[1 + MT_MAX_INPUTS] = {to};
        for (int k = 0; k < input_count(node); k++)
            operands[1 + k] = space->values[node->inputs[k]];
        node->kernel(operands, count, node->parameters);
    }
}

const void *mt_program_run(mt_workspace *space, const mt_tile *tiles)
{
    const mt_program *program = space->program;
    const mt_pass *pass = program->pass;
    const mt_tile *any = &tiles[program->accesses ? mt_lowest_bit(program->accesses) : 0];
    int64_t count = program->accesses ? any->rows * any->columns : CAPACITY;
    for (int n = 0; n < pass->node_count; n++)
        if (program->buffer_of[n] >= 0)
            run_node(space, n, tiles, count);
    for (int k = 0; k < pass->store_count; k++) {
        const mt_tile *tile = &tiles[pass->stores[k].access];
        mt_unpack(tile, space->values[pass->stores[k].node], tile->dtype);
    }
    return program->result < 0 ? NULL : space->values[program->result];
}
