/* Dates and times in the calendar forms of ISO 8601. */
#ifndef MT_IO_TEXT_DATES_H
#define MT_IO_TEXT_DATES_H

#include "io/text/cells.h"

MT_HIDE_BEGIN

/* `seconds + ticks / ticks_per_second` after the start of 1970, in UTC. */
typedef struct mt_date {
    int64_t seconds;
    int64_t ticks, ticks_per_second; /* the least power of ten that the fraction needs */
} mt_date;

typedef enum mt_date_form {
    MT_DATE_NONE,
    MT_DATE_VALID,
    MT_DATE_IMPOSSIBLE, /* such as 2023-02-29 */
    MT_DATE_AMBIGUOUS,  /* such as 01/02/2024 */
    MT_DATE_FOREIGN     /* in some other form, such as 2024/12/25 or 25-Dec-24 */
} mt_date_form;

/* Sets `date` if the cell is valid. That includes 2024 and 20240229, which are numbers too. */
mt_date_form mt_cell_date(const mt_cell *cell, mt_date *date);

/* The nearest double. */
double mt_date_seconds(const mt_date *date);

/* Whether `seconds` gives the date back, to the last digit of its fraction. */
bool mt_date_is_kept(const mt_date *date, double seconds);

MT_HIDE_END

#endif
