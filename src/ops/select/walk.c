#include "ops/select/walk.h"

#include "base/checked.h"
#include "base/parallel.h"
#include "base/prefetch.h"
#include "core/iterator.h"

#include <string.h>

#define ELEMENTS_PER_TASK (1 << 15)

/* In a source longer than the first, each element is requested this many indices ahead. */
#define CACHED_LENGTH (1 << 18)
#define LOOK_AHEAD 48

/* The indices in a cache line. */
#define GROUP 8

enum {
    DENSE,
    FRAME,
    INDEX,
    OPERANDS
};

/* Elements, or whole runs of them that one index moves together. */
typedef struct line {
    char *data[OPERANDS];
    const int64_t *strides;
    int64_t count, width;
} line;

typedef void (*element_action)(char *dense, char *picked, size_t width);
typedef bool (*line_action)(const line *items, mt_lookup lookup);

MT_INLINE bool visit_strided(const line *items, mt_lookup lookup, element_action act, int64_t width,
                             int64_t dense_stride, int64_t frame_stride, int64_t index_stride)
{
    char *dense = items->data[DENSE], *frame = items->data[FRAME], *index = items->data[INDEX];
    for (int64_t k = 0, count = items->count, position; k < count; k++) {
        /* Volatile, so that the value that was checked is the one that is used. */
        if (!mt_lookup_position(lookup, *(volatile int64_t *)(index + k * index_stride), &position))
            return false;
        act(dense + k * dense_stride, frame + (k * frame_stride + position * lookup.stride),
            (size_t)width);
    }
    return true;
}

MT_INLINE bool visit(const line *items, mt_lookup lookup, element_action act, int64_t width)
{
    const int64_t *strides = items->strides;
    return visit_strided(items, lookup, act, width, strides[DENSE], strides[FRAME], strides[INDEX]);
}

/* GROUP items from the one at `first`, while asking for what later ones will need. */
MT_INLINE bool visit_group(const line *items, int64_t first, mt_lookup lookup, element_action act,
                           int64_t width, bool looks_ahead)
{
    char *dense = items->data[DENSE] + first * width, *frame = items->data[FRAME];
    const volatile int64_t *index = (const int64_t *)items->data[INDEX] + first;
    mt_prefetch_span(items->data[INDEX] + first * 8, MT_PREFETCH_LEAD, GROUP * 8);
    mt_prefetch_span(dense, MT_PREFETCH_LEAD / 2, (size_t)(GROUP * width));
#ifdef __GNUC__
#pragma GCC unroll 8
#endif
    for (int k = 0; k < GROUP; k++) {
        int64_t position;
        if (looks_ahead) /* This index is not checked yet, but a prefetch never faults. */
            mt_prefetch_span(frame, (uintptr_t)index[k + LOOK_AHEAD] * (uintptr_t)width, 1);
        if (!mt_lookup_position(lookup, index[k], &position))
            return false;
        act(dense + k * width, frame + position * width, (size_t)width);
    }
    return true;
}

/* Random reads wait on memory, so the shorter the loop, the more of them are under way at once. */
MT_INLINE bool visit_plain(const line *items, mt_lookup lookup, element_action act, int64_t width)
{
    const int64_t *strides = items->strides;
    if (strides[DENSE] != width || strides[FRAME] != 0 || strides[INDEX] != 8 ||
        lookup.stride != width)
        return visit(items, lookup, act, width);
    lookup.stride = width;
    line rest = *items;
    int64_t k = 0;
    for (; lookup.length > CACHED_LENGTH && k + GROUP + LOOK_AHEAD <= rest.count; k += GROUP)
        if (!visit_group(&rest, k, lookup, act, width, true))
            return false;
    for (; k + GROUP <= rest.count; k += GROUP)
        if (!visit_group(&rest, k, lookup, act, width, false))
            return false;
    rest.data[DENSE] += k * width;
    rest.data[INDEX] += k * 8;
    rest.count -= k;
    return visit_strided(&rest, lookup, act, width, width, 0, 8);
}

