/* The terminal and its Ctrl-C, for the moontensor command and for plots. */
#ifndef MT_IO_TERMINAL_TERMINAL_H
#define MT_IO_TERMINAL_TERMINAL_H

#include "base/compiler.h"

#include <stdio.h>

MT_HIDE_BEGIN

bool mt_is_terminal(FILE *stream);

/* The columns of the terminal that is standard output, or 0 if there is none. */
int mt_terminal_width(void);

/* Makes standard output take UTF-8 and escape codes, if it is a terminal that must be asked. */
void mt_terminal_prepare(void);

/* Calls `handler` on Ctrl-C from now on, and makes a blocked read fail then. It
 * runs in a signal handler, or on another thread, and returns false to have the process ended.
 * A process that was started with Ctrl-C ignored goes on ignoring it. */
void mt_catch_ctrl_c(bool (*handler)(void));

/* Creates an empty file that only its owner can read, unless the path exists. */
void mt_create_private_file(const char *path);

MT_HIDE_END

#endif
