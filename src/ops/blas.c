#include "ops/blas.h"

const char *mt_blas_name(void)
{
    return "built-in";
}
