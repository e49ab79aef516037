#include "ops/sort_keys.h"

#include "base/checked.h"
#include "base/parallel.h"

#include <string.h>

enum {
    STRETCH = 4096,      /* of keys, which stays in the nearest cache */
    TASK_KEYS = 1 << 17, /* this many sort in under a millisecond */
    WORTH_A_LOOK = 2048,
    WAITING_RANGES = 64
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

/* The part of a tile from element `done` on: a stretch of a lone row, or else all of it. */
static mt_tile next_stretch(const mt_tile *tile, int64_t done)
{
    return tile->rows == 1 ? mt_tile_part(tile, 0, done, 1, STRETCH) : *tile;
}

mt_status mt_pack_keys(mt_context *context, void *keys, const mt_tile *source,
                       const mt_key_format *format, bool *is_lossy)
{
    for (int64_t done = 0, count = 0; done < source->rows * source->columns; done += count) {
        mt_tile part = next_stretch(source, done);
        char *at = (char *)keys + done * format->loops->size;
        count = part.rows * part.columns;
        mt_pack(at, format->dtype, &part);
        if (format->loops->encode(at, count, mt_dtypes[format->dtype].kind, format->descending) &&
            is_lossy)
            *is_lossy = true;
        MT_TRY(mt_poll_unless_task(context, count));
    }
    return MT_OK;
}

mt_status mt_unpack_keys(mt_context *context, const mt_tile *target, void *keys,
                         const mt_key_format *format)
{
    for (int64_t done = 0, count = 0; done < target->rows * target->columns; done += count) {
        mt_tile part = next_stretch(target, done);
        char *at = (char *)keys + done * format->loops->size;
        count = part.rows * part.columns;
        format->loops->decode(at, count, mt_dtypes[format->dtype].kind, format->descending);
        if (keys != target->data)
            mt_unpack(&part, at, format->dtype);
        MT_TRY(mt_poll_unless_task(context, count));
    }
    return MT_OK;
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

/* Short ranges, gathered for the threads. */
typedef struct queue {
    const mt_key_loops *loops;
    int count, workers;
    range ranges[WAITING_RANGES];
} queue;

static void sort_waiting(void *shared, int64_t index, int worker)
{
    const queue *waiting = shared;
    (void)worker;
    sort_range(waiting->loops, waiting->ranges[index]);
}

static mt_status drain(mt_context *context, queue *waiting)
{
    int count = waiting->count;
    waiting->count = 0;
    return mt_parallel(context, count, waiting->workers, sort_waiting, waiting);
}

static mt_status sort_long_range(mt_context *context, queue *waiting, range part)
{
    while (part.count > TASK_KEYS) {
        MT_TRY(mt_poll(context, part.count));
        if (is_sorted(waiting->loops, &part))
            return MT_OK;
        range longer = split(waiting->loops, &part);
        MT_TRY(sort_long_range(context, waiting, part));
        part = longer;
    }
    waiting->ranges[waiting->count++] = part;
    /* One thread sorts a range at once, while it is in the cache. */
    if (waiting->workers == 1 || waiting->count == WAITING_RANGES)
        return drain(context, waiting);
    return MT_OK;
}

static int bit_length(uint64_t value)
{
#ifdef __GNUC__
    return value == 0 ? 0 : 64 - __builtin_clzll(value);
#else
    int bits = 0;
    for (; value != 0; value /= 2)
        bits++;
    return bits;
#endif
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
    queue waiting;
    waiting.loops = loops;
    waiting.count = 0;
    waiting.workers = mt_workers_for(context, count);
    MT_TRY(sort_long_range(context, &waiting, all));
    MT_TRY(drain(context, &waiting));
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
