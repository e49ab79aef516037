#include "ops/sort/keys.h"

#include "base/bits.h"
#include "base/checked.h"
#include "base/parallel.h"

#include <stdatomic.h>
#include <string.h>

enum {
    STRETCH = 8192,      /* of keys, which stays in the nearer caches */
    TASK_KEYS = 1 << 17, /* this many sort in under a millisecond */
    WORTH_A_LOOK = 2048,
    MOST_RANGES = 64
};

mt_key_format mt_key_format_of(mt_dtype dtype, bool wide, bool descending)
{
    const mt_sort_kernels *kernels = mt_sort();
    wide = wide || mt_dtype_size(dtype) == 8;
    mt_key_format format = {wide ? &kernels->wide : &kernels->narrow, dtype, descending};
    if (mt_dtype_is(dtype, MT_KIND_FLOAT))
        format.dtype = wide ? MT_FLOAT64 : MT_FLOAT32;
    else if (mt_dtype_size(dtype) < format.loops->size)
        format.dtype = wide ? MT_INT64 : MT_INT32;
    return format;
}

/* Turning a tile into keys, or back. */
typedef struct coding {
    const mt_tile *tile;
    char *keys;
    const mt_key_format *format;
    bool unpacks;
    atomic_bool is_lossy;
} coding;

/* A stretch of a lone row, or else all of the tile. */
static void code_stretch(void *shared, int64_t index, int worker)
{
    (void)worker;
    coding *job = shared;
    const mt_key_format *format = job->format;
    mt_tile part =
        job->tile->rows == 1 ? mt_tile_part(job->tile, 0, index * STRETCH, 1, STRETCH) : *job->tile;
    char *at = job->keys + index * STRETCH * format->loops->size;
    int64_t count = part.rows * part.columns;
    mt_kind kind = mt_dtypes[format->dtype].kind;
    if (job->unpacks) {
        format->loops->decode(at, count, kind, format->descending);
        if (at != part.data)
            mt_unpack(&part, at, format->dtype);
        return;
    }
    mt_pack(at, format->dtype, &part);
    if (format->loops->encode(at, count, kind, format->descending))
        atomic_store_explicit(&job->is_lossy, true, memory_order_relaxed);
}

static mt_status code(mt_context *context, coding *job)
{
    int64_t size = job->tile->rows * job->tile->columns;
    int64_t stretches = job->tile->rows == 1 ? mt_divide_up(size, STRETCH) : size > 0;
    if (context && stretches > 1)
        return mt_parallel(context, stretches, mt_workers_for(context, size), code_stretch, job);
    for (int64_t index = 0; index < stretches; index++)
        code_stretch(job, index, 0);
    return mt_poll_unless_task(context, size);
}

mt_status mt_pack_keys(mt_context *context, void *keys, const mt_tile *source,
                       const mt_key_format *format, bool *is_lossy)
{
    coding job = {source, keys, format, false, false};
    MT_TRY(code(context, &job));
    if (is_lossy && atomic_load(&job.is_lossy))
        *is_lossy = true;
    return MT_OK;
}

mt_status mt_unpack_keys(mt_context *context, const mt_tile *target, void *keys,
                         const mt_key_format *format)
{
    return code(context, &(coding){target, keys, format, true, false});
}

/* Keys that are still to be sorted among themselves. */
typedef struct range {
    char *keys;
    int64_t count, wanted;
    int64_t low, high; /* no key is outside these */
    int guesses;       /* left before pivots halve the bounds instead, which ends within 64 steps */
} range;

/* Looking at a long range costs little, and spares ordered input and runs of one value. */
static bool is_sorted(const mt_key_loops *loops, const range *part)
{
    return part->count < 2 || part->wanted <= 0 || part->low == part->high ||
           (part->count >= WORTH_A_LOOK && loops->is_ascending(part->keys, part->count));
}

/* Leaves the shorter side in `part` and returns the longer, so that recursion stays shallow. */
static range split(const mt_key_loops *loops, range *part)
{
    int64_t pivot = part->low + (int64_t)(((uint64_t)part->high - (uint64_t)part->low) / 2);
    if (part->guesses-- > 0)
        pivot = mt_min(loops->choose_pivot(part->keys, part->count), part->high - 1);
    int64_t before = loops->partition(part->keys, part->count, pivot);
    range front = *part, back = *part;
    front.count = before;
    front.high = pivot;
    back.keys += before * loops->size;
    back.count -= before;
    back.wanted -= before;
    back.low = pivot + 1;
    *part = front.count < back.count ? front : back;
    return front.count < back.count ? back : front;
}

