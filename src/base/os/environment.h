/* Loading a library that takes its settings from environment variables as it loads. */
#ifndef MT_BASE_OS_ENVIRONMENT_H
#define MT_BASE_OS_ENVIRONMENT_H

#include "base/compiler.h"

MT_HIDE_BEGIN

/* As mt_library_open for one name, with `count` variables overridden meanwhile. Each setting is a
 * literal such as "NAME=value". Other threads may go on reading the environment. Hold MT_LOCK_ONCE,
 * and call it only a few times in a process, since each call keeps a little memory. */
void *mt_library_open_with(const char *name, const char *const *settings, int count);

MT_HIDE_END

#endif