MT_INLINE bool visit_by_width(const line *items, mt_lookup lookup, element_action act)
{
    switch (items->width) {
    case 1:
        return visit_plain(items, lookup, act, 1);
    case 2:
        return visit(items, lookup, act, 2);
    case 3:
        return visit(items, lookup, act, 3);
    case 4:
        return visit_plain(items, lookup, act, 4);
    case 8:
        return visit_plain(items, lookup, act, 8);
    case 12:
        return visit(items, lookup, act, 12);
    case 16:
        return visit(items, lookup, act, 16);
    default:
        return visit(items, lookup, act, items->width);
    }
}

static inline void read_element(char *dense, char *picked, size_t width)
{
    memcpy(dense, picked, width);
}

static inline void write_element(char *dense, char *picked, size_t width)
{
    memcpy(picked, dense, width);
}

static inline void leave_element(char *dense, char *picked, size_t width)
{
    (void)dense, (void)picked, (void)width;
}

static bool check_line(const line *items, mt_lookup lookup)
{
    return visit(items, lookup, leave_element, 0);
}

static bool gather_line(const line *items, mt_lookup lookup)
{
    return visit_by_width(items, lookup, read_element);
}

static bool scatter_line(const line *items, mt_lookup lookup)
{
    return visit_by_width(items, lookup, write_element);
}

