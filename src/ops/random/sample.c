/* Samples of indices. Distinct ones are the first steps of a Fisher-Yates shuffle. */
#include "base/memory.h"
#include "ops/random/draws.h"

#include <inttypes.h>

/* The deck being shuffled. When few of its cards are drawn, only the moved ones are stored, in a
 * hash table of places (plus 1, so that 0 is vacant) and cards. */
typedef struct deck {
    int64_t *cards;
    int64_t *places; /* NULL when every card is stored */
    int hash_bits;
} deck;

static int64_t *card_at(const deck *cards, int64_t place)
{
    if (!cards->places)
        return &cards->cards[place];
    uint64_t slot = (uint64_t)place * UINT64_C(0x9e3779b97f4a7c15) >> (64 - cards->hash_bits);
    while (cards->places[slot] != 0 && cards->places[slot] != place + 1)
        slot = (slot + 1) & ((UINT64_C(1) << cards->hash_bits) - 1);
    if (cards->places[slot] == 0) {
        cards->places[slot] = place + 1;
        cards->cards[slot] = place;
    }
    return &cards->cards[slot];
}

/* `to` may be the stored cards, since a card that is dealt is never looked at again. */
static mt_status deal(mt_context *context, const deck *cards, mt_philox from, int64_t *to,
                      int64_t count, const mt_sample *sample)
{
    for (int64_t place = 0; !cards->places && place < sample->population; place++) {
        cards->cards[place] = place;
        if (place % 65536 == 65535)
            MT_TRY(mt_poll(context, 65536));
    }
    uint64_t jumps[MT_DRAW_CHUNK];
    for (int64_t done = 0; done < count; done += MT_DRAW_CHUNK) {
        int64_t length = mt_min(MT_DRAW_CHUNK, count - done);
        uint64_t span = (uint64_t)(sample->population - done - 1);
        mt_draw_bounded(jumps, mt_philox_after(from, done, 8), length, span, 1);
        for (int64_t i = 0; i < length; i++) {
            int64_t *chosen = card_at(cards, done + i + (int64_t)jumps[i]), card = *chosen;
            *chosen = *card_at(cards, done + i);
            to[done + i] = card + sample->base;
        }
        MT_TRY(mt_poll(context, 8 * length));
    }
    return MT_OK;
}

mt_status mt_draw_distinct(mt_context *context, mt_philox from, int64_t *to, int64_t count,
                           const mt_sample *sample)
{
    deck cards = {to, NULL, 2};
    if (count == sample->population)
        return deal(context, &cards, from, to, count, sample);
    if (count > sample->population / 16) {
        cards.cards = mt_allocate(context, mt_saturating_multiply(sample->population, 8));
    } else {
        while (INT64_C(1) << cards.hash_bits < 3 * count) /* each draw stores up to two cards */
            cards.hash_bits++;
        int64_t slots = INT64_C(1) << cards.hash_bits;
        cards.cards = mt_allocate_zeroed(context, mt_saturating_multiply(slots, 16));
        cards.places = cards.cards ? cards.cards + slots : NULL;
    }
    if (!cards.cards)
        return MT_NO_MEMORY;
    mt_status status = deal(context, &cards, from, to, count, sample);
    mt_deallocate(context, cards.cards);
    return status;
}

static mt_status draw(mt_context *context, mt_philox *generator, int64_t *to, int64_t count,
                      const mt_sample *sample)
{
    if (count > sample->population && (!sample->replace || sample->population == 0))
        return mt_fail(context, MT_INVALID, "cannot draw %" PRId64 " from %" PRId64 "%s", count,
                       sample->population, sample->replace ? "" : " without replacement");
    if (sample->replace && !sample->weights) {
        mt_distribution indices = {.name = MT_INTEGERS,
                                   .dtype = MT_INT64,
                                   .first = (uint64_t)sample->base,
                                   .span = (uint64_t)sample->population - 1};
        return mt_random_fill(context, generator, to, count, &indices);
    }
    MT_TRY((sample->weights ? mt_draw_weighted : mt_draw_distinct)(context, *generator, to, count,
                                                                   sample));
    *generator = mt_philox_after(*generator, count, 8);
    return MT_OK;
}

mt_status mt_op_sample(mt_context *context, mt_view *result, mt_philox *generator, mt_shape shape,
                       const mt_sample *sample)
{
    const mt_view *weights = sample->weights;
    if (weights && (weights->ndim != 1 || weights->shape[0] != sample->population))
        return mt_fail(context, MT_INVALID, "weights must have shape (%" PRId64 "), got %s",
                       sample->population, MT_SHAPE_TEXT(weights));
    MT_TRY(mt_view_create(context, result, MT_INT64, shape));
    mt_status status = draw(context, generator, (void *)result->data, mt_view_size(result), sample);
    return mt_view_keep_if(context, result, status);
}
