/* Results are grouped in panels, and the elements behind each result in chunks. Where one chunk
 * holds them all, a task condenses some panels, block by block, and writes their results. Otherwise
 * it condenses one chunk of one panel, and the calling thread merges the chunks in order. */
#include "ops/reduce/walk.h"

#include "base/checked.h"
#include "base/memory.h"
#include "base/parallel.h"
#include "ops/reduce/pairwise.h"
#include "ops/walk/pack.h"

#include <string.h>

enum {
    PANEL_BYTES = MT_REDUCE_PANEL_BYTES,
    TREE_BYTES = 5 * PANEL_BYTES,
    BAND_ROWS = 32 /* a task takes up to this many panels of a band together */
};

typedef struct plan {
    const mt_reduce_walk *walk;
    const mt_reducer *reducer;
    int64_t panels, panels_per_task, chunk, chunks;
    /* With several chunks, tasks run in waves and leave their cells here. */
    int64_t first_task;
    char *partials;
} plan;

typedef struct scratch {
    _Alignas(MT_ALIGNMENT) char buffer[MT_REDUCE_BUFFER_BYTES];
    _Alignas(MT_ALIGNMENT) char tree[TREE_BYTES];
} scratch;

static void start_pieces(mt_piece *piece, const mt_iterator *iterator, int64_t first, int64_t count)
{
    mt_cursor_start(&piece->at, iterator, first, first + mt_min(count, iterator->size - first));
    piece->row = piece->column = piece->rows = piece->columns = piece->size = 0;
    piece->position = first;
}

/* Moves to the next piece of at most `limit` elements; false when there is none. */
static bool next_piece(mt_piece *piece, int64_t limit, bool joins_rows)
{
    mt_cursor *at = &piece->at;
    piece->position += piece->size;
    piece->column += piece->columns;
    if (piece->column == at->columns) {
        piece->column = 0;
        piece->row += piece->rows;
    }
    if (piece->row == at->rows) {
        piece->row = 0;
        if (!mt_cursor_next(at))
            return false;
    }
    piece->columns = mt_min(at->columns - piece->column, limit);
    piece->rows = 1;
    if (joins_rows && at->columns <= limit)
        piece->rows = mt_min(at->rows - piece->row, limit / at->columns);
    piece->size = piece->rows * piece->columns;
    return true;
}

static bool next_results(const mt_reduce_walk *walk, mt_piece *results)
{
    return next_piece(results, walk->panel, walk->form == MT_REDUCE_DOWN && walk->joins_rows);
}

static bool next_elements(const mt_reduce_walk *walk, mt_piece *elements)
{
    return next_piece(elements, walk->length, walk->form == MT_REDUCE_ACROSS && walk->joins_rows);
}

/* Merges `groups` groups of `width` cells into the first. */
static void merge_groups(const mt_reducer *reducer, char *cells, int64_t groups, int64_t width)
{
    for (; groups > 1; groups -= groups / 2) {
        int64_t later = (groups - groups / 2) * width;
        reducer->merge(cells, cells + later * reducer->cell_size, groups / 2 * width);
    }
}

/* For a few results whose elements interleave without gaps, as the columns of an (N, 3) matrix do.
 * Reading `fold` rows as one fills the vectors. */
static void push_folded(mt_pairwise *tree, char *groups, mt_reduce_block rest, int64_t fold)
{
    while (rest.rows > 0) {
        fold = mt_min(fold, rest.rows);
        mt_reduce_block block = {rest.data, rest.rows / fold, rest.columns * fold,
                                 rest.row_stride * fold, 0};
        tree->reducer->down(groups, &block);
        merge_groups(tree->reducer, groups, fold, tree->width);
        memcpy(mt_pairwise_slot(tree), groups, (size_t)tree->slot_size);
        mt_pairwise_push(tree);
        rest.data += block.rows * block.row_stride;
        rest.rows -= block.rows * fold;
    }
}

static void reduce_block(const mt_reduce_walk *walk, void *cells, const mt_reduce_block *block)
{
    const mt_reducer *reducer = walk->choice->reducer;
    if (walk->form == MT_REDUCE_ACROSS)
        reducer->across(cells, block);
    else if (walk->form == MT_REDUCE_SHORT)
        reducer->across_short(cells, block);
    else
        reducer->down(cells, block);
}

