#include "binding/module.h"

void mtl_open_files(const mtl_builder *builder)
{
    (void)builder;
}
