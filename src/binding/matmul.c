#include "binding/module.h"

void mtl_open_matmul(const mtl_builder *builder)
{
    (void)builder;
}
