/* The cells that a caller says are missing values, or says are not. */
#ifndef MT_IO_TEXT_MARKS_H
#define MT_IO_TEXT_MARKS_H

#include "io/text/cells.h"

MT_HIDE_BEGIN

#define MT_MOST_MARKS 64
#define MT_LONGEST_MARK 100

typedef enum mt_marking {
    MT_UNMARKED,
    MT_MARKED_MISSING,
    MT_MARKED_LABEL
} mt_marking;

typedef struct mt_mark {
    mt_cell text;
    mt_marking marking;
    bool is_number;
    mt_decimal number;
} mt_mark;

/* Borrows the marks' text. */
typedef struct mt_marks {
    int count;
    bool has_numbers;
    mt_mark items[MT_MOST_MARKS];
} mt_marks;

/* There must be room for it. */
void mt_marks_add(mt_marks *marks, const char *text, size_t length, mt_marking marking);

/* A mark that is a number stands for that number however it is written: -999 for -999.0 too.
 * `mark` is the decimal mark, or 0 for either. */
mt_marking mt_marking_of(const mt_marks *marks, const mt_cell *cell, char mark);

bool mt_is_marked_number(const mt_marks *marks, const mt_decimal *number);

MT_HIDE_END

#endif