/* Signed integers add as unsigned ones, which wrap, and complex numbers as runs of two parts. */
#define DEFINE_ADDITION(name, type, sum)                                                      \
    static inline void add_##name(char *dense, char *picked, size_t width)                    \
    {                                                                                         \
        type *totals = (type *)picked;                                                        \
        for (size_t k = 0; k < width / sizeof(type); k++) {                                   \
            type a = totals[k], b = ((const type *)dense)[k];                                 \
            totals[k] = (type)(sum);                                                          \
        }                                                                                     \
    }                                                                                         \
    static bool add_##name##_line(const line *items, mt_lookup lookup)                        \
    {                                                                                         \
        return items->width == sizeof(type) ? visit(items, lookup, add_##name, sizeof(type))  \
                                            : visit(items, lookup, add_##name, items->width); \
    }

DEFINE_ADDITION(truths, uint8_t, a || b)
DEFINE_ADDITION(u8, uint8_t, a + b)
DEFINE_ADDITION(u16, uint16_t, a + b)
DEFINE_ADDITION(u32, uint32_t, a + b)
DEFINE_ADDITION(u64, uint64_t, a + b)
DEFINE_ADDITION(f32, float, a + b)
DEFINE_ADDITION(f64, double, a + b)

static line_action addition_for(mt_dtype dtype)
{
    int64_t size = mt_dtype_size(mt_dtype_real(dtype));
    if (mt_dtype_is(dtype, MT_KIND_INEXACT))
        return size == 4 ? add_f32_line : add_f64_line;
    if (size == 1)
        return dtype == MT_BOOL ? add_truths_line : add_u8_line;
    return size == 2 ? add_u16_line : size == 4 ? add_u32_line : add_u64_line;
}

typedef struct walk {
    mt_iterator iterator;
    line_action act;
    mt_lookup lookup;
    int64_t width;
    mt_dtype index_dtype;
    atomic_bool failed;
} walk;

static bool walk_tile(const walk *job, const mt_cursor *at)
{
    const int64_t *strides = at->column_strides;
    line items = {{at->data[DENSE], at->data[FRAME], at->data[INDEX]},
                  at->row_strides,
                  at->rows,
                  at->columns * job->width};
    if (strides[INDEX] == 0 && strides[DENSE] == job->width && strides[FRAME] == job->width)
        return job->act(&items, job->lookup);
    items.width = job->width;
    /* Long lines are quicker. Where the index changes only one way, running down the columns
     * leaves the same write last on each element. */
    bool downwards = at->columns < 8 && at->rows > at->columns &&
                     (strides[INDEX] == 0 || at->row_strides[INDEX] == 0);
    const int64_t *steps = downwards ? strides : at->row_strides;
    if (!downwards) {
        items.strides = strides;
        items.count = at->columns;
    }
    for (int64_t k = 0; k < (downwards ? at->columns : at->rows); k++) {
        for (int operand = 0; operand < OPERANDS; operand++)
            items.data[operand] = at->data[operand] + k * steps[operand];
        if (!job->act(&items, job->lookup))
            return false;
    }
    return true;
}

/* Walks a tile of up to a block, with int64 copies in place of its indices. */
static bool walk_converted(const walk *job, const mt_cursor *at)
{
    const int64_t *down = at->row_strides, *across = at->column_strides;
    mt_tile indices = {at->data[INDEX],
                       job->index_dtype,
                       down[INDEX] ? at->rows : 1,
                       across[INDEX] ? at->columns : 1,
                       down[INDEX],
                       across[INDEX]};
    int64_t block[MT_INDEX_BLOCK];
    mt_load_indices(block, &indices);
    mt_cursor copy = {
        .data = {at->data[DENSE], at->data[FRAME], (char *)block},
        .rows = at->rows,
        .columns = at->columns,
        .row_strides = (int64_t[]){down[DENSE], down[FRAME], down[INDEX] ? 8 * indices.columns : 0},
        .column_strides = (int64_t[]){across[DENSE], across[FRAME], across[INDEX] ? 8 : 0},
    };
    return walk_tile(job, &copy);
}

static void walk_part(void *data, int64_t task, int worker)
{
    (void)worker;
    walk *job = data;
    bool converts = job->index_dtype != MT_INT64;
    int64_t first = task * ELEMENTS_PER_TASK;
    int64_t end = first + mt_min(job->iterator.size - first, ELEMENTS_PER_TASK);
    for (int64_t count; first < end; first += count) {
        count = converts ? mt_min(end - first, MT_INDEX_BLOCK) : end - first;
        mt_cursor at;
        for (mt_cursor_start(&at, &job->iterator, first, first + count); mt_cursor_next(&at);)
            if (!(converts ? walk_converted(job, &at) : walk_tile(job, &at)))
                atomic_store(&job->failed, true);
    }
}

static mt_status walk_all(mt_context *context, const mt_view *const *views, mt_shape shape,
                          mt_lookup lookup, line_action act)
{
    walk job;
    mt_iterator_init(&job.iterator, views, OPERANDS, shape, MT_ORDER_LOGICAL);
    job.act = act;
    job.lookup = lookup;
    job.width = mt_dtype_size(views[DENSE]->dtype);
    job.index_dtype = views[INDEX]->dtype;
    atomic_init(&job.failed, false);
    /* Writes stay in order on one thread, since indices may repeat. */
    int64_t size = job.iterator.size;
    int workers = act == gather_line || act == check_line ? mt_workers_for(context, size) : 1;
    MT_TRY(mt_parallel(context, mt_divide_up(size, ELEMENTS_PER_TASK), workers, walk_part, &job));
    return atomic_load(&job.failed) ? MT_INVALID : MT_OK;
}

mt_status mt_pick_plan_walk(mt_context *context, const mt_pick_plan *plan, const mt_view *dense,
                            mt_motion motion)
{
    const mt_view *views[OPERANDS] = {dense, &plan->frame, &plan->index};
    line_action act = motion == MT_MOTION_GATHER    ? gather_line
                      : motion == MT_MOTION_SCATTER ? scatter_line
                                                    : addition_for(dense->dtype);
    return walk_all(context, views, mt_shape_of_dims(&plan->shape), plan->lookup, act);
}

mt_status mt_pick_plan_check(mt_context *context, const mt_pick_plan *plan)
{
    const mt_view *index = &plan->index, *views[OPERANDS] = {index, index, index};
    mt_lookup in_place = {plan->lookup.base, plan->lookup.length, 0};
    return walk_all(context, views, mt_shape_of(index), in_place, check_line);
}
