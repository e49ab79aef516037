/* Results are grouped in panels, and the elements behind each result in chunks. A task condenses
 * one chunk of one panel, block by block. A block's rows lie along whichever of the two is denser
 * in memory; it is read in place if it can be, and else packed into a buffer. */
#include "ops/reduce/walk.h"

#include "base/checked.h"
#include "base/memory.h"
#include "base/parallel.h"
#include "core/iterator.h"
#include "core/rearrange.h"
#include "ops/walk/pack.h"
#include "ops/reduce/pairwise.h"

#include <string.h>

enum {
    BUFFER_BYTES = 16384,
    PANEL_BYTES = 8192, /* of a panel's cells */
    TREE_BYTES = 5 * PANEL_BYTES,
    TASK_ELEMENTS = 1 << 18,
    SHORT_RUN = 16,  /* a run shorter than this is not worth a call of its own */
    LONG_RUN = 256,  /* and one this long repays a walk for only a few results */
    FOLDED_ROW = 256 /* narrow rows are joined into rows of about this many elements */
};

typedef struct plan {
    const mt_reducer_choice *choice;
    mt_dtype source_dtype;
    mt_iterator kept;    /* over the source and the target */
    mt_iterator reduced; /* over the source */
    bool is_across;      /* a block has a row for each result, rather than a column */
    int64_t fold;        /* how many narrow rows are joined into one; 1 for none */
    int64_t panel, chunk, chunks;
    int64_t block_limit; /* of the elements behind each result in one block */
    /* With several chunks, tasks run in waves and leave their cells here. */
    int64_t first_task;
    char *partials;
} plan;

typedef struct scratch {
    _Alignas(MT_ALIGNMENT) char buffer[BUFFER_BYTES];
    _Alignas(MT_ALIGNMENT) char tree[TREE_BYTES];
} scratch;

/* Hands out a range of the source as tiles of bounded size. */
typedef struct pieces {
    mt_cursor cursor;
    int64_t row, column; /* in the cursor's tile, where the next piece starts */
    int64_t limit;
    bool joins_rows; /* a piece may have several short rows */
    mt_tile tile;
    int64_t position, size; /* of `tile` */
} pieces;

static void start_pieces(pieces *walk, const mt_iterator *iterator, int64_t first, int64_t count)
{
    mt_cursor_start(&walk->cursor, iterator, first, first + mt_min(count, iterator->size - first));
    walk->row = walk->column = walk->size = 0;
    walk->position = first;
}

static bool next_piece(pieces *walk)
{
    mt_cursor *at = &walk->cursor;
    if (walk->row == 0 && walk->column == 0 && !mt_cursor_next(at))
        return false;
    mt_tile *tile = &walk->tile;
    tile->row_stride = at->row_strides[0];
    tile->column_stride = at->column_strides[0];
    tile->data = at->data[0] + walk->row * tile->row_stride + walk->column * tile->column_stride;
    tile->columns = mt_min(at->columns - walk->column, walk->limit);
    tile->rows = 1;
    if (walk->joins_rows && at->columns <= walk->limit)
        tile->rows = mt_min(at->rows - walk->row, walk->limit / at->columns);
    walk->position += walk->size;
    walk->size = tile->rows * tile->columns;
    walk->column += tile->columns;
    if (walk->column == at->columns) {
        walk->column = 0;
        walk->row = walk->row + tile->rows == at->rows ? 0 : walk->row + tile->rows;
    }
    return true;
}

/* Whether rows along the iterator's first axis can be read where they are. */
static bool is_direct(const plan *job, const mt_iterator *inner)
{
    return job->source_dtype == job->choice->reads &&
           inner->strides[0][0] == mt_dtype_size(job->source_dtype);
}

static bool joins_rows(const plan *job, const mt_iterator *inner)
{
    return job->fold == 1 && inner->shape[0] < SHORT_RUN && inner->size > inner->shape[0];
}

