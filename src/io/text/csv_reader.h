/* What the parts of mt_csv_read share. csv_read.c has the rows and their numbers, csv_columns.c the
 * dates and labels, and csv_advice.c the errors for a cell of the wrong kind. */
#ifndef MT_IO_TEXT_CSV_READER_H
#define MT_IO_TEXT_CSV_READER_H

#include "io/text/csv.h"
#include "io/text/dates.h"
#include "io/text/labels.h"

MT_HIDE_BEGIN

/* A cell, and where it is. The column is the file's, and the row the result's; both are from 0. */
typedef struct mt_csv_spot {
    mt_cell cell;
    int64_t line, column, row;
} mt_csv_spot;

typedef struct mt_csv_column {
    mt_csv_kind kind;
    bool is_learnt; /* from `first`, and not given */
    /* Its first value. Until there is one, the first cell such as NA that may be a label. */
    mt_csv_spot first;
    bool has_doubt; /* `first` is such a cell, and the caller has not said what it is */
    mt_labels labels;
} mt_csv_column;

typedef struct mt_csv_reader {
    mt_context *context;
    const mt_csv_plan *plan;
    mt_csv_cursor cursor;
    mt_dtype dtype;
    mt_float_format format;
    const mt_wide *powers;
    char plain_mark; /* what the quick path takes for the decimal mark */
    char mark;       /* 0 until a cell, on `mark_line`, has settled it */
    int64_t mark_line;
    bool mark_could_group; /* that cell reads as a whole number too */
    /* The first cell whose mark might be a thousands separator, while `mark` is not settled. */
    mt_csv_spot doubtful;
    char doubtful_mark;
    int64_t rows;                            /* read so far */
    int64_t last_row, last_line, last_cells; /* of the latest row that is not empty */
    int64_t empty_line;                      /* of the first empty row below such a one */
    int64_t rowlike_comment;                 /* its line, or 0 */
    bool has_empty_cell;
    struct mt_csv_tally *tallies; /* for each column of the file, or NULL */
    mt_float_format tally_format;
    mt_csv_column *columns; /* for each of the result, or NULL if all hold numbers */
    mt_label_key key;
} mt_csv_reader;

/* Fails with the cell's place and text, and then `fault`. */
MT_COLD mt_status mt_csv_refuse(mt_csv_reader *in, const mt_csv_spot *at, const char *fault);

/* Fails for a cell that does not belong in a column of numbers or of dates, as `kind` says. */
MT_COLD mt_status mt_csv_refuse_kind(mt_csv_reader *in, const mt_csv_spot *at, mt_csv_kind kind);

/* Fails for a cell such as NA or *** among labels. */
MT_COLD mt_status mt_csv_refuse_word(mt_csv_reader *in, const mt_csv_spot *at);

MT_COLD mt_status mt_csv_refuse_dtype(mt_csv_reader *in, const mt_csv_spot *at);

/* False if the dtype cannot hold it. */
bool mt_csv_store_scalar(mt_csv_reader *in, mt_scalar value, char *element);

mt_status mt_csv_store_missing(mt_csv_reader *in, const mt_csv_spot *at, char *element);

/* What a value would make of an open column, if it could hold any kind. */
mt_csv_kind mt_csv_kind_of(const mt_cell *cell);

/* Sets `columns` and `key`, if the plan has kinds. */
mt_status mt_csv_open_columns(mt_csv_reader *in);
void mt_csv_close_columns(mt_csv_reader *in);

/* Stores a cell of a column that is not known to hold numbers. If the cell shows that it does, this
 * only sets the column's kind. */
mt_status mt_csv_store_by_kind(mt_csv_reader *in, mt_csv_column *column, const mt_csv_spot *at,
                               char *element);

/* Creates the two tensors of labels that mt_csv_read describes. */
mt_status mt_csv_gather_labels(mt_csv_reader *in, mt_view *sizes, mt_view *text);

MT_HIDE_END

#endif
