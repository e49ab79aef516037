#define MT_LEVEL_BASELINE
#include "kernel/level_begin.h"
#if MT_LEVEL_IS_BUILT
#include "kernel/columns/loops.h"
#endif
#include "kernel/level_end.h"
