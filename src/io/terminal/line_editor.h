/* Line editing through libedit, where it is installed. A process has one editor, for one thread. */
#ifndef MT_IO_TERMINAL_LINE_EDITOR_H
#define MT_IO_TERMINAL_LINE_EDITOR_H

#include "base/compiler.h"

MT_HIDE_BEGIN

/* Both texts may be NULL, and must last until the next completion or the end of the line. */
typedef struct mt_completion {
    const char *insertion; /* goes in at the cursor */
    const char *listing;   /* is shown below the line */
} mt_completion;

/* `text` is the line up to the cursor. */
typedef mt_completion (*mt_completer)(void *user, const char *text, size_t length);

/* Whether there is an editor. The other functions need one. Sets LC_CTYPE from the environment,
 * since libedit would otherwise drop what is not ASCII. */
bool mt_editor_open(void);

/* A line with its newline, good until the next call. NULL at the end of input, or after Ctrl-C. */
const char *mt_editor_read(const char *prompt, mt_completer completer, void *user);

void mt_editor_remember(const char *line);

/* The first or the next path that begins with `start`, or NULL after the last. It is good until the
 * next call. */
const char *mt_editor_path(const char *start, bool is_first);

MT_HIDE_END

#endif
