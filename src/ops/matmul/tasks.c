/* A task is a tile of one result, or a group of small results. A deep product runs as one round of
 * tasks for each slice of its depth, so that no task is long and no sum is shared. */
#include "ops/matmul/tasks.h"

#include "base/parallel.h"
#include "core/iterator.h"
#include "ops/matmul/blas.h"
#include "ops/matmul/dots.h"
#include "ops/matmul/gemm.h"

#define LONGEST_EDGE 1024
#define MULTIPLY_ADDS_PER_ADDITION 16 /* converts our unit of work to that of base/parallel.h */

typedef struct job {
    mt_product first;
    mt_gemm_method method;
    bool uses_blas;
    const mt_iterator *batch; /* NULL for a single product */
    int64_t count;            /* of products */
    int64_t group;            /* products in a task; 1 if they are tiled or sliced */
    int64_t tile_rows, tile_columns, slice;
    int64_t across, tiles; /* tiles in a row of them, and in a product */
    char *scratch, *sums;  /* one for each worker; one for each task of a round, or NULL */
    int64_t scratch_size, sums_size;
    int64_t first_task, first_depth; /* of the running round */
} job;

/* The time of a multiply-add, in those of float32 with 256-bit vectors. */
static int64_t weight_of(mt_dtype dtype)
{
    int64_t weight = mt_dtype_size(dtype) / 4 * mt_gemm_parts(dtype);
    if (mt_dtype_is(dtype, MT_KIND_INTEGER))
        weight *= 2 * weight;
    return mt_cpu_isa() == MT_ISA_BASELINE ? 4 * weight : weight;
}

/* About 6 ms. */
#define TASK_WORK (INT64_C(1) << 28)

/* The arithmetic, and moving the operands, of a product no larger than a tile. */
static int64_t work_of(const job *work, int64_t rows, int64_t columns, int64_t depth)
{
    int64_t moved = (rows + columns) * depth + rows * columns;
    int64_t setup = work->method == MT_GEMM_BY_REGISTERS ? 0 : 4096;
    return (rows * columns * depth + 16 * moved) * weight_of(work->first.dtype) + setup;
}

/* The length of equal parts, none much longer than `most`. */
static int64_t part_length(int64_t length, int64_t most)
{
    if (length <= most)
        return length;
    int64_t even = mt_divide_up(length, mt_divide_up(length, most));
    return mt_min(length, mt_divide_up(even, MT_GEMM_GRAIN) * MT_GEMM_GRAIN);
}

static void set_tiles(job *work, int64_t most_rows, int64_t most_columns)
{
    const mt_tile *c = &work->first.c;
    work->tile_rows = part_length(c->rows, most_rows);
    work->tile_columns = part_length(c->columns, most_columns);
    work->across = mt_divide_up(c->columns, work->tile_columns);
    work->tiles = work->across * mt_divide_up(c->rows, work->tile_rows);
}

/* Halves the longer edge; false when both are short already. A thin product's columns stay
 * together, since their number decides the order of additions. */
static bool shrink_tiles(job *work)
{
    int64_t rows = work->tile_rows, columns = work->tile_columns;
    bool cuts_rows = rows >= columns || work->method != MT_GEMM_BY_BLOCKS;
    if ((cuts_rows ? rows : columns) <= 2 * MT_GEMM_GRAIN)
        return false;
    if (cuts_rows)
        set_tiles(work, mt_divide_up(rows, 2), columns);
    else
        set_tiles(work, rows, mt_divide_up(columns, 2));
    return true;
}

/* The slice depends on the shape alone, never on the number of threads. Products with few rows or
 * columns get less of it than their arithmetic allows, as reading strided memory can be slow. */
static void bound_tasks(job *work)
{
    int64_t depth = work->first.a.columns, least = mt_min(depth, MT_GEMM_SLICE);
    set_tiles(work, LONGEST_EDGE, LONGEST_EDGE);
    while (work_of(work, work->tile_rows, work->tile_columns, least) > 5 * TASK_WORK / 4)
        shrink_tiles(work);
    int64_t slice_work =
        work_of(work, work->tile_rows + 64, work->tile_columns + 64, MT_GEMM_SLICE);
    work->slice = mt_min(depth, mt_max(TASK_WORK / slice_work, 1) * MT_GEMM_SLICE);
}

