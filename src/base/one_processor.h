/* Loading a library that would start a thread for each processor. */
#ifndef MT_BASE_ONE_PROCESSOR_H
#define MT_BASE_ONE_PROCESSOR_H

#include "base/compiler.h"

MT_HIDE_BEGIN

/* As mt_library_open, but on Linux the calling thread is confined to one processor meanwhile, so
 * that the library counts only one. An environment variable would do the same, but changing one is
 * not safe while other threads run. */
void *mt_library_open_on_one_processor(const char *const *names);

MT_HIDE_END

#endif
