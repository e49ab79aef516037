/* Splitting delimited text into cells, and telling what a cell holds. */
#ifndef MT_IO_TEXT_CELLS_H
#define MT_IO_TEXT_CELLS_H

#include "io/decimal/decimal.h"

MT_HIDE_BEGIN

typedef struct mt_csv_cursor {
    const char *at, *end;
    int64_t line;   /* of `at`, from 1 */
    char delimiter; /* a space stands for any run of spaces and tabs */
} mt_csv_cursor;

/* Without its quotes or the space around it. A quote inside is still doubled. */
typedef struct mt_cell {
    const char *at, *end;
    bool is_quoted;
    bool is_unclosed; /* its quote ran to the end of the text */
    bool is_last;     /* of its row */
} mt_cell;

/* Reads a cell, and the delimiter or the end of the line after it. */
void mt_next_cell(mt_csv_cursor *cursor, mt_cell *cell);

/* Leaves out the space around it, which a quoted cell still has. */
void mt_trim_cell(mt_cell *cell);

/* Moves to the start of the next line, whatever quotes this one has. */
void mt_skip_line(mt_csv_cursor *cursor);

/* Whether the line that starts here begins with "# ". "#N/A" is a cell. */
bool mt_is_comment(const mt_csv_cursor *cursor);

typedef enum mt_content {
    MT_CONTENT_TEXT,
    MT_CONTENT_MISSING,
    MT_CONTENT_INFINITY, /* only `is_negative` is set */
    MT_CONTENT_TRUE,
    MT_CONTENT_FALSE,
    MT_CONTENT_NUMBER,
    MT_CONTENT_GROUPED /* a number with thousands separators */
} mt_content;

typedef struct mt_cell_number {
    mt_decimal decimal;
    char ungrouped[64]; /* which `decimal` may borrow */
} mt_cell_number;

/* `mark` is the decimal mark, or 0 for either. */
mt_content mt_cell_content(const mt_cell *cell, char mark, mt_cell_number *number);

bool mt_is_missing(const mt_cell *cell);

/* Whether a cell whose content is missing could also name something, as NA does Namibia. */
bool mt_could_be_label(const mt_cell *cell);

/* Whether it often stands for a missing value, as ***, -, MySQL's \N and a spreadsheet's #REF! do.
 */
bool mt_is_filler(const mt_cell *cell);

/* Whether it is a number with a sign of currency or of per cent. */
bool mt_is_amount(const mt_cell *cell);

MT_HIDE_END

#endif
