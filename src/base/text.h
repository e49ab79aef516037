/* Short texts for messages, returned by value so that they can be arguments of mt_fail. */
#ifndef MT_BASE_TEXT_H
#define MT_BASE_TEXT_H

#include "base/compiler.h"

MT_HIDE_BEGIN

typedef struct mt_text {
    char text[160];
} mt_text;

MT_PRINTF(1, 2) mt_text mt_text_of(const char *format, ...);

/* The fewest digits that read back as `value`, with a point whatever the locale. */
mt_text mt_double_text(double value);

/* "(2, 3)", with the middle left out when it is too long. */
mt_text mt_list_text(const int64_t *values, int count);

/* Quotes untrusted bytes: cut short, with control characters replaced. */
mt_text mt_quoted_text(const char *bytes, size_t length);

/* How many insertions, deletions, changes and swaps turn one name into the other. */
int mt_edit_distance(const char *a, size_t a_length, const char *b, size_t b_length);

MT_HIDE_END

#endif