static void sort_range(const mt_key_loops *loops, range part)
{
    while (!is_sorted(loops, &part)) {
        if (part.count <= loops->few) {
            loops->sort_few(part.keys, part.count);
            return;
        }
        range longer = split(loops, &part);
        sort_range(loops, part);
        part = longer;
    }
}

/* One thread goes depth first, so that it sorts a range while that is in the cache. */
static mt_status sort_alone(mt_context *context, const mt_key_loops *loops, range part)
{
    while (part.count > TASK_KEYS && !is_sorted(loops, &part)) {
        MT_TRY(mt_poll(context, part.count));
        range longer = split(loops, &part);
        MT_TRY(sort_alone(context, loops, part));
        part = longer;
    }
    if (part.count <= TASK_KEYS)
        sort_range(loops, part);
    return mt_poll(context, part.count);
}

/* Ranges for the threads. Each round splits every long one, and the last sorts them all: threads
 * wait for each other at the end of a round, the longer the less alike its tasks are. */
typedef struct generation {
    const mt_key_loops *loops;
    int count;
    range ranges[MOST_RANGES];
} generation;

static void split_range(void *shared, int64_t index, int worker)
{
    generation *all = shared;
    range *part = &all->ranges[index], *rest = &all->ranges[all->count + index];
    (void)worker;
    rest->count = 0;
    if (part->count <= TASK_KEYS)
        return;
    if (is_sorted(all->loops, part))
        part->count = 0;
    else
        *rest = split(all->loops, part);
}

static void finish_range(void *shared, int64_t index, int worker)
{
    const generation *all = shared;
    (void)worker;
    sort_range(all->loops, all->ranges[index]);
}

/* Keeps the first `made` ranges that are not empty, longest first. */
static void rank_ranges(generation *all, int made)
{
    all->count = 0;
    for (int k = 0; k < made; k++) {
        range next = all->ranges[k];
        if (next.count == 0)
            continue;
        int at = all->count++;
        for (; at > 0 && all->ranges[at - 1].count < next.count; at--)
            all->ranges[at] = all->ranges[at - 1];
        all->ranges[at] = next;
    }
}

static mt_status sort_together(mt_context *context, generation *all, int workers)
{
    while (all->count > 0 && all->ranges[0].count > TASK_KEYS) {
        if (2 * all->count > MOST_RANGES) {
            generation half = {.loops = all->loops, .count = all->count / 2};
            all->count -= half.count;
            memcpy(half.ranges, all->ranges + all->count, (size_t)half.count * sizeof(range));
            MT_TRY(sort_together(context, &half, workers));
        }
        MT_TRY(mt_parallel(context, all->count, workers, split_range, all));
        MT_TRY(mt_poll(context, (int64_t)all->count * TASK_KEYS));
        rank_ranges(all, 2 * all->count);
    }
    return mt_parallel(context, all->count, workers, finish_range, all);
}

static int bit_length(uint64_t value)
{
    return value == 0 ? 0 : 64 - mt_leading_zeros(value);
}

mt_status mt_sort_keys(mt_context *context, const mt_key_loops *loops, void *keys, int64_t count,
                       int64_t wanted)
{
    if (count <= loops->few) {
        loops->sort_few(keys, count);
        return mt_poll_unless_task(context, count);
    }
    range all = {
        keys, count, wanted, -loops->highest - 1, loops->highest, 2 * bit_length((uint64_t)count)};
    if (!context) {
        sort_range(loops, all);
        return MT_OK;
    }
    int workers = count > TASK_KEYS ? mt_workers_for(context, count) : 1;
    if (workers == 1)
        return sort_alone(context, loops, all);
    MT_TRY(sort_together(context, &(generation){loops, 1, {all}}, workers));
    return mt_poll(context, count);
}

/* An order is found by sorting entries that hold a position in their low bits, and above it as much
 * of the key as fits. Entries that tie on those bits are then sorted again, on the bits after. */
typedef struct ordering {
    mt_context *context;
    const mt_key_loops *loops;
    const int64_t *keys;
    int position_bits;
    int64_t position_mask;
} ordering;

