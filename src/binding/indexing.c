#include "binding/module.h"

void mtl_open_indexing(const mtl_builder *builder)
{
    (void)builder;
}

int mtl_index(mtl_call *call)
{
    mtl_raise(call, "indexing is not built yet");
}
