/* Runs a program on one block. Long rows are taken one by one, so that accesses with contiguous rows
 * stay where they are. Short rows are packed into buffers, and run as one. */
#include "base/bits.h"
#include "kernel/cast.h"
#include "ops/pass/compiled.h"

#include <string.h>

/* A row that repeats is packed once for many blocks, which pays unless it has this many groups. */
#define LONG_REPEATED_ROW 4

typedef enum route {
    IN_PLACE,
    STEPPED, /* in place, among other channels */
    BUFFERED,
    ONE_GROUP /* constant along each row, so the buffer holds only a group of each */
} route;

static int64_t group_items(const mt_program *program, const mt_place *place)
{
    return program->kernels->vector_bytes * MT_GROUP_VECTORS >> mt_lowest_bit(place->size);
}

static route route_of(const mt_program *program, const mt_place *place, const mt_tile *tile)
{
    int64_t columns = tile->columns;
    if (place->is_overwritten || tile->rows * columns < program->lanes)
        return BUFFERED;
    if (place->may_step && (tile->column_stride == 3 || tile->column_stride == 4))
        return columns >= program->long_row ? STEPPED : BUFFERED;
    if (tile->column_stride != place->size && columns > 1) {
        bool is_constant = tile->column_stride == 0 && !place->feeds_kernel;
        return is_constant && columns > group_items(program, place) ? ONE_GROUP : BUFFERED;
    }
    if (tile->rows == 1 || tile->row_stride == columns * place->size)
        return IN_PLACE;
    if (place->is_result || columns < program->long_row)
        return BUFFERED;
    bool is_short = columns < LONG_REPEATED_ROW * program->lanes * MT_GROUP_VECTORS / 2;
    return tile->row_stride == 0 && is_short && tile->rows * columns <= program->capacity ? BUFFERED
                                                                                          : IN_PLACE;
}

int64_t mt_program_unbuffered_rows(const mt_program *program, const mt_tile *tiles)
{
    if (program->place_count > program->access_places)
        return 0;
    int64_t rows = INT64_MAX;
    for (int k = 0; k < program->access_places; k++) {
        const mt_place *place = &program->places[k];
        route way = route_of(program, place, &tiles[place->source]);
        if (way == BUFFERED)
            return 0;
        if (way == ONE_GROUP)
            rows = mt_min(rows, program->capacity / group_items(program, place));
    }
    return rows;
}

/* A broadcast load shows the same elements to block after block, and is packed only once. */
static void pack_load(mt_tile *packed, char *buffer, const mt_tile *tile)
{
    if (packed->data == tile->data && packed->rows >= tile->rows &&
        packed->columns == tile->columns && packed->row_stride == tile->row_stride &&
        packed->column_stride == tile->column_stride)
        return;
    mt_pack(buffer, tile->dtype, tile);
    *packed = *tile;
}

static void open_access(mt_workspace *space, int k, const mt_tile *tile)
{
    const mt_program *program = space->program;
    const mt_place *place = &program->places[k];
    mt_port *port = &space->ports[k];
    route way = route_of(program, place, tile);
    port->is_uniform = way == ONE_GROUP;
    port->step = (uint8_t)(way == STEPPED ? tile->column_stride : 1);
    if (way == IN_PLACE || way == STEPPED) {
        port->start = tile->data;
        port->row_stride = tile->row_stride;
        return;
    }
    mt_tile part = *tile;
    if (way == ONE_GROUP)
        part.columns = group_items(program, place);
    port->start = space->buffers + program->offsets[k];
    port->row_stride = part.columns * place->size;
    if (place->kind == MT_PLACE_LOAD)
        pack_load(&space->packed[k], port->start, &part);
}

/* Whether each row of a place follows straight on from the last. */
static bool is_dense(const mt_workspace *space, int place, int64_t columns)
{
    return space->ports[place].row_stride ==
 columns * space->ports[place].step * space->program->places[place].size;
}

static void run_list(mt_workspace *space, const mt_stage_list *list, int64_t rows, int64_t columns)
{
    const mt_stage_kernels *kernels = space->program->kernels;
    bool is_one_row = true;
    for (int k = 0; k < list->link_count && rows > 1 && is_one_row; k++)
        is_one_row = is_dense(space, list->links[k].port, columns);
    mt_stage_list own = *list;
    own.stages = space->stages + (list->stages - space->program->spaces[0].stages);
    if (is_one_row) /* A block too small for a vector is all in buffers, which have room for one. */
        kernels->run(&own, space->ports, 1, mt_max(rows * columns, space->program->lanes));
    else
        kernels->run(&own, space->ports, rows, columns);
}

static void run_kernel(mt_workspace *space, const mt_step *step, int64_t rows, int64_t columns)
{
    bool is_one_row = true;
    for (int k = 0; k < step->count && rows > 1 && is_one_row; k++)
        is_one_row = is_dense(space, step->places[k], columns);
    int64_t calls = is_one_row ? 1 : rows, count = is_one_row ? rows * columns : columns;
    const mt_node *node = step->node;
    for (int64_t call = 0; call < calls; call++) {
        void *operands[1 + MT_MAX_INPUTS] = {0};
        for (int k = 0; k < step->count; k++) {
            const mt_port *port = &space->ports[step->places[k]];
            operands[k] = port->start + call * port->row_stride;
        }
        if (step->is_copy)
            memmove(operands[0], operands[1], (size_t)(count * mt_dtype_size(node->dtype)));
        else if (node->kind == MT_NODE_CAST)
            mt_cast(operands[0], node->dtype, operands[1],
                    space->program->pass->nodes[node->inputs[0]].dtype, count);
        else
            node->kernel(operands, count, node->parameters);
    }
}

const void *mt_program_run(mt_workspace *space, const mt_tile *tiles)
{
    const mt_program *program = space->program;
    const mt_place *places = program->places;
    if (program->access_places == 0) /* the result is a number */
        return program->result_place < 0 ? NULL : space->ports[program->result_place].start;
    int64_t rows = tiles[places[0].source].rows, columns = tiles[places[0].source].columns;
    for (int k = 0; k < program->access_places; k++)
        open_access(space, k, &tiles[places[k].source]);
    for (int k = program->access_places; k < program->place_count && rows > 1; k++)
        space->ports[k].row_stride = columns * places[k].size;

    for (const mt_step *step = program->steps; step < program->steps + program->step_count; step++) {
        if (step->list.stages)
            run_list(space, &step->list, rows, columns);
        else
            run_kernel(space, step, rows, columns);
    }

    for (int k = program->access_places - 1; k >= 0 && places[k].kind == MT_PLACE_STORE; k--) {
        const mt_tile *tile = &tiles[places[k].source];
        if (space->ports[k].start != tile->data)
            mt_unpack(tile, space->ports[k].start, tile->dtype);
    }
    return program->result_place < 0 ? NULL : space->ports[program->result_place].start;
}
