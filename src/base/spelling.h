/* Whether an unknown name is close enough to a known one to be suggested for it. */
#ifndef MT_BASE_SPELLING_H
#define MT_BASE_SPELLING_H

#include "base/compiler.h"

MT_HIDE_BEGIN

/* 2 if only their case differs, 1 if `typed` is `name` with one slip of the fingers, and else 0. */
int mt_closeness(const char *typed, size_t typed_length, const char *name, size_t name_length);

MT_HIDE_END

#endif
