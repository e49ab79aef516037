#include "base/checked.h"
#include "io/csv.h"
#include "io/source.h"
#include "ops/copy.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

typedef struct position {
    int64_t line, column;
} position;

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
    /* The first cell whose mark might be a thousands separator, while `mark` is not settled. */
    mt_cell doubtful;
    char doubtful_mark;
    position doubtful_at;
} reader;

static MT_COLD mt_status refuse(reader *in, position at, const mt_cell *cell, const char *fault)
{
    return mt_fail(in->context, MT_INVALID, "line %" PRId64 ", column %" PRId64 ": %s %s", at.line,
                   at.column + 1, mt_quoted_text(cell->at, (size_t)(cell->end - cell->at)).text,
                   fault);
}

#define SAY_DECIMAL "say which mark is the decimal one with decimal = \".\" or decimal = \",\""

/* Whether it reads as a whole number too, as 1,234 does. Only where semicolons show a European
 * spreadsheet is that thinkable of 1.234. */
static bool is_doubtful(const reader *in, const mt_decimal *number)
{
    int64_t whole_digits = number->last - number->first - 1 - number->decimals;
    return (number->mark == ',' || in->cursor.delimiter == ';') && number->decimals == 3 &&
           whole_digits >= 1 && whole_digits <= 3 && *number->first != '0' && !number->has_exponent;
}

static mt_status learn_mark(reader *in, position at, const mt_cell *cell, const mt_decimal *number)
{
    char known = in->mark ? in->mark : in->doubtful_mark;
    if (!number->mark)
        return MT_OK;
    if (known && number->mark != known)
        return refuse(in, at, cell,
                      mt_text_of("has \"%c\" where line %" PRId64 " has \"%c\"; " SAY_DECIMAL,
                                 number->mark, in->mark ? in->mark_line : in->doubtful_at.line,
                                 known)
                          .text);
    if (!in->mark && !is_doubtful(in, number)) {
        in->mark = number->mark;
        in->mark_line = at.line;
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
                      "would be rounded; keep it with dtype = \"int64\" or \"uint64\", or accept "
                      "that with dtype = \"float64\"");
    const char *name = mt_dtype_name(in->dtype);
    return refuse(in, at, cell, mt_text_of("does not fit %s; see the option dtype", name).text);
}

static mt_status store_word(reader *in, position at, const mt_cell *cell, mt_content content,
                            bool is_negative, char *element)
{
    if (content == MT_CONTENT_TEXT)
        return refuse(in, at, cell,
                      at.line == in->plan->start.line
                          ? "is not a number; choose others with the option columns, or if this "
                            "row is not data, use header = true or skip"
                          : "is not a number; the option columns can leave out a column, and "
                            "footer the last lines");
    if (content == MT_CONTENT_MISSING) {
        if (store_scalar(in, in->plan->missing, element) &&
            !(in->dtype == MT_BOOL && isnan(mt_scalar_to_double(in->plan->missing))))
            return MT_OK;
        return refuse(in, at, cell, "is a missing value; give the option missing a number for it");
    }
    if (content == MT_CONTENT_INFINITY) {
        bool has_infinity = mt_dtype_is(in->dtype, MT_KIND_FLOAT) || in->dtype == MT_FLOAT8_E5M2;
        mt_scalar infinity = mt_scalar_of_double(is_negative ? -HUGE_VAL : HUGE_VAL);
        bool is_stored = has_infinity && store_scalar(in, infinity, element);
        return is_stored ? MT_OK : refuse_value(in, at, cell, false);
    }
    if (in->dtype != MT_BOOL)
        return refuse(in, at, cell,
                      "is not a number; read it with dtype = \"bool\", or choose other columns");
    *element = (char)(content == MT_CONTENT_TRUE);
    return MT_OK;
}

