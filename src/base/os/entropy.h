/* Unpredictable bytes from the operating system. */
#ifndef MT_BASE_OS_ENTROPY_H
#define MT_BASE_OS_ENTROPY_H

#include "base/compiler.h"

MT_HIDE_BEGIN

/* `size` is at most 256. Returns false if the system has none to give. */
bool mt_entropy(void *bytes, size_t size);

MT_HIDE_END

#endif