static mt_status refine(const ordering *job, int64_t *entries, int64_t count, int64_t wanted);

static mt_status refine_ties(const ordering *job, int64_t *entries, int64_t count, int64_t wanted)
{
    /* What ties with the last wanted entry may be anywhere after it. */
    int64_t end = wanted, last = entries[wanted - 1] | job->position_mask;
    for (int64_t i = wanted; i < count; i++)
        if (entries[i] <= last)
            entries[end++] = entries[i];
    MT_TRY(mt_sort_keys(job->context, job->loops, entries + wanted, end - wanted, end - wanted));
    for (int64_t first = 0, next = 1; first < end; first = next++) {
        while (next < end && (entries[next] ^ entries[first]) <= job->position_mask)
            next++;
        if (next - first > 1)
            MT_TRY(refine(job, entries + first, next - first, mt_min(next, wanted) - first));
        MT_TRY(mt_poll_in_pass(job->context, first));
    }
    return MT_OK;
}

/* The entries arrive in order of position. */
static mt_status refine(const ordering *job, int64_t *entries, int64_t count, int64_t wanted)
{
    const int64_t *keys = job->keys, mask = job->position_mask;
    int64_t low = INT64_MAX, high = INT64_MIN;
    bool is_shuffled = false;
    for (int64_t i = 0; i < count; i++) {
        int64_t key = keys[entries[i] & mask];
        is_shuffled |= key < high;
        low = mt_min(low, key);
        high = mt_max(high, key);
        MT_TRY(mt_poll_in_pass(job->context, i));
    }
    if (!is_shuffled)
        return mt_poll_unless_task(job->context, count);
    int bits = job->position_bits;
    int dropped = (int)mt_max(0, bit_length((uint64_t)high - (uint64_t)low) + bits - 63);
    for (int64_t i = 0; i < count; i++) {
        int64_t position = entries[i] & mask;
        uint64_t leading = ((uint64_t)keys[position] - (uint64_t)low) >> dropped;
        entries[i] = (int64_t)(leading << bits) | position;
        MT_TRY(mt_poll_in_pass(job->context, i));
    }
    MT_TRY(mt_sort_keys(job->context, job->loops, entries, count, wanted));
    return dropped > 0 ? refine_ties(job, entries, count, wanted) : MT_OK;
}

/* A counting sort, if the keys are many and close together, as labels and bytes are. */
static bool order_by_counting(int64_t *order, const int64_t *keys, int64_t count)
{
    enum {
        MOST_VALUES = 1024
    };
    int64_t low = INT64_MAX, high = INT64_MIN, next[MOST_VALUES + 1];
    if (count < MOST_VALUES)
        return false;
    for (int64_t i = 0; i < count; i++) {
        low = mt_min(low, keys[i]);
        high = mt_max(high, keys[i]);
        if ((uint64_t)high - (uint64_t)low >= MOST_VALUES)
            return false;
    }
    memset(next, 0, sizeof next);
    for (int64_t i = 0; i < count; i++)
        next[keys[i] - low + 1]++;
    for (int value = 1; value < MOST_VALUES; value++)
        next[value] += next[value - 1];
    for (int64_t i = 0; i < count; i++)
        order[next[keys[i] - low]++] = i;
    return true;
}

mt_status mt_order_keys(mt_context *context, int64_t *order, const int64_t *keys, int64_t count,
                        int64_t wanted)
{
    if (order_by_counting(order, keys, count))
        return mt_poll_unless_task(context, count);
    int bits = bit_length((uint64_t)count);
    ordering job = {context, &mt_sort()->wide, keys, bits, (INT64_C(1) << bits) - 1};
    for (int64_t i = 0; i < count; i++) {
        order[i] = i;
        MT_TRY(mt_poll_in_pass(context, i));
    }
    MT_TRY(refine(&job, order, count, wanted));
    for (int64_t i = 0; i < wanted; i++)
        order[i] &= job.position_mask;
    return MT_OK;
}

int64_t mt_count_keys_below(const mt_key_loops *loops, const void *keys, int64_t count, int64_t key)
{
    int64_t low = 0, high = count;
    while (low < high) {
        int64_t middle = low + (high - low) / 2;
        int64_t probe =
            loops->size == 4 ? ((const int32_t *)keys)[middle] : ((const int64_t *)keys)[middle];
        if (probe < key)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}
