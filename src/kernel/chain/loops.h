/* A group of vectors takes each link together, so that choosing the operation costs little. */
#include "base/prefetch.h"
#include "kernel/chain.h"
#include "kernel/move/transpose.h"

#define GROUP (4 * MT_LANES32)

typedef struct group {
    mt_vf32 a, b, c, d;
} group;

MT_INLINE mt_vf32 follow(mt_link link, mt_vf32 value, mt_vf32 number, float low_part)
{
    switch (link) {
    case MT_LINK_PLUS:
        return value + number;
    case MT_LINK_TIMES:
        return value * number;
    case MT_LINK_MINUS:
        return value - number;
    case MT_LINK_OVER:
        return value / number;
    case MT_LINK_TAKEN_FROM:
        return number - value;
    case MT_LINK_UNDER:
        return number / value;
    default:
        return mt_f32_fma(value, number, value * mt_f32_splat(low_part));
    }
}

MT_INLINE group follow_all(mt_link link, group x, const mt_chain *chain, int k)
{
    const mt_vf32 number = mt_f32_splat(chain->numbers[k]);
    const float low = chain->low_part;
    return (group){follow(link, x.a, number, low), follow(link, x.b, number, low),
                   follow(link, x.c, number, low), follow(link, x.d, number, low)};
}

#define FOLLOW(link) follow_all(link, x, chain, k)

MT_INLINE void finish_group(float *to, group x, const mt_chain *chain, int length)
{
    for (int k = 0; k < length; k++) {
        const mt_link link = chain->links[k];
        if (link <= MT_LINK_TIMES)
            x = link == MT_LINK_PLUS ? FOLLOW(MT_LINK_PLUS) : FOLLOW(MT_LINK_TIMES);
        else if (link <= MT_LINK_OVER)
            x = link == MT_LINK_MINUS ? FOLLOW(MT_LINK_MINUS) : FOLLOW(MT_LINK_OVER);
        else if (link == MT_LINK_TIMES_PAIR)
            x = FOLLOW(MT_LINK_TIMES_PAIR);
        else
            x = link == MT_LINK_UNDER ? FOLLOW(MT_LINK_UNDER) : FOLLOW(MT_LINK_TAKEN_FROM);
    }
    mt_prefetch_span(to, MT_PREFETCH_LEAD, GROUP * sizeof *to);
    mt_f32_store(to, x.a);
    mt_f32_store(to + MT_LANES32, x.b);
    mt_f32_store(to + 2 * MT_LANES32, x.c);
    mt_f32_store(to + 3 * MT_LANES32, x.d);
}

MT_INLINE group load_floats(const float *from)
{
    return (group){mt_f32_load(from), mt_f32_load(from + MT_LANES32),
                   mt_f32_load(from + 2 * MT_LANES32), mt_f32_load(from + 3 * MT_LANES32)};
}

static void from_floats(float *to, const float *from, int64_t count, const mt_chain *chain)
{
    const int length = chain->length;
    for (; count >= GROUP; count -= GROUP, to += GROUP, from += GROUP)
        finish_group(to, load_floats(from), chain, length);
    if (count == 0)
        return;
    float rest[GROUP] = {0};
    memcpy(rest, from, (size_t)count * sizeof *from);
    finish_group(rest, load_floats(rest), chain, length);
    memcpy(to, rest, (size_t)count * sizeof *to);
}

#if defined(MT_USE_AVX2) || defined(MT_USE_AVX512)
/* Each 16-byte lane loads the bytes of its own four elements, which `places` then picks out. */
MT_INLINE mt_vf32 load_bytes(const uint8_t *from, int64_t step, mt_vi32 places)
{
    lanes bytes = load_lanes((const char *)from, 4 * step);
    return MT_CONVERT((mt_vi32)MT_X86(shuffle_epi8)(bytes, (lanes)places), mt_vf32);
}

/* In the second half of a group the loads end at their last element, instead of starting at their
 * first, so that nothing outside the group is read. */
static void from_bytes(float *to, const uint8_t *from, int step, int64_t count,
                       const mt_chain *chain)
{
    static const int32_t within_lane[] = {0, 1, 2, 3, 0, 1, 2, 3, 0, 1, 2, 3, 0, 1, 2, 3};
    const int length = chain->length, back = LANE_BYTES - 1 - 3 * step;
    /* A negative byte of a shuffle gives zero. */
    const mt_vi32 early = mt_i32_load(within_lane) * step | -256, late = early + back;
    const int64_t stride = (int64_t)step * MT_LANES32;
    int64_t done = 0;
    for (; done + GROUP <= count; done += GROUP) {
        const uint8_t *at = from + done * step;
        group x = {load_bytes(at, step, early), load_bytes(at + stride, step, early),
                   load_bytes(at + 2 * stride - back, step, late),
                   load_bytes(at + 3 * stride - back, step, late)};
        finish_group(to + done, x, chain, length);
    }
    if (done == count)
        return;
    float rest[GROUP];
    for (int64_t i = done; i < count; i++)
        rest[i - done] = from[i * step];
    from_floats(to + done, rest, count - done, chain);
}
#else
#define from_bytes NULL
#endif

const mt_chain_kernels MT_AT_LEVEL(mt_chains) = {from_floats, from_bytes};
