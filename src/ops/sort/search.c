/* A batch of binary searches advances a step at a time, so that their cache misses overlap. */
#include "ops/sort/search.h"

#include "base/checked.h"
#include "base/memory.h"
#include "core/iterator.h"
#include "core/scalar.h"
#include "ops/reduce/reducers.h"
#include "ops/sort/keys.h"

#include <math.h>
#include <string.h>

enum {
    BATCH = 256,
    CACHED_KEYS = 1 << 14,
    SEARCHES_PER_COPY = 16 /* keys are made of all the sorted values if 1 in this many is sought */
};

typedef struct plan {
    const mt_search *search;
    mt_key_format format;
    int64_t length;
    bool is_exact; /* the keys are the sorted 64-bit integers, which no common dtype would hold */
    int64_t *keys; /* of every sorted value, or NULL if each is fetched when it is needed */
} plan;

static mt_status follow_sorter(mt_context *context, const plan *job, int64_t *position)
{
    const mt_view *sorter = job->search->sorter;
    mt_scalar entry = mt_scalar_load(sorter->dtype, sorter->data + *position * sorter->strides[0]);
    int base = job->search->base;
    if (entry.kind != MT_KIND_SIGNED || entry.integer < base || entry.integer - base >= job->length)
        return mt_fail(context, MT_INVALID, "sorter holds %s, which is not from %d to %lld",
                       mt_scalar_text(entry).text, base, (long long)(job->length - 1 + base));
    *position = entry.integer - base;
    return MT_OK;
}

/* The keys of the sorted values at up to a batch of `positions`, each moved on by `offset`. */
static mt_status fetch_keys(mt_context *context, const plan *job, int64_t *keys,
                            const int64_t *positions, int64_t count, int64_t offset)
{
    const mt_view *sorted = job->search->sorted;
    int64_t elements[BATCH], size = mt_dtype_size(sorted->dtype);
    for (int64_t i = 0; i < count; i++) {
        int64_t position = positions[i] + offset;
        if (job->search->sorter)
            MT_TRY(follow_sorter(context, job, &position));
        memcpy((char *)elements + i * size, sorted->data + position * sorted->strides[0],
               (size_t)size);
    }
    mt_tile fetched = {(char *)elements, sorted->dtype, 1, count, 0, size};
    return mt_pack_keys(context, keys, &fetched, &job->format, NULL);
}

static mt_status fetch_all_keys(mt_context *context, const plan *job)
{
    const mt_view *sorted = job->search->sorted;
    if (!job->search->sorter) {
        mt_tile all = {sorted->data, sorted->dtype, 1, job->length, 0, sorted->strides[0]};
        return mt_pack_keys(context, job->keys, &all, &job->format, NULL);
    }
    int64_t steps[BATCH];
    for (int i = 0; i < BATCH; i++)
        steps[i] = i;
    for (int64_t done = 0; done < job->length; done += BATCH)
        MT_TRY(fetch_keys(context, job, job->keys + done, steps, mt_min(BATCH, job->length - done),
                          done));
    return MT_OK;
}

/* Each answer is one of the `span` from found[i] on. This halves them until one is left. */
static mt_status narrow_batch(mt_context *context, const plan *job, int64_t *found,
                              const int64_t *bounds, int64_t count, int64_t span)
{
    int64_t probes[BATCH];
    for (; span > 1; span -= span / 2) {
        int64_t half = span / 2;
        if (job->keys)
            for (int64_t i = 0; i < count; i++)
                probes[i] = job->keys[found[i] + half - 1];
        else
            MT_TRY(fetch_keys(context, job, probes, found, count, half - 1));
        for (int64_t i = 0; i < count; i++)
            found[i] += half & -(int64_t)(probes[i] < bounds[i]);
    }
    return MT_OK;
}

/* Among keys that are in the cache it is quicker to keep four searches in registers. */
static void finish_four(const int64_t *keys, int64_t *found, const int64_t *bounds, int64_t span)
{
    int64_t a = found[0], b = found[1], c = found[2], d = found[3];
    for (; span > 1; span -= span / 2) {
        int64_t half = span / 2;
        const int64_t *probes = keys + half - 1;
        a += half & -(int64_t)(probes[a] < bounds[0]);
        b += half & -(int64_t)(probes[b] < bounds[1]);
        c += half & -(int64_t)(probes[c] < bounds[2]);
        d += half & -(int64_t)(probes[d] < bounds[3]);
    }
    found[0] = a, found[1] = b, found[2] = c, found[3] = d;
}

/* To be after its equals, a key sought is raised by one; the highest cannot be, and is after
 * everything. */
static mt_status search_batch(mt_context *context, const plan *job, int64_t *found,
                              const int64_t *sought, int64_t count)
{
    int64_t bounds[BATCH], least = INT64_MAX, greatest = INT64_MIN;
    int64_t first = 0, last = job->length, base = job->search->base;
    bool after_equals = job->search->after_equals;
    for (int64_t i = 0; i < count; i++) {
        bounds[i] = sought[i] + (after_equals & (sought[i] < INT64_MAX));
        least = mt_min(least, bounds[i]);
        greatest = mt_max(greatest, bounds[i]);
    }
    /* Values that are sought in order lie close together, which spares most of the steps. */
    if (job->keys) {
        first = mt_count_keys_below(job->format.loops, job->keys, last, least);
        last = mt_count_keys_below(job->format.loops, job->keys, last, greatest);
    }
    for (int64_t i = 0; i < count; i++)
        found[i] = first;
    int64_t span = last - first + 1;
    if (job->keys && span <= CACHED_KEYS && count % 4 == 0)
        for (int64_t i = 0; i < count; i += 4)
            finish_four(job->keys, found + i, bounds + i, span);
    else
        MT_TRY(narrow_batch(context, job, found, bounds, count, span));
    for (int64_t i = 0; after_equals && greatest == INT64_MAX && i < count; i++)
        found[i] = sought[i] == INT64_MAX ? job->length : found[i];
    for (int64_t i = 0; base != 0 && i < count; i++)
        found[i] += base;
    return mt_poll(context, 16 * count);
}