static int64_t task_count(const job *work)
{
    return mt_divide_up(work->count, work->group) * work->tiles;
}

/* Sizes the tasks, and returns how many workers they deserve. */
static int plan_tasks(const mt_context *context, job *work)
{
    bound_tasks(work);
    int64_t task = work_of(work, work->tile_rows, work->tile_columns, work->slice);
    int64_t round = mt_saturating_multiply(task, work->count * work->tiles);
    int workers = mt_workers_for(context, round / MULTIPLY_ADDS_PER_ADDITION);
    while (work->count * work->tiles < 4 * workers && work->count * work->tiles % workers != 0)
        if (!shrink_tiles(work))
            break;
    bool is_whole = work->tiles == 1 && work->slice == work->first.a.columns;
    work->group = is_whole ? mt_min(TASK_WORK / 32 / task, work->count / (4 * workers)) : 1;
    work->group = mt_max(work->group, 1);
    return (int)mt_min(workers, task_count(work));
}

/* The part of the product whose matrices start at `data` that belongs to `tile` in this round. */
static mt_product part_of(const job *work, char *const *data, int64_t tile)
{
    mt_product part = work->first;
    part.c.data = data[0], part.a.data = data[1], part.b.data = data[2];
    int64_t row = tile / work->across * work->tile_rows;
    int64_t column = tile % work->across * work->tile_columns;
    part.c = mt_tile_part(&part.c, row, column, work->tile_rows, work->tile_columns);
    part.a = mt_tile_part(&part.a, row, work->first_depth, work->tile_rows, work->slice);
    part.b = mt_tile_part(&part.b, work->first_depth, column, work->slice, work->tile_columns);
    part.accumulate |= work->first_depth > 0;
    return part;
}

static void compute(const job *work, const mt_product *part, char *scratch)
{
    if (!work->uses_blas || !mt_blas_multiply(part))
        mt_gemm_by(work->method, part, scratch);
}

/* Keeps the sums in full precision from one slice to the next. */
static void compute_through_sums(const job *work, mt_product *part, char *sums, char *scratch)
{
    mt_tile c = part->c;
    part->c = mt_tile_dense(sums, part->dtype, c.rows, c.columns);
    if (work->first.accumulate && work->first_depth == 0)
        mt_pack(sums, part->dtype, &c);
    compute(work, part, scratch);
    if (work->first.a.columns - work->first_depth <= work->slice)
        mt_unpack(&c, sums, part->dtype);
}

/* `count` products, `steps` bytes apart. */
static void compute_run(const job *work, mt_product *part, int64_t count, const int64_t *steps,
                        char *scratch)
{
    if (work->method == MT_GEMM_BY_REGISTERS) {
        mt_gemm_tiny(part, count, steps);
        return;
    }
    compute(work, part, scratch);
    while (--count > 0) {
        part->c.data += steps[0], part->a.data += steps[1], part->b.data += steps[2];
        compute(work, part, scratch);
    }
}

static void compute_group(const job *work, int64_t first, char *scratch)
{
    mt_cursor at;
    mt_cursor_start(&at, work->batch, first, mt_min(first + work->group, work->count));
    while (mt_cursor_next(&at))
        for (int64_t row = 0; row < at.rows; row++) {
            mt_product part = mt_product_at(&work->first, &at, row);
            compute_run(work, &part, at.columns, at.column_strides, scratch);
        }
}

