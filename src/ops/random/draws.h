/* What the files of this folder share. */
#ifndef MT_OPS_RANDOM_DRAWS_H
#define MT_OPS_RANDOM_DRAWS_H

#include "base/checked.h"
#include "ops/random.h"

MT_HIDE_BEGIN

/* Elements are drawn this many at a time, on the stack. */
#define MT_DRAW_CHUNK 512

/* The generator after `count` draws of `size` bytes, at a whole block. */
static inline mt_philox mt_philox_after(mt_philox generator, int64_t count, int64_t size)
{
    generator.position += (uint64_t)mt_divide_up(count, MT_PHILOX_BYTES / size);
    return generator;
}

/* Sets `count` numbers, at most MT_DRAW_CHUNK, from a 64-bit word each. Number i is uniform from 0
 * to `span` - i * `shrink`. `to` has room for a whole chunk. */
void mt_draw_bounded(uint64_t *to, mt_philox from, int64_t count, uint64_t span, uint64_t shrink);

/* Fill `count` draws of a sample without replacement or weights, and of one with weights. */
mt_status mt_draw_distinct(mt_context *context, mt_philox from, int64_t *to, int64_t count,
                           const mt_sample *sample);
mt_status mt_draw_weighted(mt_context *context, mt_philox from, int64_t *to, int64_t count,
                           const mt_sample *sample);

MT_HIDE_END

#endif
