/* What we use of libedit's headers, which need not be installed. tools/check/libedit.c compares
 * the two, with libedit's own structs in the place of ours. */
#ifndef MT_IO_TERMINAL_LIBEDIT_ABI_H
#define MT_IO_TERMINAL_LIBEDIT_ABI_H

#include <stdio.h>

typedef struct editline mt_el;
typedef struct history mt_el_history;

typedef struct mt_el_line_fields {
    const char *buffer, *cursor, *lastchar;
} mt_el_line_fields;

typedef struct mt_el_event_fields {
    int num;
    const char *str;
} mt_el_event_fields;

#ifndef MT_EL_LINE
#define MT_EL_LINE mt_el_line_fields
#define MT_EL_EVENT mt_el_event_fields
#endif

#define MT_EL_CONSTANTS(X) \
    X(CC_REFRESH, 4)       \
    X(CC_ERROR, 6)         \
    X(CC_REDISPLAY, 8)     \
    X(EL_PROMPT, 0)        \
    X(EL_EDITOR, 2)        \
    X(EL_SIGNAL, 3)        \
    X(EL_BIND, 4)          \
    X(EL_ADDFN, 9)         \
    X(EL_HIST, 10)         \
    X(H_SETSIZE, 1)        \
    X(H_ENTER, 10)         \
    X(H_SETUNIQUE, 20)

#define MT_EL_FUNCTIONS(X)                                       \
    X(mt_el *, el_init, (const char *, FILE *, FILE *, FILE *))  \
    X(int, el_set, (mt_el *, int, ...))                          \
    X(int, el_source, (mt_el *, const char *))                   \
    X(void, el_resize, (mt_el *))                                \
    X(const char *, el_gets, (mt_el *, int *))                   \
    X(const MT_EL_LINE *, el_line, (mt_el *))                    \
    X(int, el_insertstr, (mt_el *, const char *))                \
    X(char *, filename_completion_function, (const char *, int)) \
    X(mt_el_history *, history_init, (void))                     \
    X(int, history, (mt_el_history *, MT_EL_EVENT *, int, ...))

#endif
