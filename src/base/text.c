#include "base/text.h"

#include <inttypes.h>
#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

mt_text mt_text_of(const char *format, ...)
{
    mt_text result;
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(result.text, sizeof result.text, format, arguments);
    va_end(arguments);
    return result;
}

/* The locale's decimal mark is whatever is not part of a number, and may be several bytes. */
static void replace_decimal_mark(char *number)
{
    char *mark = number + strspn(number, "+-0123456789e");
    if (*mark == '\0')
        return;
    const char *rest = mark + strcspn(mark, "0123456789");
    *mark = '.';
    memmove(mark + 1, rest, strlen(rest) + 1);
}

mt_text mt_double_text(double value)
{
    if (isnan(value))
        return mt_text_of("nan");
    if (isinf(value))
        return mt_text_of(value < 0 ? "-inf" : "inf");
    int digits = 15;
    mt_text result = mt_text_of("%.*g", digits, value);
    while (digits < 17 && strtod(result.text, NULL) != value)
        result = mt_text_of("%.*g", ++digits, value);
    replace_decimal_mark(result.text);
    return result;
}

mt_text mt_list_text(const int64_t *values, int count)
{
    enum {
        ROOM_FOR_THE_END = 56
    };
    mt_text result = mt_text_of("(");
    for (int k = 0; k < count; k++) {
        if (k < count - 1 && strlen(result.text) > sizeof result.text - ROOM_FOR_THE_END)
            return mt_text_of("%s, ..., %" PRId64 ")", result.text, values[count - 1]);
        result = mt_text_of("%s%s%" PRId64, result.text, k ? ", " : "", values[k]);
    }
    return mt_text_of("%s)", result.text);
}

mt_text mt_quoted_text(const char *bytes, size_t length)
{
    enum {
        MOST = 60
    };
    char shown[MOST];
    size_t count = length < MOST ? length : MOST;
    /* Never stop inside a UTF-8 character. */
    while (count < length && count > 0 && ((unsigned char)bytes[count] & 0xC0) == 0x80)
        count--;
    for (size_t k = 0; k < count; k++)
        shown[k] = (char)((unsigned char)bytes[k] < ' ' || bytes[k] == 0x7F ? '?' : bytes[k]);
    return mt_text_of("\"%.*s%s\"", (int)count, count ? shown : "", count < length ? "..." : "");
}

static int least(int a, int b)
{
    return a < b ? a : b;
}

int mt_edit_distance(const char *a, size_t a_length, const char *b, size_t b_length)
{
    enum {
        LONGEST = 40
    };
    if (a_length > LONGEST || b_length > LONGEST)
        return LONGEST;
    int cost[LONGEST + 1][LONGEST + 1];
    for (size_t i = 0; i <= a_length; i++)
        for (size_t j = 0; j <= b_length; j++) {
            if (i == 0 || j == 0) {
                cost[i][j] = (int)(i + j);
                continue;
            }
            int best = least(cost[i - 1][j], cost[i][j - 1]) + 1;
            best = least(best, cost[i - 1][j - 1] + (a[i - 1] != b[j - 1]));
            if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1])
                best = least(best, cost[i - 2][j - 2] + 1);
            cost[i][j] = best;
        }
    return cost[a_length][b_length];
}
