#include "binding/module.h"

void mtl_open_sort(const mtl_builder *builder)
{
    (void)builder;
}