/* A block of `rows` rows, each the elements of `row` moved on by `stride`. */
static mt_reduce_block stage(const plan *job, char *buffer, mt_tile row, int64_t rows,
                             int64_t stride)
{
    mt_dtype reads = job->choice->reads;
    int64_t size = mt_dtype_size(reads), columns = row.rows * row.columns;
    row.dtype = job->source_dtype;
    if (row.rows > 1) {
        const char *first = row.data;
        for (int64_t k = 0; k < rows; k++) {
            row.data = (char *)first + k * stride;
            mt_pack(buffer + k * columns * size, reads, &row);
        }
    } else if (row.dtype == reads && row.column_stride == size) {
        return (mt_reduce_block){row.data, rows, columns, stride, 0};
    } else {
        row.rows = rows, row.row_stride = stride;
        mt_pack(buffer, reads, &row);
    }
    return (mt_reduce_block){buffer, rows, columns, columns * size, 0};
}

/* Condenses one chunk of the `results`, which are given by their first elements. */
static void *condense(const plan *job, scratch *space, const mt_tile *results, int64_t chunk)
{
    const mt_reducer *reducer = job->choice->reducer;
    int64_t width = results->rows * results->columns;
    mt_pairwise tree = mt_pairwise_start(reducer, width, space->tree, TREE_BYTES);
    pieces walk;
    walk.limit = job->block_limit;
    walk.joins_rows = job->is_across && joins_rows(job, &job->reduced);
    start_pieces(&walk, &job->reduced, chunk * job->chunk, job->chunk);
    while (next_piece(&walk)) {
        mt_tile row = job->is_across ? walk.tile : *results;
        row.data = results->data + (walk.tile.data - job->reduced.data[0]);
        mt_reduce_block block =
            job->is_across ? stage(job, space->buffer, row, width, results->column_stride)
                           : stage(job, space->buffer, row, walk.size, walk.tile.column_stride);
        block.position = walk.position;
        (job->is_across ? reducer->across : reducer->down)(mt_pairwise_slot(&tree), &block);
        mt_pairwise_push(&tree);
    }
    return mt_pairwise_total(&tree);
}

/* Merges `groups` groups of `width` cells into the first. */
static void merge_groups(const mt_reducer *reducer, char *cells, int64_t groups, int64_t width)
{
    for (; groups > 1; groups -= groups / 2) {
        int64_t later = (groups - groups / 2) * width;
        reducer->merge(cells, cells + later * reducer->cell_size, groups / 2 * width);
    }
}

/* As `condense`, for a few results whose elements interleave without gaps, as the columns of an
 * (N, 3) matrix do. Reading `fold` rows as one fills the vectors. */
static void *condense_folded(const plan *job, scratch *space, const mt_tile *results, int64_t chunk)
{
    const mt_reducer *reducer = job->choice->reducer;
    int64_t width = results->columns, stride = job->reduced.strides[0][0];
    int64_t at = chunk * job->chunk, end = at + mt_min(job->chunk, job->reduced.size - at);
    mt_pairwise tree = mt_pairwise_start(reducer, width, space->tree, TREE_BYTES - PANEL_BYTES);
    char *groups = space->tree + TREE_BYTES - PANEL_BYTES;
    while (at < end) {
        int64_t fold = mt_min(job->fold, end - at);
        int64_t rows = mt_min((end - at) / fold, job->block_limit);
        mt_tile row = *results;
        row.data += at * stride;
        row.columns *= fold;
        mt_reduce_block block = stage(job, space->buffer, row, rows, fold * stride);
        reducer->down(groups, &block);
        merge_groups(reducer, groups, fold, width);
        memcpy(mt_pairwise_slot(&tree), groups, (size_t)tree.slot_size);
        mt_pairwise_push(&tree);
        at += rows * fold;
    }
    return mt_pairwise_total(&tree);
}

