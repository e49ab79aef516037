/* Open addressing with linear probing, in a table that is never more than half full. The hash is
 * SipHash-1-3 under a secret key, so a search takes a few steps whatever the labels are. The
 * numbers that they get do not depend on the key. */
#include "io/text/labels.h"

#include "base/checked.h"
#include "base/memory.h"
#include "base/os/entropy.h"
#include "io/source.h"

#include <string.h>
#include <time.h>

typedef struct mt_label_slot {
    uint64_t hash;
    int64_t number; /* 0 if vacant */
} slot;

mt_label_key mt_label_key_draw(void)
{
    mt_label_key key;
    if (!mt_entropy(&key, sizeof key))
        key = (mt_label_key){{(uintptr_t)&key, (uint64_t)time(NULL) << 32 ^ (uint64_t)clock()}};
    return key;
}

static uint64_t rotate(uint64_t word, int bits)
{
    return word << bits | word >> (64 - bits);
}

MT_INLINE void absorb(uint64_t v[4], uint64_t word)
{
    v[3] ^= word;
    v[0] += v[1];
    v[2] += v[3];
    v[1] = rotate(v[1], 13) ^ v[0];
    v[3] = rotate(v[3], 16) ^ v[2];
    v[0] = rotate(v[0], 32) + v[3];
    v[2] += v[1];
    v[1] = rotate(v[1], 17) ^ v[2];
    v[3] = rotate(v[3], 21) ^ v[0];
    v[2] = rotate(v[2], 32);
    v[0] ^= word;
}

mt_label mt_label_of(const mt_label_key *key, const char *at, int64_t size)
{
    uint64_t v[4] = {
        key->words[0] ^ UINT64_C(0x736f6d6570736575), key->words[1] ^ UINT64_C(0x646f72616e646f6d),
        key->words[0] ^ UINT64_C(0x6c7967656e657261), key->words[1] ^ UINT64_C(0x7465646279746573)};
    int64_t done = 0;
    for (; done + 8 <= size; done += 8) {
        uint64_t word = 0;
        memcpy(&word, at + done, sizeof word);
        absorb(v, word);
    }
    uint64_t last = (uint64_t)size << 56;
    for (int k = 0; done + k < size; k++)
        last |= (uint64_t)(uint8_t)at[done + k] << 8 * k;
    absorb(v, last);
    v[2] ^= 0xFF;
    for (int k = 0; k < 3; k++)
        absorb(v, 0);
    return (mt_label){at, size, v[0] ^ v[1] ^ v[2] ^ v[3]};
}

int64_t mt_labels_find(const mt_labels *set, mt_label label)
{
    for (uint64_t step = label.hash; set->count > 0; step++) {
        slot found = set->slots[step & (uint64_t)(set->slot_count - 1)];
        if (!found.number)
            break;
        if (found.hash != label.hash)
            continue;
        int64_t start = set->ends[found.number - 1];
        if (set->ends[found.number] - start == label.size &&
            memcmp(set->text + start, label.at, (size_t)label.size) == 0)
            return found.number;
    }
    return 0;
}

static void place(slot *slots, int64_t count, slot entry)
{
    uint64_t mask = (uint64_t)(count - 1);
    uint64_t step = entry.hash;
    while (slots[step & mask].number)
        step++;
    slots[step & mask] = entry;
}

/* Fills `grown`, which has twice the slots, and then its ends. */
static mt_status move_slots(mt_context *context, mt_labels *grown, const mt_labels *set)
{
    for (int64_t k = 0; k < set->slot_count; k++) {
        if (set->slots[k].number)
            place(grown->slots, grown->slot_count, set->slots[k]);
        if (k <= set->count)
            grown->ends[k] = set->ends[k];
        MT_TRY(mt_poll(context, 8));
    }
    return MT_OK;
}

/* The slots and the ends share one block. */
static mt_status grow_slots(mt_context *context, mt_labels *set)
{
    mt_labels grown = *set;
    grown.slot_count = mt_max(8, 2 * set->slot_count);
    int64_t size = mt_saturating_multiply(grown.slot_count / 2 + 1, 2 * sizeof(slot) + 8);
    grown.slots = mt_allocate_zeroed(context, size);
    if (!grown.slots)
        return MT_NO_MEMORY;
    grown.ends = (int64_t *)(void *)(grown.slots + grown.slot_count);
    mt_status status = move_slots(context, &grown, set);
    mt_deallocate(context, status == MT_OK ? set->slots : grown.slots);
    if (status == MT_OK)
        *set = grown;
    return status;
}

static mt_status grow_text(mt_context *context, mt_labels *set, int64_t room)
{
    mt_source old = {.bytes = set->text, .size = set->ends[set->count]};
    char *text = mt_allocate(context, room);
    if (!text)
        return MT_NO_MEMORY;
    mt_status status = mt_source_read(context, &old, 0, text, old.size);
    mt_deallocate(context, set->text);
    set->text = text;
    set->room = room;
    return status;
}

mt_status mt_labels_add(mt_context *context, mt_labels *set, mt_label label)
{
    if (set->count == set->slot_count / 2)
        MT_TRY(grow_slots(context, set));
    int64_t start = set->ends[set->count];
    if (start + label.size >= set->room)
        MT_TRY(grow_text(context, set, 2 * start + label.size + 64));
    memcpy(set->text + start, label.at, (size_t)label.size);
    set->ends[++set->count] = start + label.size;
    place(set->slots, set->slot_count, (slot){label.hash, set->count});
    return MT_OK;
}

void mt_labels_clear(mt_context *context, mt_labels *set)
{
    mt_deallocate(context, set->slots);
    mt_deallocate(context, set->text);
    *set = (mt_labels){0};
}