/* Returns the cells of one chunk of the elements behind the `results`. */
static void *condense(const plan *job, scratch *space, int worker, const mt_piece *results,
                      int64_t chunk)
{
    const mt_reduce_walk *walk = job->walk;
    bool is_folded = walk->form == MT_REDUCE_FOLDED;
    int64_t tree_bytes = is_folded ? TREE_BYTES - PANEL_BYTES : TREE_BYTES;
    mt_pairwise tree = mt_pairwise_start(job->reducer, results->size, space->tree, tree_bytes);
    mt_piece elements;
    start_pieces(&elements, &walk->reduced, chunk * job->chunk, job->chunk);
    while (next_elements(walk, &elements)) {
        mt_reduce_block block = walk->produce(walk, worker, space->buffer, results, &elements);
        block.position = elements.position;
        if (is_folded) {
            push_folded(&tree, space->tree + tree_bytes, block, walk->fold);
        } else {
            reduce_block(walk, mt_pairwise_slot(&tree), &block);
            mt_pairwise_push(&tree);
        }
    }
    return mt_pairwise_total(&tree);
}

/* Where the reducer's results can go as they are; NULL if they must be cast or spread out. */
static char *direct_target(const plan *job, const mt_piece *results)
{
    int last = job->walk->kept.operands - 1;
    mt_dtype dtype = job->walk->choice->result;
    bool is_dense = results->rows == 1 && results->at.column_strides[last] == mt_dtype_size(dtype);
    return is_dense && dtype == job->reducer->result ? mt_piece_data(results, last) : NULL;
}

/* Finishes cells into the target. `buffer` has room for them. */
static void deliver(const plan *job, char *buffer, const char *cells, const mt_piece *results)
{
    const mt_reducer_choice *choice = job->walk->choice;
    int last = job->walk->kept.operands - 1;
    mt_tile target = {mt_piece_data(results, last),
                      choice->result,
                      results->rows,
                      results->columns,
                      results->at.row_strides[last],
                      results->at.column_strides[last]};
    char *direct = job->reducer->finish ? direct_target(job, results) : NULL;
    if (job->reducer->finish)
        job->reducer->finish(direct ? direct : buffer, cells, results->size, &choice->ending);
    if (!direct)
        mt_unpack(&target, job->reducer->finish ? buffer : cells, (mt_dtype)job->reducer->result);
}

/* For results whose elements are all in the one piece, so that nothing needs merging. */
static void reduce_whole(const plan *job, scratch *space, int worker, const mt_piece *results,
                         const mt_piece *elements, void *cells)
{
    mt_reduce_block block = job->walk->produce(job->walk, worker, space->buffer, results, elements);
    reduce_block(job->walk, cells, &block);
}

/* Reduces and delivers the `results`. `whole` is the piece with all their elements, if there is
 * one. */
static void run_piece(const plan *job, scratch *space, int worker, const mt_piece *results,
                      const mt_piece *whole)
{
    if (!whole) {
        deliver(job, space->buffer, condense(job, space, worker, results, 0), results);
        return;
    }
    char *direct = job->reducer->finish ? NULL : direct_target(job, results);
    reduce_whole(job, space, worker, results, whole, direct ? direct : space->tree);
    if (!direct)
        deliver(job, space->buffer, space->tree, results);
}

/* The same for up to `most` panels of a band, from `results` on. Returns how many. If they
 * interleave in the target they are delivered together, which makes a transposition of a scatter.
 */
static int64_t run_band(const plan *job, scratch *space, int worker, mt_piece *results,
                        const mt_piece *whole, int64_t most)
{
    int64_t rows = mt_min(most, job->walk->kept.shape[1] - results->at.index[1]);
    if (!whole || direct_target(job, results)) {
        for (; results->row < rows; results->row++)
            run_piece(job, space, worker, results, whole);
        return rows;
    }
    int64_t bytes = results->size * job->reducer->cell_size;
    rows = mt_min(rows, MT_REDUCE_BUFFER_BYTES / bytes);
    for (; results->row < rows; results->row++)
        reduce_whole(job, space, worker, results, whole, space->tree + results->row * bytes);
    results->row = 0, results->rows = rows, results->size *= rows;
    deliver(job, space->buffer, space->tree, results);
    return rows;
}

/* Returns how many results the panel has. */
static int64_t start_panel(const mt_reduce_walk *walk, mt_piece *results, int64_t panel)
{
    int64_t first = panel * walk->panel, end = walk->kept.size;
    if (walk->is_banded) {
        int64_t run = walk->kept.shape[0], rows = walk->kept.size / run;
        end = (panel % rows + 1) * run;
        first = end - run + panel / rows * walk->panel;
    }
    int64_t count = mt_min(walk->panel, end - first);
    start_pieces(results, &walk->kept, first, count);
    return count;
}