/* Finishes the cells of `count` results from position `first` on. `buffer` holds a panel. */
static void deliver(const plan *job, char *buffer, const char *cells, int64_t first, int64_t count)
{
    const mt_reducer *reducer = job->choice->reducer;
    mt_dtype dtype = (mt_dtype)reducer->result;
    if (reducer->finish) {
        reducer->finish(buffer, cells, count, &job->choice->ending);
        cells = buffer;
    }
    mt_cursor at;
    for (mt_cursor_start(&at, &job->kept, first, first + count); mt_cursor_next(&at);) {
        mt_tile target = {at.data[1], job->choice->result, at.rows,
                          at.columns, at.row_strides[1],   at.column_strides[1]};
        mt_unpack(&target, cells + (at.position - first) * mt_dtype_size(dtype), dtype);
    }
}

static void run_task(void *shared, int64_t index, int worker)
{
    const plan *job = shared;
    int64_t task = job->first_task + index, first = task / job->chunks * job->panel;
    int64_t cell_size = job->choice->reducer->cell_size;
    scratch space;
    pieces walk;
    (void)worker;
    walk.limit = job->panel;
    walk.joins_rows = !job->is_across && joins_rows(job, &job->kept);
    for (start_pieces(&walk, &job->kept, first, job->panel); next_piece(&walk);) {
        const char *cells = (job->fold > 1 ? condense_folded : condense)(job, &space, &walk.tile,
                                                                         task % job->chunks);
        if (job->chunks == 1)
            deliver(job, space.buffer, cells, walk.position, walk.size);
        else
            memcpy(job->partials + (index * job->panel + walk.position - first) * cell_size, cells,
                   (size_t)(walk.size * cell_size));
    }
}

/* The caller merges the chunks' cells in order, so the size of a wave has no effect on them. */
static mt_status run_waves(mt_context *context, plan *job, int workers, int64_t wave,
                           mt_pairwise *tree)
{
    int64_t tasks = mt_divide_up(job->kept.size, job->panel) * job->chunks;
    for (; job->first_task < tasks; job->first_task += wave) {
        int64_t count = mt_min(wave, tasks - job->first_task);
        MT_TRY(mt_parallel(context, count, workers, run_task, job));
        for (int64_t index = 0; index < count; index++) {
            int64_t task = job->first_task + index, first = task / job->chunks * job->panel;
            char *partial = job->partials + index * job->panel * tree->reducer->cell_size;
            tree->width = mt_min(job->panel, job->kept.size - first);
            memcpy(mt_pairwise_slot(tree), partial,
                   (size_t)(tree->width * tree->reducer->cell_size));
            mt_pairwise_push(tree);
            if ((task + 1) % job->chunks == 0)
                deliver(job, partial, mt_pairwise_total(tree), first, tree->width);
        }
        MT_TRY(mt_poll(context, count * TASK_ELEMENTS));
    }
    return MT_OK;
}

static mt_status run_chunked(mt_context *context, plan *job, int workers)
{
    enum {
        LONGEST_WAVE = 128
    };
    /* Enough for any reduction to a single result. */
    _Alignas(MT_ALIGNMENT) char local[(LONGEST_WAVE + 64) * MT_MAX_CELL_SIZE];
    int64_t slot_size = job->panel * job->choice->reducer->cell_size, slots = 2;
    int64_t wave = workers == 1 ? 1 : LONGEST_WAVE;
    for (int64_t chunks = job->chunks; chunks > 1; chunks /= 2)
        slots++;
    int64_t size = (wave + slots) * slot_size;
    job->partials = size <= (int64_t)sizeof local ? local : mt_allocate(context, size);
    if (!job->partials)
        return MT_NO_MEMORY;
    mt_pairwise tree = mt_pairwise_start(job->choice->reducer, job->panel,
                                         job->partials + wave * slot_size, slots * slot_size);
    mt_status status = run_waves(context, job, workers, wave, &tree);
    if (job->partials != local)
        mt_deallocate(context, job->partials);
    job->partials = NULL;
    return status;
}

