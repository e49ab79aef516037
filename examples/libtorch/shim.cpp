// Calls libtorch on DLPack tensors, with no Python and no knowledge of moontensor or Lua.
#include <ATen/ATen.h>
#include <ATen/DLConvertor.h>

#include <string>

namespace
{
thread_local std::string last_error;
}

extern "C" const char *shim_last_error()
{
    return last_error.c_str();
}

// Takes `input` over. The caller owns the result, which is NULL after an error: a C++ exception
// must not unwind into the caller.
extern "C" DLManagedTensorVersioned *shim_max_pool(DLManagedTensorVersioned *input, int size)
{
    try {
        return at::toDLPackVersioned(at::max_pool2d(at::fromDLPackVersioned(input), size));
    } catch (const c10::Error &error) {
        last_error = error.what_without_backtrace();
    } catch (const std::exception &error) {
        last_error = error.what();
    }
    return nullptr;
}
