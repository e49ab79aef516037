/* Included once for each width. */
#include "kernel/math/exact.h"
#include "kernel/math/exponential.h"
#include "kernel/math/logarithm.h"
#include "kernel/math/circular.h"
