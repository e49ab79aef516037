#include "base/checked.h"
#include "base/memory.h"
#include "io/text/csv.h"
#include "io/source.h"
#include "ops/copy/copy.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

typedef struct position {
    int64_t line, column;
} position;

/* The latest number of a column, and the sum of those above it. */
typedef struct tally {
    double latest, sum;
    int64_t decimals, row; /* of the latest */
    int64_t addends;       /* that are not 0 */
} tally;

typedef struct reader {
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
    mt_cell doubtful;
    char doubtful_mark;
    position doubtful_at;
    int64_t rows;                            /* read so far */
    int64_t last_row, last_line, last_cells; /* of the latest row that is not empty */
    int64_t empty_line;                      /* of the first empty row below such a one */
    bool has_empty_cell;
    tally *tallies; /* for each column of the file, or NULL */
    mt_float_format tally_format;
} reader;

static MT_COLD mt_status refuse(reader *in, position at, const mt_cell *cell, const char *fault)
{
    return mt_fail(in->context, MT_INVALID, "line %" PRId64 ", column %" PRId64 ": %s %s", at.line,
                   at.column + 1, mt_quoted_text(cell->at, (size_t)(cell->end - cell->at)).text,
                   fault);
}

#define SAY_DECIMAL "say which mark is the decimal one with decimal = \".\" or decimal = \",\""

/* Whether it reads as a whole number too, as 1,234 does. */
static bool could_group(const mt_decimal *number)
{
    int64_t whole_digits = number->last - number->first - 1 - number->decimals;
    return number->decimals == 3 && whole_digits >= 1 && whole_digits <= 3 &&
           *number->first != '0' && !number->has_exponent;
}

/* Only where semicolons show a European spreadsheet is 1.234 thinkable as a whole number. */
static bool is_doubtful(const reader *in, const mt_decimal *number)
{
    return (number->mark == ',' || in->cursor.delimiter == ';') && could_group(number);
}

static MT_COLD mt_status refuse_mark(reader *in, position at, const mt_cell *cell,
                                     const mt_decimal *number)
{
    bool can_be_settled = !in->mark || in->mark_could_group || could_group(number);
    return refuse(in, at, cell,
                  mt_text_of("has \"%c\" where line %" PRId64 " has \"%c\"; %s", number->mark,
                             in->mark ? in->mark_line : in->doubtful_at.line,
                             in->mark ? in->mark : in->doubtful_mark,
                             can_be_settled ? SAY_DECIMAL : "a file has one decimal mark")
                      .text);
}

static mt_status learn_mark(reader *in, position at, const mt_cell *cell, const mt_decimal *number)
{
    char known = in->mark ? in->mark : in->doubtful_mark;
    if (!number->mark)
        return MT_OK;
    if (known && number->mark != known)
        return refuse_mark(in, at, cell, number);
    if (!in->mark && !is_doubtful(in, number)) {
        in->mark = number->mark;
        in->mark_line = at.line;
        in->mark_could_group = could_group(number);
        in->plain_mark = in->mark == in->cursor.delimiter ? '.' : in->mark;
    } else if (!known) {
        in->doubtful = *cell;
        in->doubtful_mark = number->mark;
        in->doubtful_at = at;
    }
    return MT_OK;
}

static MT_NOINLINE bool is_rounded_integer(const mt_decimal *number)
{
    mt_scalar whole;
    return !number->mark && !number->has_exponent && mt_decimal_to_integer(number, &whole) &&
           !mt_scalar_is_exact_double(whole);
}

static bool store_scalar(reader *in, mt_scalar value, char *element)
{
    return mt_scalar_fits(value, in->dtype) &&
           mt_scalar_store(in->context, value, in->dtype, element) == MT_OK;
}

static bool store_whole(reader *in, const mt_decimal *number, char *element)
{
    mt_scalar whole;
    return mt_decimal_to_integer(number, &whole) && (in->dtype != MT_BOOL || whole.natural <= 1) &&
           store_scalar(in, whole, element);
}

/* False if the dtype cannot hold it. */
MT_INLINE bool store_number(reader *in, const mt_decimal *number, char *element)
{
    if (mt_dtype_is(in->dtype, MT_KIND_INTEGER | MT_KIND_BOOL))
        return store_whole(in, number, element);
    double value = mt_decimal_round(number, &in->format, in->powers);
    if (MT_UNLIKELY(fabs(value) > in->format.largest))
        return false;
    if (in->dtype == MT_FLOAT64) {
        *(double *)(void *)element = value;
        return fabs(value) < 0x1p53 || in->plan->dtype != MT_NO_DTYPE ||
               !is_rounded_integer(number);
    }
    if (in->dtype != MT_FLOAT32)
        return store_scalar(in, mt_scalar_of_double(value), element);
    *(float *)(void *)element = (float)value;
    return true;
}

