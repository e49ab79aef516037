/* Both integer dtypes of WIDTH bits. The unsigned comes first, since the signed shares kernels. */

#define IS_SIGNED 0
#include "kernel/elementwise/integer.h"
#define IS_SIGNED 1
#include "kernel/elementwise/integer.h"

#undef WIDTH
