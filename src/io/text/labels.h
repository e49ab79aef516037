/* A set of strings, which numbers them from 1 in the order that they were added. */
#ifndef MT_IO_TEXT_LABELS_H
#define MT_IO_TEXT_LABELS_H

#include "base/context.h"

MT_HIDE_BEGIN

typedef struct mt_label_key {
    uint64_t words[2];
} mt_label_key;

/* Borrows its bytes. */
typedef struct mt_label {
    const char *at;
    int64_t size;
    uint64_t hash;
} mt_label;

/* All zeros make an empty set. */
typedef struct mt_labels {
    int64_t count;
    int64_t bytes; /* of all the labels */
    uint64_t *slots;
    int64_t slot_count;
    char *records;
    int64_t room; /* in `records` */
} mt_labels;

/* A secret one, so that no file can be written to make its labels collide. */
mt_label_key mt_label_key_draw(void);

mt_label mt_label_of(const mt_label_key *key, const char *at, int64_t size);

/* Its number, or 0. */
int64_t mt_labels_find(const mt_labels *set, mt_label label);

/* Copies a label that is not in the set. Its number is the new count. After a failure the set can
 * only be cleared. */
mt_status mt_labels_add(mt_context *context, mt_labels *set, mt_label label);

/* Writes the labels' sizes, and their bytes one after another, in order. */
mt_status mt_labels_list(mt_context *context, const mt_labels *set, int64_t *sizes, char *text);

void mt_labels_clear(mt_context *context, mt_labels *set);

MT_HIDE_END

#endif