static mt_status refuse_value(reader *in, position at, const mt_cell *cell, bool is_rounded)
{
    if (is_rounded)
        return refuse(in, at, cell,
                      "would be rounded; accept that with dtype = \"float64\", or read the "
                      "columns of whole numbers as int64 or uint64");
    const char *name = mt_dtype_name(in->dtype);
    return refuse(in, at, cell, mt_text_of("does not fit %s; see the option dtype", name).text);
}

static MT_COLD mt_status refuse_text(reader *in, position at, const mt_cell *cell)
{
    const char *advice = in->rows > 0  ? "footer the last lines"
                         : at.line > 1 ? "skip the first lines"
                                       : "header = true takes this row for names";
    return refuse(
        in, at, cell,
        mt_text_of("is not a number; the option columns can leave out a column, and %s", advice)
            .text);
}

static mt_status store_word(reader *in, position at, const mt_cell *cell, mt_content content,
                            bool is_negative, char *element)
{
    if (content == MT_CONTENT_TEXT)
        return refuse_text(in, at, cell);
    if (content == MT_CONTENT_MISSING) {
        if (store_scalar(in, in->plan->missing, element) &&
            !(in->dtype == MT_BOOL && isnan(mt_scalar_to_double(in->plan->missing))))
            return MT_OK;
        return refuse(in, at, cell, "is a missing value; give the option missing a number for it");
    }
    if (content == MT_CONTENT_INFINITY) {
        bool has_infinity =
            mt_dtype_is(in->dtype, MT_KIND_FLOAT) || in->format.overflow != in->format.nan;
        mt_scalar infinity = mt_scalar_of_double(is_negative ? -HUGE_VAL : HUGE_VAL);
        bool is_stored = has_infinity && store_scalar(in, infinity, element);
        return is_stored ? MT_OK : refuse_value(in, at, cell, false);
    }
    mt_scalar truth = mt_scalar_of_double(content == MT_CONTENT_TRUE);
    return mt_scalar_store(in->context, truth, in->dtype, element);
}

static MT_NOINLINE void add_to_tally(reader *in, int64_t column, const mt_decimal *number)
{
    tally *above = &in->tallies[column];
    *above =
        (tally){mt_decimal_round(number, &in->tally_format, in->powers), above->sum + above->latest,
                number->decimals, in->rows, above->addends + (above->latest != 0)};
}

/* A spreadsheet adds before it rounds, so the last decimal may be off by two. */
static bool is_sum(const tally *column)
{
    double size = fabs(column->latest);
    double rounding = column->decimals ? 2 * pow(10, -(double)column->decimals) : 0;
    double slack = fmin(rounding, 1e-3 * size) + 1e-9 * size;
    return column->addends >= 1 && fabs(column->latest - column->sum) < slack;
}

/* Sparse data often repeats a lone number, so at least one sum must have several addends. */
static bool ends_in_sums(const reader *in)
{
    int64_t sums = 0;
    int64_t addends = 0;
    for (int64_t column = 0; in->tallies && column < in->plan->width; column++) {
        const tally *above = &in->tallies[column];
        if (above->row == in->last_row && is_sum(above)) {
            sums++;
            addends += above->addends;
        }
    }
    return sums >= 2 && addends > sums && in->last_row >= 3;
}

/* With no `element` it only adds the cell to its column's tally. */
static mt_status store_cell(reader *in, position at, const mt_cell *cell, char *element)
{
    mt_cell_number number;
    mt_content content = mt_cell_content(cell, in->plan->mark, &number);
    bool is_number = content == MT_CONTENT_NUMBER || content == MT_CONTENT_GROUPED;
    if (is_number && in->tallies)
        add_to_tally(in, at.column, &number.decimal);
    if (!element)
        return MT_OK;
    if (!is_number)
        return store_word(in, at, cell, content, number.decimal.is_negative, element);
    if (content == MT_CONTENT_GROUPED && !in->plan->mark)
        return refuse(in, at, cell, "seems to have a thousands separator; " SAY_DECIMAL);
    MT_TRY(learn_mark(in, at, cell, &number.decimal));
    if (store_number(in, &number.decimal, element))
        return MT_OK;
    bool is_rounded = in->plan->dtype == MT_NO_DTYPE && is_rounded_integer(&number.decimal);
    return refuse_value(in, at, cell, is_rounded);
}

/* Reads a bare number that a delimiter or a line's end follows at once. For anything else it
 * returns false and does not advance. */
