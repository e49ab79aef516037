/* The share of the processors that a container gives this process. */
#ifndef MT_BASE_OS_QUOTA_H
#define MT_BASE_OS_QUOTA_H

#include "base/compiler.h"

MT_HIDE_BEGIN

/* How many processors' time Linux's control groups allow, rounded up; INT_MAX if they set no bound.
 * It is read once. */
int mt_processor_quota(void);

MT_HIDE_END

#endif