static void run_panels(void *shared, int64_t index, int worker)
{
    const plan *job = shared;
    const mt_reduce_walk *walk = job->walk;
    scratch space;
    mt_piece results, elements;
    start_pieces(&elements, &walk->reduced, 0, job->chunk);
    next_elements(walk, &elements);
    bool is_whole = elements.size == walk->reduced.size && walk->form != MT_REDUCE_FOLDED;
    const mt_piece *whole = is_whole ? &elements : NULL;
    int64_t panel = index * job->panels_per_task;
    if (!walk->is_banded) {
        start_pieces(&results, &walk->kept, panel * walk->panel,
                     job->panels_per_task * walk->panel);
        while (next_results(walk, &results))
            run_piece(job, &space, worker, &results, whole);
        return;
    }
    for (int64_t end = mt_min(panel + job->panels_per_task, job->panels); panel < end;) {
        start_panel(walk, &results, panel);
        next_results(walk, &results);
        panel += run_band(job, &space, worker, &results, whole, end - panel);
    }
}

static void run_chunk(void *shared, int64_t index, int worker)
{
    const plan *job = shared;
    int64_t task = job->first_task + index, cell_size = job->reducer->cell_size;
    char *partial = job->partials + index * job->walk->panel * cell_size;
    scratch space;
    mt_piece results;
    start_panel(job->walk, &results, task / job->chunks);
    for (; next_results(job->walk, &results); partial += results.size * cell_size)
        memcpy(partial, condense(job, &space, worker, &results, task % job->chunks),
               (size_t)(results.size * cell_size));
}

/* Takes in what a task left at `partial`, and delivers the panel after its last chunk. */
static void collect(const plan *job, mt_pairwise *tree, char *partial, int64_t task)
{
    mt_piece results;
    int64_t cell_size = job->reducer->cell_size;
    tree->width = start_panel(job->walk, &results, task / job->chunks);
    memcpy(mt_pairwise_slot(tree), partial, (size_t)(tree->width * cell_size));
    mt_pairwise_push(tree);
    if ((task + 1) % job->chunks != 0)
        return;
    const char *cells = mt_pairwise_total(tree);
    for (; next_results(job->walk, &results); cells += results.size * cell_size)
        deliver(job, partial, cells, &results);
}

/* The chunks' cells merge in order, so the size of a wave has no effect on them. */
static mt_status run_waves(mt_context *context, plan *job, int workers, int64_t wave,
                           mt_pairwise *tree)
{
    int64_t tasks = job->panels * job->chunks;
    for (job->first_task = 0; job->first_task < tasks; job->first_task += wave) {
        int64_t count = mt_min(wave, tasks - job->first_task);
        MT_TRY(mt_parallel(context, count, workers, run_chunk, job));
        for (int64_t index = 0; index < count; index++)
            collect(job, tree, job->partials + index * tree->slot_size, job->first_task + index);
        MT_TRY(mt_poll(context, count * MT_WORK_PER_WORKER));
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
    int64_t slot_size = job->walk->panel * job->reducer->cell_size, slots = 2;
    int64_t wave = workers == 1 ? 1 : mt_min(LONGEST_WAVE, job->panels * job->chunks);
    for (int64_t chunks = job->chunks; chunks > 1; chunks /= 2)
        slots++;
    int64_t size = (wave + slots) * slot_size;
    job->partials = size <= (int64_t)sizeof local ? local : mt_allocate(context, size);
    if (!job->partials)
        return MT_NO_MEMORY;
    mt_pairwise tree = mt_pairwise_start(job->reducer, job->walk->panel,
                                         job->partials + wave * slot_size, slots * slot_size);
    mt_status status = run_waves(context, job, workers, wave, &tree);
    if (job->partials != local)
        mt_deallocate(context, job->partials);
    job->partials = NULL;
    return status;
}

int64_t mt_reduce_fold(int64_t width, int64_t rows, int64_t longest)
{
    /* A power of two, so that a row is a whole number of vectors. */
    int64_t fold = 1;
    while (2 * fold * width <= longest && 8 * fold <= rows)
        fold *= 2;
    return fold < 4 ? 1 : fold;
}

mt_status mt_reduce_run(mt_context *context, const mt_reduce_walk *walk, int workers)
{
    plan job = {.walk = walk, .reducer = walk->choice->reducer};
    int64_t run = walk->is_banded ? walk->kept.shape[0] : walk->kept.size;
    job.panels = walk->kept.size / run * mt_divide_up(run, walk->panel);
    job.chunk = mt_max(1, walk->task_elements / (walk->panel * walk->length)) * walk->length;
    job.chunks = mt_divide_up(walk->reduced.size, job.chunk);
    if (job.chunks > 1)
        return run_chunked(context, &job, workers);
    /* Tasks that write their own results cost little, so smaller ones share the work better. */
    job.panels_per_task = mt_max(1, job.chunk / walk->reduced.size / 8);
    if (walk->is_banded && walk->reduced.size <= walk->length) {
        int64_t together = mt_min(walk->kept.shape[1], BAND_ROWS);
        job.panels_per_task = mt_divide_up(job.panels_per_task, together) * together;
    }
    return mt_parallel(context, mt_divide_up(job.panels, job.panels_per_task), workers, run_panels,
                       &job);
}