MT_INLINE bool read_plain_cell(reader *in, int64_t column, char *element, bool *is_last)
{
    mt_csv_cursor *cursor = &in->cursor;
    mt_decimal number;
    const char *at =
        mt_decimal_scan(&number, cursor->at, cursor->end, in->plain_mark, in->plain_mark);
    if (!at || cursor->end - at < 2 || (number.mark && number.mark != in->mark))
        return false;
    at += at[0] == '\r' && at[1] == '\n';
    bool ends_line = *at == '\n';
    if (!(ends_line || *at == cursor->delimiter) || !store_number(in, &number, element))
        return false;
    if (MT_UNLIKELY(in->tallies))
        add_to_tally(in, column, &number);
    cursor->at = at + 1;
    cursor->line += ends_line;
    *is_last = ends_line;
    return true;
}

static MT_COLD mt_status refuse_width(reader *in, position at, const char *comparison)
{
    const char *advice =
        "if the file is whole, see the options delimiter, decimal, skip and footer";
    if (at.column >= in->plan->width && at.column < in->last_cells && in->cursor.delimiter != ' ')
        advice = "a last column that starts out empty is read if the option columns has it";
    else if (in->plan->width == 1 && in->cursor.delimiter == ',' && !in->plan->mark && !in->mark)
        advice = "if its comma is a decimal mark, say decimal = \",\"";
    return mt_fail(in->context, MT_INVALID,
                   "line %" PRId64 ", column %" PRId64 ": the row has %s cells than the %" PRId64
                   " of the table; %s",
                   at.line, at.column + 1, comparison, in->plan->width, advice);
}

/* `element` is NULL for a cell that is not wanted. */
static MT_NOINLINE mt_status read_any_cell(reader *in, int64_t column, char *element, bool *is_last)
{
    position at = {in->cursor.line, column};
    mt_cell cell;
    mt_next_cell(&in->cursor, &cell);
    *is_last = cell.is_last;
    if (cell.is_unclosed)
        return refuse(in, at, &cell, "opens a quote that is never closed");
    bool is_empty = cell.at == cell.end;
    if (column >= in->plan->width)
        return is_empty ? MT_OK : refuse_width(in, at, "more");
    if (is_empty && in->cursor.delimiter == ' ' && column > 0 && !cell.is_quoted)
        return refuse_width(in, at, "fewer");
    in->has_empty_cell |= is_empty;
    /* A cell that begins with a letter is not worth parsing for a sum. */
    bool could_add = in->tallies && !is_empty && (*cell.at < 'A' || *cell.at > 'z');
    return element || could_add ? store_cell(in, at, &cell, element) : MT_OK;
}

static mt_status read_row(reader *in, char *row)
{
    const mt_csv_plan *plan = in->plan;
    int64_t size = mt_dtype_size(in->dtype);
    position at = {in->cursor.line, 0};
    for (bool is_last = false; !is_last; at.column++) {
        int64_t place = at.column < plan->width ? plan->places[at.column] : -1;
        char *element = place >= 0 && place < plan->columns ? row + place * size : NULL;
        if (!element || !read_plain_cell(in, at.column, element, &is_last))
            MT_TRY(read_any_cell(in, at.column, element, &is_last));
    }
    in->last_cells = at.column;
    return at.column < plan->width ? refuse_width(in, at, "fewer") : MT_OK;
}

/* Moves past a row with nothing in its cells and gives their number, or else gives 0. A row that is
 * only "" holds a missing value. */
static int64_t skip_empty_cells(mt_csv_cursor *cursor)
{
    mt_csv_cursor ahead = *cursor;
    int64_t cells = 0;
    for (mt_cell cell = {0}; !cell.is_last; cells++) {
        mt_next_cell(&ahead, &cell);
        if (cell.at != cell.end || (cell.is_quoted && cell.is_last && cells == 0))
            return 0;
    }
    *cursor = ahead;
    return cells;
}

/* Moves past a comment or a blank row, and tells whether there was one. Sets `is_empty` for a row
 * that is to be read although it has nothing in its cells. */
static MT_NOINLINE bool skip_blank_row(reader *in, bool *is_empty)
{
    if (mt_is_comment(&in->cursor)) {
        mt_skip_line(&in->cursor);
        return true;
    }
    mt_csv_cursor start = in->cursor;
    int64_t cells = skip_empty_cells(&in->cursor);
    if (cells < mt_max(in->plan->width, 1))
        return cells > 0;
    *is_empty = in->plan->empty_rows == MT_EMPTY_ROWS_KEEP;
    if (*is_empty)
        in->cursor = start;
    else if (cells > 1 && in->rows > 0 && !in->empty_line)
        in->empty_line = start.line;
    return !*is_empty;
}

