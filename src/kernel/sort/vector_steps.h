/* The steps of quicksort on vectors. Included once for each KEY_BITS. */

#define WORDS (KEY_BITS / 32) /* in a key */
#define LANES (8 / WORDS)

enum {
    SIZED(FEW) = 16 * LANES
};

/* The network is a bitonic sort in which key k is in lane k / count of vector k % count. Near keys
 * are then in different vectors, and most comparisons need no shuffle. */

/* Sorts each bitonic run of 2^`stages` vectors. */
MT_INLINE void SIZED(settle_vectors)(lanes *v, int count, int stages)
{
    UNROLLED
    for (int stage = 3; stage >= 0; stage--) {
        UNROLLED
        for (int i = 0; i < 16; i++)
            if (stage < stages && i < count && !(i >> stage & 1))
                SIZED(order)(&v[i], &v[i + (1 << stage)]);
    }
}

/* Merges sorted runs of vectors into runs of 2^`stages`. */
MT_INLINE void SIZED(merge_vectors)(lanes *v, int count, int stages)
{
    UNROLLED
    for (int i = 0; i < 16; i++)
        if (i < count && !(i >> (stages - 1) & 1))
            SIZED(order)(&v[i], &v[i ^ ((1 << stages) - 1)]);
    SIZED(settle_vectors)(v, count, stages - 1);
}

/* Compares `a` with `b` shuffled by `bits`; the lanes with `high_bit` take the greater into `a`. */
MT_INLINE void SIZED(order_lanes)(lanes *a, lanes *b, int bits, int high_bit)
{
    lanes low = *a, high = exchange_words(*b, bits * WORDS);
    SIZED(order)(&low, &high);
    *b = exchange_words(blend_words(high, low, high_bit * WORDS), bits * WORDS);
    *a = blend_words(low, high, high_bit * WORDS);
}

/* Merges sorted runs of lanes into runs of `width`. */
MT_INLINE void SIZED(merge_lanes)(lanes *v, int stages, int width)
{
    const int count = 1 << stages;
    UNROLLED
    for (int i = 0; i < 8; i++)
        if (i < count / 2)
            SIZED(order_lanes)(&v[i], &v[count - 1 - i], width - 1, width / 2);
    UNROLLED
    for (int distance = 2; distance > 0; distance--) {
        UNROLLED
        for (int i = 0; i < 16; i++)
            if (distance <= width / 4 && i < count)
                SIZED(order_lanes)(&v[i], &v[i], distance, distance);
    }
    SIZED(settle_vectors)(v, count, stages);
}

/* Sorts 2^`stages` vectors, which are at least a square, in place. */
MT_INLINE void SIZED(run_network)(lanes *keys, int stages)
{
    const int count = 1 << stages;
    lanes v[16];
    UNROLLED
    for (int i = 0; i < 16; i++)
        v[i] = keys[i % count];
    UNROLLED
    for (int stage = 1; stage <= 4; stage++)
        if (stage <= stages)
            SIZED(merge_vectors)(v, count, stage);
    SIZED(merge_lanes)(v, stages, 2);
    SIZED(merge_lanes)(v, stages, 4);
    if (LANES == 8)
        SIZED(merge_lanes)(v, stages, 8);
    UNROLLED
    for (int i = 0; i < 16; i++) {
        if (i < count && i % LANES == 0)
            SIZED(transpose)(v + i);
        if (i < count)
            keys[i % LANES * (count / LANES) + i / LANES] = v[i];
    }
}

/* Pads the keys with the highest to fill a network. They are at least a vector. */
MT_INLINE void SIZED(sort_padded)(KEY *keys, int count, int stages)
{
    lanes v[16];
    const int last = count - LANES;
    UNROLLED
    for (int i = 0; i < 16; i++) {
        if (i >= 1 << stages)
            break;
        /* A vector that would pass the end moves back, and pads the lanes that it repeats. */
        int at = i * LANES < last ? i * LANES : last;
        v[i] = _mm256_blendv_epi8(load_lanes(keys + at), SIZED(splat)(KEY_MAX),
                                  words_within(i, (2 * i * LANES - at) * WORDS));
    }
    SIZED(run_network)(v, stages);
    lanes tail = load_lanes((const KEY *)v + last);
    UNROLLED
    for (int i = 0; i < 16; i++)
        if (i < 1 << stages)
            store_lanes(keys + (i * LANES < last ? i * LANES : last), v[i]);
    store_lanes(keys + last, tail);
}

static void SIZED(sort_few)(void *keys, int64_t count)
{
    if (count < 8)
        SIZED(sort_several)(keys, count);
    else if (LANES == 4 && count <= 4 * LANES)
        SIZED(sort_padded)(keys, (int)count, 2);
    else if (count <= 8 * LANES)
        SIZED(sort_padded)(keys, (int)count, 3);
    else
        SIZED(sort_padded)(keys, (int)count, 4);
}

/* Keys set aside from both ends make room to write. Reading always from the end that has less
 * keeps enough at both. */
static int64_t SIZED(partition)(void *values, int64_t count, int64_t pivot)
{
    enum {
        VECTORS = 4,
        STEP = VECTORS * LANES
    };
    KEY *keys = values, aside[3 * STEP];
    const lanes pivots = SIZED(splat)((KEY)pivot);
    int64_t rest = count % STEP;
    memcpy(aside, keys + count - 2 * STEP, 2 * STEP * sizeof *keys);
    memcpy(aside + 2 * STEP, keys, STEP * sizeof *keys);
    gap room = {(char *)keys, (char *)(keys + count)};
    for (KEY *low = keys + STEP, *high = keys + count - STEP - rest; low < high;) {
        const KEY *from = low;
        if ((char *)low - room.front <= room.back - (char *)high)
            low += STEP;
        else
            from = high -= STEP;
        lanes v[VECTORS];
        UNROLLED
        for (int i = 0; i < VECTORS; i++)
            v[i] = load_lanes(from + i * LANES);
        UNROLLED
        for (int i = 0; i < VECTORS; i++)
            split_words(&room, v[i], SIZED(greater)(v[i], pivots));
    }
    const KEY *next = aside + STEP - rest;
    for (int64_t i = 0; i < rest % LANES; i++, next++) {
        ptrdiff_t moved = *next > pivot ? sizeof *next : 0;
        ((KEY *)room.front)[0] = ((KEY *)room.back)[-1] = *next;
        room.front += (ptrdiff_t)sizeof *next - moved;
        room.back -= moved;
    }
    for (; next < aside + 3 * STEP; next += LANES)
        split_words(&room, load_lanes(next), SIZED(greater)(load_lanes(next), pivots));
    return (KEY *)room.front - keys;
}

#undef WORDS
#undef LANES