static int64_t fold_for(const plan *job)
{
    int64_t width = job->kept.shape[0], length = job->reduced.size;
    bool interleaves = job->reduced.shape[0] == length && job->reduced.strides[0][0] % width == 0 &&
                       job->reduced.strides[0][0] / width == job->kept.strides[0][0];
    if (!interleaves || width == 1 || width > FOLDED_ROW / 4 || job->choice->needs_order)
        return 1;
    if (job->kept.size > width && length < LONG_RUN)
        return 1;
    /* A power of two, so that a row is a whole number of vectors. */
    int64_t fold = 1;
    while (2 * fold * width <= FOLDED_ROW && 8 * fold <= length)
        fold *= 2;
    return fold < 4 ? 1 : fold;
}

/* Whether neighbouring results are too few to fill vectors. Positions need more, since their rows
 * cannot be folded. */
static bool is_narrow(const plan *job)
{
    return job->kept.shape[0] < (job->choice->needs_order ? 2 * SHORT_RUN : SHORT_RUN / 2);
}

static bool prefers_across(const plan *job)
{
    if (job->kept.size < SHORT_RUN / 2)
        return job->reduced.size >= job->kept.size;
    if (job->reduced.shape[0] < SHORT_RUN)
        return false;
    return (is_narrow(job) && job->reduced.size >= LONG_RUN) ||
           mt_magnitude(job->reduced.strides[0][0]) <= mt_magnitude(job->kept.strides[0][0]);
}

/* Chooses the sizes of blocks, panels and chunks. */
static void lay_out(plan *job)
{
    job->fold = fold_for(job);
    job->is_across = job->fold == 1 && prefers_across(job);
    const mt_iterator *inner = job->is_across ? &job->reduced : &job->kept;
    bool in_place = is_direct(job, inner) && !joins_rows(job, inner);
    int64_t room = in_place ? TASK_ELEMENTS : BUFFER_BYTES / mt_dtype_size(job->choice->reads);
    int64_t widest = mt_min(job->kept.size, PANEL_BYTES / job->choice->reducer->cell_size);
    if (job->is_across) {
        int64_t run = joins_rows(job, inner) ? inner->size : inner->shape[0];
        /* Results that interleave share their cache lines, so they share a block too. */
        int64_t rows = !in_place && is_narrow(job) ? job->kept.shape[0] : 1;
        job->block_limit = mt_min(mt_min(run, room / rows), MT_MAX_ACROSS);
        job->panel = mt_min(widest, room / job->block_limit);
    } else if (job->fold > 1) {
        job->panel = job->kept.shape[0];
        job->block_limit = mt_min(MT_MAX_DOWN, room / (job->panel * job->fold));
    } else {
        job->panel = mt_min(widest, room / mt_min(job->reduced.shape[0], SHORT_RUN));
        job->block_limit = mt_min(MT_MAX_DOWN, room / job->panel);
    }
    int64_t block = job->block_limit * job->fold;
    job->chunk = mt_max(1, TASK_ELEMENTS / (job->panel * block)) * block;
    job->chunks = mt_divide_up(job->reduced.size, job->chunk);
}

mt_status mt_reduce_walk(mt_context *context, const mt_view *target, const mt_view *source,
                         mt_axes axes, const mt_reducer_choice *choice)
{
    plan job;
    mt_view part;
    const mt_view *views[] = {&part, target};
    job.choice = choice;
    job.source_dtype = source->dtype;
    job.first_task = 0;
    mt_view_drop_axes(&part, source, axes);
    mt_iterator_init(&job.kept, views, 2, mt_shape_of(&part), MT_ORDER_MEMORY);
    mt_view_drop_axes(&part, source, mt_all_axes(source->ndim) & ~axes);
    mt_iterator_init(&job.reduced, views, 1, mt_shape_of(&part),
                     choice->needs_order ? MT_ORDER_LOGICAL : MT_ORDER_MEMORY);
    lay_out(&job);

    int workers = mt_workers_for(context, mt_view_size(source) / 2);
    if (job.chunks > 1)
        return run_chunked(context, &job, workers);
    return mt_parallel(context, mt_divide_up(job.kept.size, job.panel), workers, run_task, &job);
}