/* The sorted dtype's value that has the same place as `value`, or else -1 or 1 if that place is
 * before or after all of them. */
static int nearest_whole(mt_context *context, const plan *job, mt_scalar value, int64_t *whole)
{
    mt_dtype dtype = job->search->sorted->dtype;
    if (value.kind == MT_KIND_FLOAT)
        value.re = job->search->after_equals ? floor(value.re) : ceil(value.re);
    *whole = 0;
    if (mt_scalar_fits(value, dtype) && mt_scalar_store(context, value, dtype, whole) == MT_OK)
        return 0;
    return mt_scalar_to_double(value) < 0 ? -1 : 1;
}

static mt_status search_exactly(mt_context *context, const plan *job, int64_t *found,
                                const mt_view *values, const mt_iterator *walk, int64_t first)
{
    int64_t count = mt_min(BATCH, walk->size - first), wholes[BATCH], sought[BATCH];
    int sides[BATCH];
    for (int64_t i = 0; i < count; i++) {
        char *element[MT_MAX_OPERANDS];
        mt_iterator_locate(walk, first + i, element);
        sides[i] = nearest_whole(context, job, mt_scalar_load(values->dtype, *element), &wholes[i]);
    }
    mt_tile tile = {(char *)wholes, job->search->sorted->dtype, 1, count, 0, sizeof *wholes};
    MT_TRY(mt_pack_keys(context, sought, &tile, &job->format, NULL));
    MT_TRY(search_batch(context, job, found, sought, count));
    for (int64_t i = 0; i < count; i++)
        if (sides[i] != 0)
            found[i] = job->search->base + (sides[i] > 0 ? job->length : 0);
    return MT_OK;
}

static mt_status search_all(mt_context *context, const plan *job, int64_t *found,
                            const mt_view *values)
{
    int64_t sought[BATCH] = {0};
    mt_iterator walk;
    mt_cursor at;
    if (job->keys)
        MT_TRY(fetch_all_keys(context, job));
    mt_iterator_init(&walk, &values, 1, mt_shape_of(values), MT_ORDER_LOGICAL);
    for (int64_t first = 0; first < walk.size; first += BATCH) {
        if (job->is_exact) {
            MT_TRY(search_exactly(context, job, found + first, values, &walk, first));
            continue;
        }
        int64_t count = mt_min(BATCH, walk.size - first);
        for (mt_cursor_start(&at, &walk, first, first + count); mt_cursor_next(&at);) {
            mt_tile tile = {at.data[0], values->dtype,     at.rows,
                            at.columns, at.row_strides[0], at.column_strides[0]};
            MT_TRY(mt_pack_keys(context, sought + at.position - first, &tile, &job->format, NULL));
        }
        MT_TRY(search_batch(context, job, found + first, sought, count));
    }
    return MT_OK;
}

static mt_status check_search(mt_context *context, const mt_view *values, const mt_search *search)
{
    const mt_view *sorted = search->sorted, *sorter = search->sorter;
    MT_TRY(mt_check_computable(context, sorted->dtype, true));
    MT_TRY(mt_check_computable(context, values->dtype, true));
    if (sorted->ndim != 1)
        return mt_fail(context, MT_INVALID, "the sorted tensor must have one axis, got shape %s",
                       MT_SHAPE_TEXT(sorted));
    if (sorted->shape[0] == INT64_MAX)
        return mt_fail(context, MT_INVALID, "the position after shape %s does not fit in int64",
                       MT_SHAPE_TEXT(sorted));
    if (sorter && (!mt_dtype_is(sorter->dtype, MT_KIND_INTEGER) ||
                   !mt_shape_equal(mt_shape_of(sorter), mt_shape_of(sorted))))
        return mt_fail(context, MT_INVALID,
                       "sorter must be integers of shape %s, got %s of shape %s",
                       MT_SHAPE_TEXT(sorted), mt_dtype_name(sorter->dtype), MT_SHAPE_TEXT(sorter));
    return MT_OK;
}

mt_status mt_op_searchsorted(mt_context *context, mt_view *result, const mt_view *values,
                             const mt_search *search)
{
    MT_TRY(check_search(context, values, search));
    mt_dtype own = search->sorted->dtype, common = mt_dtype_promote(own, values->dtype);
    bool is_exact = (own == MT_INT64 || own == MT_UINT64) && common == MT_FLOAT64 &&
                    (search->by_value || mt_dtype_is(values->dtype, MT_KIND_INTEGER));
    plan job = {search, mt_key_format_of(is_exact ? own : common, true, false),
                search->sorted->shape[0], is_exact, NULL};
    MT_TRY(mt_view_create(context, result, MT_INT64, mt_shape_of(values)));
    if (job.length / SEARCHES_PER_COPY < mt_view_size(values)) {
        job.keys = mt_allocate(context, mt_saturating_multiply(job.length, sizeof *job.keys));
        if (!job.keys)
            return mt_view_keep_if(context, result, MT_NO_MEMORY);
    }
    mt_status status = search_all(context, &job, (int64_t *)result->data, values);
    mt_deallocate(context, job.keys);
    return mt_view_keep_if(context, result, status);
}