static void run_task(void *argument, int64_t index, int worker)
{
    const job *work = argument;
    char *scratch = work->scratch + worker * work->scratch_size;
    int64_t task = work->first_task + index;
    if (work->group > 1) {
        compute_group(work, task * work->group, scratch);
        return;
    }
    char *data[MT_MAX_OPERANDS] = {work->first.c.data, work->first.a.data, work->first.b.data};
    if (work->batch != NULL)
        mt_iterator_locate(work->batch, task / work->tiles, data);
    mt_product part = part_of(work, data, task % work->tiles);
    if (work->sums != NULL)
        compute_through_sums(work, &part, work->sums + index * work->sums_size, scratch);
    else
        compute(work, &part, scratch);
}

/* Takes `wave` tasks at a time through every slice. */
static mt_status run_rounds(mt_context *context, job *work, int64_t wave, int workers)
{
    int64_t tasks = task_count(work), depth = work->first.a.columns;
    for (work->first_task = 0; work->first_task < tasks; work->first_task += wave)
        for (work->first_depth = 0; work->first_depth < depth; work->first_depth += work->slice) {
            int64_t count = mt_min(wave, tasks - work->first_task);
            MT_TRY(mt_parallel(context, count, workers, run_task, work));
            MT_TRY(mt_poll(context, work->slice * work->tile_rows * work->tile_columns));
        }
    return MT_OK;
}

static mt_status run_job(mt_context *context, job *work)
{
    const mt_product *first = &work->first;
    int workers = plan_tasks(context, work);
    bool needs_sums =
        work->slice < first->a.columns && !mt_tile_has_rows_of(&first->c, first->dtype);
    int64_t wave = needs_sums ? workers : task_count(work);
    int64_t tile_bytes = work->tile_rows * work->tile_columns * mt_dtype_size(first->dtype);
    work->sums_size = needs_sums ? mt_gemm_aligned(tile_bytes) : 0;
    work->scratch_size = mt_gemm_scratch_size_by(work->method, first->dtype, work->tile_rows,
                                                 work->tile_columns, work->slice);
    work->scratch = mt_allocate(context, workers * (work->scratch_size + work->sums_size));
    if (work->scratch == NULL)
        return MT_NO_MEMORY;
    work->sums = needs_sums ? work->scratch + workers * work->scratch_size : NULL;
    mt_status status = run_rounds(context, work, wave, workers);
    mt_deallocate(context, work->scratch);
    return status;
}

static bool is_brief(const mt_product *product)
{
    return product->c.rows <= 32 && product->c.columns <= 32 && product->a.columns <= 32;
}

/* Planning would take longer than the arithmetic. */
static mt_status run_brief(mt_context *context, const mt_product *product, mt_gemm_method method)
{
    char *scratch = NULL;
    if (method != MT_GEMM_BY_REGISTERS) {
        scratch =
            mt_allocate(context, mt_gemm_scratch_size_by(method, product->dtype, product->c.rows,
                                                         product->c.columns, product->a.columns));
        if (scratch == NULL)
            return MT_NO_MEMORY;
    }
    mt_gemm_by(method, product, scratch);
    mt_deallocate(context, scratch);
    return MT_OK;
}

mt_status mt_matmul_run(mt_context *context, const mt_product *first, const mt_view *batch)
{
    mt_product product = *first;
    bool is_transposed = mt_gemm_prefers_transposed(&product);
    if (is_transposed)
        mt_product_transpose(&product);
    mt_gemm_method method = mt_gemm_choose(&product);
    if (batch == NULL && is_brief(&product))
        return run_brief(context, &product, method);
    job work = {.first = product, .method = method, .count = 1};
    work.uses_blas = method == MT_GEMM_BY_BLOCKS && mt_blas_suits(&product);
    mt_iterator iterator;
    if (batch != NULL) {
        const mt_view *views[] = {&batch[0], &batch[is_transposed ? 2 : 1],
                                  &batch[is_transposed ? 1 : 2]};
        mt_iterator_init(&iterator, views, 3, mt_shape_of(&batch[0]), MT_ORDER_LOGICAL);
        if (mt_matmul_is_dots(&product, &iterator))
            return mt_matmul_run_dots(context, &product, &iterator);
        work.batch = &iterator;
        work.count = iterator.size;
    }
    return run_job(context, &work);
}
