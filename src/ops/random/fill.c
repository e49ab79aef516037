/* Independent draws. An element takes the next 4, 8 or 16 bytes of the generator's sequence. */
#include "base/bits.h"
#include "base/memory.h"
#include "base/parallel.h"
#include "kernel/cast.h"
#include "ops/random/draws.h"

#include <string.h>

#define TASK_SIZE (64 * MT_DRAW_CHUNK)
#define COST_EACH 8

/* An element that is drawn again takes its own block under other keys, this far apart, so that no
 * later element moves. */
#define KEY_STEP UINT64_C(0x9e3779b97f4a7c15)

static uint64_t multiply_high(uint64_t a, uint64_t b)
{
    return mt_multiply_wide(a, b).high;
}

/* Whether scaling `word` to `range` values would favour some of them (Lemire, 2019). */
static bool is_biased(uint64_t word, uint64_t range)
{
    return word * range < range && word * range < (0 - range) % range;
}

/* Draws bounded number `index` again. */
static MT_COLD uint64_t redraw(mt_philox from, int64_t index, int64_t size, uint64_t range)
{
    int64_t per_block = MT_PHILOX_BYTES / size;
    from.position += (uint64_t)(index / per_block);
    for (from.key += KEY_STEP * (uint64_t)(1 + index % per_block);; from.key += 4 * KEY_STEP) {
        uint32_t words[4];
        mt_philox_block(words, from);
        uint64_t word = (uint64_t)words[1] << 32 | words[0];
        if (!is_biased(word, range))
            return multiply_high(word, range);
    }
}

void mt_draw_bounded(uint64_t *to, mt_philox from, int64_t count, uint64_t span, uint64_t shrink)
{
    mt_randoms()->bits(to, from, count * 8);
    if (span == UINT64_MAX)
        return;
    uint64_t range = span + 1;
    for (int64_t i = 0; i < count; i++, range -= shrink)
        to[i] = is_biased(to[i], range) ? redraw(from, i, 8, range) : multiply_high(to[i], range);
}

/* Integers take 32 bits where few of them, or none, would have to be drawn again. */
static int64_t draw_size(const mt_distribution *distribution)
{
    uint64_t span = distribution->span;
    if (distribution->name == MT_POISSON)
        return distribution->lam < MT_POISSON_LARGE ? 8 : MT_PHILOX_BYTES;
    if (distribution->name != MT_INTEGERS)
        return distribution->dtype == MT_FLOAT64 ? 8 : 4;
    return span < 1 << 24 || (span <= UINT32_MAX && (span & (span + 1)) == 0) ? 4 : 8;
}

static void draw_integers(uint64_t *to, mt_philox from, int64_t count,
                          const mt_distribution *distribution)
{
    uint64_t first = distribution->first, range = distribution->span + 1;
    if (draw_size(distribution) == 8) {
        mt_draw_bounded(to, from, count, distribution->span, 0);
        for (int64_t i = 0; i < count; i++)
            to[i] += first;
        return;
    }
    _Alignas(MT_ALIGNMENT) uint32_t words[MT_DRAW_CHUNK];
    uint32_t threshold = (uint32_t)((UINT64_C(1) << 32) % range);
    mt_randoms()->bits(words, from, count * 4);
    if (mt_randoms()->integers(to, words, count, first, (uint32_t)distribution->span, threshold))
        for (int64_t i = 0; i < count; i++)
            if ((uint32_t)(words[i] * range) < threshold)
                to[i] = first + redraw(from, i, 4, range);
}

static int64_t whole_groups(int64_t count, int64_t size)
{
    return mt_divide_up(count, MT_NORMAL_GROUP / size) * (MT_NORMAL_GROUP / size);
}