static int64_t count_line_ends(const char *text, int64_t size)
{
    const uint64_t ones = UINT64_C(0x0101010101010101);
    const uint64_t low_bits = 0x7F * ones;
    int64_t count = 0;
    int64_t at = 0;
    for (; at + 8 <= size; at += 8) {
        uint64_t word = 0;
        memcpy(&word, text + at, sizeof word);
        uint64_t feeds = word ^ '\n' * ones; /* a zero byte for each */
        uint64_t returns = word ^ '\r' * ones;
        uint64_t others = (((feeds & low_bits) + low_bits) | feeds) &
                          (((returns & low_bits) + low_bits) | returns);
        uint64_t ends = ~others >> 7 & ones;
        count += (int64_t)((ends & ~(ends << 8)) * ones >> 56); /* CRLF counts once */
    }
    return count + size - at;
}

/* A little over the true number, for ordinary files. */
static mt_status bound_rows(mt_context *context, const mt_csv_plan *plan, int64_t *rows)
{
    int64_t size = plan->start.end - plan->start.at;
    *rows = 1;
    for (int64_t done = 0; done < size; done += MT_IO_STEP) {
        *rows += count_line_ends(plan->start.at + done, mt_min(MT_IO_STEP, size - done));
        MT_TRY(mt_poll(context, MT_IO_STEP));
    }
    *rows = mt_min(*rows, size / mt_max(plan->width, 1) + 1);
    return MT_OK;
}

/* Shortens the first axis of `rows` to the number read. */
static mt_status read_rows(reader *in, mt_view *rows)
{
    while (in->cursor.at < in->cursor.end) {
        const char *start = in->cursor.at;
        bool is_empty = false;
        if ((*start >= '-' && *start <= '9') || !skip_blank_row(in, &is_empty)) {
            if (in->rows == rows->shape[0])
                return mt_fail(in->context, MT_INVALID, "the text changed while it was being read");
            if (!is_empty) {
                in->last_row = in->rows;
                in->last_line = in->cursor.line;
            }
            MT_TRY(read_row(in, rows->data + in->rows * rows->strides[0]));
            in->rows++;
        }
        MT_TRY(mt_poll(in->context, in->cursor.at - start));
    }
    rows->shape[0] = in->rows;
    if (in->plan->empty_rows == MT_EMPTY_ROWS_UNSAID && in->has_empty_cell && in->empty_line &&
        in->empty_line < in->last_line)
        return mt_fail(in->context, MT_INVALID,
                       "line %" PRId64 " could be a row of missing values or a blank one; say "
                       "which with empty_rows = \"keep\" or empty_rows = \"skip\"",
                       in->empty_line);
    if (in->doubtful_mark && !in->mark)
        return refuse(in, in->doubtful_at, &in->doubtful,
                      "could have a decimal mark or a thousands separator; " SAY_DECIMAL);
    return MT_OK;
}

static mt_status read_and_tally(reader *in, mt_view *rows, mt_csv_last_row *last)
{
    if (in->plan->checks_sums) {
        in->tally_format = mt_float_formats[MT_FLOAT64];
        in->tallies =
            mt_allocate_zeroed(in->context, mt_saturating_multiply(in->plan->width, sizeof(tally)));
        if (!in->tallies)
            return MT_NO_MEMORY;
    }
    mt_status status = read_rows(in, rows);
    *last = (mt_csv_last_row){in->last_line, ends_in_sums(in)};
    mt_deallocate(in->context, in->tallies);
    return status;
}

mt_status mt_csv_read(mt_context *context, mt_view *result, mt_csv_last_row *last,
                      const mt_csv_plan *plan)
{
    reader in = {context, plan, plan->start, .powers = mt_powers_of_ten(), .mark = plan->mark};
    in.dtype = plan->dtype == MT_NO_DTYPE ? MT_FLOAT64 : plan->dtype;
    in.format = mt_float_formats[in.dtype];
    in.plain_mark = plan->mark == ',' && in.cursor.delimiter != ',' ? ',' : '.';
    int64_t shape[2] = {0, plan->columns};
    MT_TRY(bound_rows(context, plan, &shape[0]));
    MT_TRY(mt_view_create_zeroed(context, result, in.dtype, (mt_shape){2, shape}));
    MT_TRY(mt_view_keep_if(context, result, read_and_tally(&in, result, last)));
    if (result->shape[0] >= shape[0] / 2)
        return MT_OK;
    mt_view roomy;
    mt_view_alias(&roomy, result);
    mt_status status = mt_op_copy(context, result, &roomy);
    mt_view_release(context, &roomy);
    return status;
}
