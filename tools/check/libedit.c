/* Compiles only if src/io/terminal/libedit_abi.h agrees with libedit's own headers. */
#include <editline/readline.h>
#include <histedit.h>
#include <stddef.h>

#define MT_EL_LINE LineInfo
#define MT_EL_EVENT HistEvent
#include "io/terminal/libedit_abi.h"

#define SAME_VALUE(name, value) _Static_assert((name) == (value), #name);
MT_EL_CONSTANTS(SAME_VALUE)

/* A second declaration of another type is an error. */
#define DECLARE_AGAIN(result, name, parameters) result name parameters;
MT_EL_FUNCTIONS(DECLARE_AGAIN) /* NOLINT(readability-redundant-declaration) */

#define SAME_FIELD(ours, theirs, field)                                \
    _Static_assert(offsetof(ours, field) == offsetof(theirs, field) && \
                       sizeof(ours) == sizeof(theirs),                 \
                   #field)
SAME_FIELD(mt_el_line_fields, LineInfo, buffer);
SAME_FIELD(mt_el_line_fields, LineInfo, cursor);
SAME_FIELD(mt_el_event_fields, HistEvent, str);