/* Each round tries again for all the elements that the last one failed to draw. */
static void draw_poisson(int64_t *to, mt_philox from, int64_t count, double lam)
{
    const mt_random_kernels *kernels = mt_randoms();
    _Alignas(MT_ALIGNMENT) uint64_t words[2 * MT_DRAW_CHUNK];
    if (lam < MT_POISSON_LARGE) {
        kernels->bits(words, from, count * 8);
        kernels->poisson_small(to, words, count, lam);
        return;
    }
    int64_t attempts[MT_DRAW_CHUNK];
    int16_t places[MT_DRAW_CHUNK];
    for (int64_t i = 0; i < count; i++)
        places[i] = (int16_t)i;
    kernels->bits(words, from, whole_groups(count, MT_PHILOX_BYTES) * MT_PHILOX_BYTES);
    while (count > 0) {
        kernels->poisson_large(attempts, words, count, lam);
        int64_t failures = 0;
        for (int64_t i = 0; i < count; i++) {
            to[places[i]] = attempts[i];
            places[failures] = places[i];
            failures += attempts[i] < 0;
        }
        count = failures;
        from.key += KEY_STEP;
        for (int64_t i = 0; i < count; i++) {
            uint32_t block[4];
            mt_philox_block(
                block, (mt_philox){from.key, from.stream, from.position + (uint64_t)places[i]});
            memcpy(words + 2 * i, block, sizeof block);
        }
    }
}

static void draw_chunk(void *to, mt_philox from, int64_t count, const mt_distribution *distribution)
{
    _Alignas(MT_ALIGNMENT) uint64_t numbers[MT_DRAW_CHUNK];
    mt_dtype dtype = distribution->dtype;
    if (mt_dtype_is(dtype, MT_KIND_INTEGER)) {
        if (distribution->name == MT_POISSON)
            draw_poisson((int64_t *)numbers, from, count, distribution->lam);
        else
            draw_integers(numbers, from, count, distribution);
        mt_cast(to, dtype, numbers, MT_INT64, count);
        return;
    }
    const mt_random_kernels *kernels = mt_randoms();
    int64_t size = draw_size(distribution), bytes = whole_groups(count, size) * size;
    bool is_in_place = count == MT_DRAW_CHUNK && size == mt_dtype_size(dtype);
    const mt_random_loop *loops = distribution->name == MT_NORMAL        ? kernels->normal
                                  : distribution->name == MT_EXPONENTIAL ? kernels->exponential
                                                                         : kernels->uniform;
    kernels->bits(numbers, from, bytes);
    loops[size == 8](is_in_place ? to : numbers, numbers, bytes, &distribution->spread);
    if (!is_in_place)
        mt_cast(to, dtype, numbers, mt_dtype_widened(dtype), count);
}

typedef struct fill_job {
    const mt_distribution *distribution;
    mt_philox from;
    char *to;
    int64_t count;
} fill_job;

static void fill_part(void *argument, int64_t index, int worker)
{
    (void)worker;
    const fill_job *job = argument;
    const mt_distribution *distribution = job->distribution;
    int64_t end = index * TASK_SIZE + mt_min(TASK_SIZE, job->count - index * TASK_SIZE);
    for (int64_t done = index * TASK_SIZE; done < end; done += MT_DRAW_CHUNK)
        draw_chunk(job->to + done * mt_dtype_size(distribution->dtype),
                   mt_philox_after(job->from, done, draw_size(distribution)),
                   mt_min(MT_DRAW_CHUNK, end - done), distribution);
}

mt_status mt_random_fill(mt_context *context, mt_philox *generator, void *to, int64_t count,
                         const mt_distribution *distribution)
{
    fill_job job = {distribution, *generator, to, count};
    int workers = mt_workers_for(context, mt_saturating_multiply(count, COST_EACH));
    MT_TRY(mt_parallel(context, mt_divide_up(count, TASK_SIZE), workers, fill_part, &job));
    int64_t size = draw_size(distribution);
    int64_t used = distribution->name == MT_NORMAL ? whole_groups(count, size) : count;
    *generator = mt_philox_after(*generator, used, size);
    return MT_OK;
}
