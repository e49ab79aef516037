#include "binding/module.h"

void mtl_open_linalg(const mtl_builder *builder)
{
    (void)builder;
}