static mt_status store_cell(reader *in, position at, const mt_cell *cell, char *element)
{
    mt_cell_number number;
    mt_content content = mt_cell_content(cell, in->plan->mark, &number);
    if (content != MT_CONTENT_NUMBER && content != MT_CONTENT_GROUPED)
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
MT_INLINE bool read_plain_cell(reader *in, char *element, bool *is_last)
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
    cursor->at = at + 1;
    cursor->line += ends_line;
    *is_last = ends_line;
    return true;
}

static MT_COLD mt_status refuse_width(reader *in, position at, const char *comparison)
{
    return mt_fail(
        in->context, MT_INVALID,
        "line %" PRId64 ", column %" PRId64 ": the row has %s cells than the %" PRId64
        " of the table; if the file is whole, see the options delimiter, decimal, skip and "
        "footer",
        at.line, at.column + 1, comparison, in->plan->width);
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
    if (column >= in->plan->width && cell.at != cell.end)
        return refuse_width(in, at, "more");
    if (in->cursor.delimiter == ' ' && column < in->plan->width && cell.at == cell.end &&
        !cell.is_quoted)
        return refuse_width(in, at, "fewer");
    return element ? store_cell(in, at, &cell, element) : MT_OK;
}

static mt_status read_row(reader *in, char *row)
{
    const mt_csv_plan *plan = in->plan;
    int64_t size = mt_dtype_size(in->dtype);
    position at = {in->cursor.line, 0};
    for (bool is_last = false; !is_last; at.column++) {
        int64_t place = at.column < plan->width ? plan->places[at.column] : -1;
        char *element = place >= 0 && place < plan->columns ? row + place * size : NULL;
        if (!element || !read_plain_cell(in, element, &is_last))
            MT_TRY(read_any_cell(in, at.column, element, &is_last));
    }
    return at.column < plan->width ? refuse_width(in, at, "fewer") : MT_OK;
}

/* A spreadsheet saves a blank row as delimiters alone. In a single column, "" is a missing value.
 */
static bool skip_blank_row(reader *in)
{
    if (*in->cursor.at >= '-' && *in->cursor.at <= '9')
        return false;
    mt_csv_cursor ahead = in->cursor;
    for (mt_cell cell = {0}; !cell.is_last;) {
        mt_next_cell(&ahead, &cell);
        if (cell.at != cell.end || (cell.is_quoted && in->plan->width == 1))
            return false;
    }
    in->cursor = ahead;
    return true;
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
    int64_t count = 0;
    while (in->cursor.at < in->cursor.end) {
        const char *start = in->cursor.at;
        if (!skip_blank_row(in)) {
            if (count == rows->shape[0])
                return mt_fail(in->context, MT_INVALID, "the text changed while it was being read");
            MT_TRY(read_row(in, rows->data + count++ * rows->strides[0]));
        }
        MT_TRY(mt_poll(in->context, in->cursor.at - start));
    }
    rows->shape[0] = count;
    if (in->doubtful_mark && !in->mark)
        return refuse(in, in->doubtful_at, &in->doubtful,
                      "could have a decimal mark or a thousands separator; " SAY_DECIMAL);
    return MT_OK;
}

mt_status mt_csv_read(mt_context *context, mt_view *result, const mt_csv_plan *plan)
{
    reader in = {context, plan, plan->start, .powers = mt_powers_of_ten(), .mark = plan->mark};
    in.dtype = plan->dtype == MT_NO_DTYPE ? MT_FLOAT64 : plan->dtype;
    in.format = mt_float_format_of(in.dtype);
    in.plain_mark = plan->mark == ',' && in.cursor.delimiter != ',' ? ',' : '.';
    int64_t shape[2] = {0, plan->columns};
    MT_TRY(bound_rows(context, plan, &shape[0]));
    MT_TRY(mt_view_create_zeroed(context, result, in.dtype, (mt_shape){2, shape}));
    MT_TRY(mt_view_keep_if(context, result, read_rows(&in, result)));
    if (result->shape[0] >= shape[0] / 2)
        return MT_OK;
    mt_view roomy;
    mt_view_alias(&roomy, result);
    mt_status status = mt_op_copy(context, result, &roomy);
    mt_view_release(context, &roomy);
    return status;
}
