/* The rows of delimited text. lua/moontensor/formats/ finds the header and the dialect. */
#ifndef MT_IO_TEXT_CSV_H
#define MT_IO_TEXT_CSV_H

#include "core/view.h"
#include "io/text/marks.h"

MT_HIDE_BEGIN

/* What a row of nothing but delimiters is: pandas writes a row of NaN so, and a spreadsheet a
 * blank row. */
typedef enum mt_empty_rows {
    MT_EMPTY_ROWS_KEEP,
    MT_EMPTY_ROWS_SKIP,
    MT_EMPTY_ROWS_UNSAID /* blank, but refused between rows of data if other cells are empty */
} mt_empty_rows;

/* What a column holds. */
typedef enum mt_csv_kind {
    MT_CSV_NUMBERS = 'n',
    MT_CSV_DATES = 'd',  /* read as seconds since 1970 */
    MT_CSV_LABELS = 'l', /* read as codes from 1, in order of appearance */
    MT_CSV_OPEN = '?'    /* whatever its first value is */
} mt_csv_kind;

typedef struct mt_csv_plan {
    mt_csv_cursor start;   /* at the first row of data */
    int64_t width;         /* how many cells each row has, apart from empty ones after them */
    const int64_t *places; /* for each of them a column of the result, or anything else to skip */
    int64_t columns;
    const char *kinds; /* an mt_csv_kind for each of the result, or NULL if all hold numbers */
    bool finds_dates, finds_labels; /* what an open column may hold, beside numbers */
    const mt_marks *marks;
    int64_t header_rows; /* for advice */
    char mark;           /* the decimal mark, or 0 to learn it from the cells */
    mt_dtype dtype; /* MT_NO_DTYPE gives float64, but refuses to round a 64-bit integer or a date */
    mt_scalar missing;
    mt_empty_rows empty_rows;
    bool checks_sums;
} mt_csv_plan;

typedef struct mt_csv_last_row {
    int64_t line;
    bool is_sum; /* of the rows above it, in two columns or more; only with `checks_sums` */
} mt_csv_last_row;

/* Creates three tensors. The first has a row for each that is not blank. If the plan has kinds, the
 * second lists for each column the number of its labels, or -1, and then their sizes, and the third
 * is their bytes. A failure names the line and column. */
mt_status mt_csv_read(mt_context *context, mt_view results[3], mt_csv_last_row *last,
                      const mt_csv_plan *plan);

/* Creates a uint8 tensor with the text of `rows`, which has two axes and is not complex. */
mt_status mt_csv_format(mt_context *context, mt_view *result, const mt_view *rows, char delimiter,
                        char mark);

/* Creates a uint8 tensor of UTF-8. A surrogate without its partner becomes U+FFFD. */
mt_status mt_utf16_to_utf8(mt_context *context, mt_view *result, const char *bytes, int64_t size,
                           bool is_big_endian);

MT_HIDE_END

#endif
