/* The functions of moontensor.h. Each call has a context of its own, so any thread may make it. */
#include "interop/tensor.h"
#include "base/os/library.h"
#include "base/memory.h"
#include "base/os/sync.h"
#include "interop/devices.h"
#include "interop/dlpack.h"
#include "interop/foreign.h"
#include "ops/copy/copy.h"

#include <stdio.h>

void mt_error_set(mt_error *error, const char *message)
{
    if (error)
        (void)snprintf(error->message, sizeof error->message, "%s", message);
}

static bool is_dtype(mt_dtype dtype)
{
    return (unsigned)dtype < MT_DTYPE_COUNT;
}

const char *mt_version(void)
{
    return MT_VERSION;
}

const char *mt_dtype_string(mt_dtype dtype)
{
    return is_dtype(dtype) ? mt_dtype_name(dtype) : NULL;
}

size_t mt_dtype_itemsize(mt_dtype dtype)
{
    return is_dtype(dtype) ? (size_t)mt_dtype_size(dtype) : 0;
}

mt_status mt_check_description(mt_context *context, mt_dtype dtype, int ndim, const int64_t *shape)
{
    if (!is_dtype(dtype))
        return mt_fail(context, MT_INVALID, "%d is not a dtype", (int)dtype);
    if (ndim < 0 || ndim > MT_MAX_AXES)
        return mt_fail(context, MT_INVALID, "ndim must be from 0 to %d, got %d", MT_MAX_AXES, ndim);
    if (ndim > 0 && !shape)
        return mt_fail(context, MT_INVALID, "shape is NULL, but ndim is %d", ndim);
    return MT_OK;
}

static mt_status check_given(mt_context *context, const void *pointer, const char *name)
{
    return pointer ? MT_OK : mt_fail(context, MT_INVALID, "%s is NULL", name);
}

mt_status mt_tensor_check_usable(mt_context *context, const mt_tensor *tensor)
{
    MT_TRY(check_given(context, tensor, "tensor"));
    if (mt_storage_obstacles(tensor->view.storage) & MT_OBSTACLE_REVOKED)
        return mt_fail(context, MT_INVALID, "the tensor was lent, and the loan has ended");
    return MT_OK;
}

mt_status mt_buffer_view(mt_context *context, mt_view *result, const mt_buffer *buffer,
                         unsigned flags)
{
    MT_TRY(check_given(context, buffer, "buffer"));
    MT_TRY(mt_check_description(context, buffer->dtype, buffer->ndim, buffer->shape));
    mt_foreign memory = {.data = buffer->data,
                         .dtype = buffer->dtype,
                         .shape = {buffer->ndim, buffer->shape},
                         .strides = buffer->strides,
                         .capacity = -1,
                         .flags = flags | (buffer->readonly ? MT_STORAGE_READONLY : 0)};
    return mt_foreign_wrap(context, result, &memory);
}

/* One call of a function that makes a tensor, or of one that makes none. */
typedef struct errand {
    mt_context context;
    mt_tensor *made;
} errand;

static mt_status begin(errand *work)
{
    static mt_once pinned;
    mt_run_once(&pinned, mt_library_pin_self);
    work->made = NULL;
    return mt_context_open(&work->context, NULL);
}

static mt_status begin_tensor(errand *work, mt_tensor **result)
{
    MT_TRY(begin(work));
    MT_TRY(check_given(&work->context, (const void *)result, "result"));
    work->made = mt_allocate(&work->context, sizeof *work->made);
    return work->made ? MT_OK : MT_NO_MEMORY;
}

static mt_status finish(errand *work, mt_status status, mt_tensor **result, mt_error *error)
{
    if (status != MT_OK) {
        mt_error_set(error, work->context.message);
        mt_deallocate(NULL, work->made);
    }
    if (result)
        *result = status == MT_OK ? work->made : NULL;
    mt_context_close(&work->context);
    return status;
}

mt_status mt_tensor_create(mt_tensor **result, mt_dtype dtype, int ndim, const int64_t *shape,
                           mt_error *error)
{
    errand work;
    mt_status status = begin_tensor(&work, result);
    if (status == MT_OK)
        status = mt_check_description(&work.context, dtype, ndim, shape);
    if (status == MT_OK)
        status =
            mt_view_create_zeroed(&work.context, &work.made->view, dtype, (mt_shape){ndim, shape});
    return finish(&work, status, result, error);
}

mt_status mt_tensor_wrap(mt_tensor **result, const mt_buffer *buffer, void (*release)(void *owner),
                         void *owner, mt_error *error)
{
    errand work;
    mt_status status = begin_tensor(&work, result);
    if (status == MT_OK)
        status = mt_buffer_view(&work.context, &work.made->view, buffer, 0);
    if (status == MT_OK) {
        /* Lua unloads a C module at lua_close, whatever tensors it has given out. */
        mt_library_pin_function((mt_symbol)release);
        work.made->view.storage->release = release;
        work.made->view.storage->owner = owner;
    }
    return finish(&work, status, result, error);
}

mt_status mt_tensor_share(mt_tensor **result, const mt_tensor *tensor, mt_error *error)
{
    errand work;
    mt_status status = begin_tensor(&work, result);
    if (status == MT_OK)
        status = mt_tensor_check_usable(&work.context, tensor);
    if (status == MT_OK)
        status =
            mt_share(&work.context, &work.made->view, &tensor->view, MT_COPY_IF_NEEDED, NULL, NULL);
    return finish(&work, status, result, error);
}

static mt_status copy_as(mt_context *context, mt_view *result, const mt_tensor *tensor,
                         mt_dtype dtype)
{
    MT_TRY(mt_tensor_check_usable(context, tensor));
    MT_TRY(mt_check_description(context, dtype, 0, NULL));
    if (mt_storage_obstacles(tensor->view.storage) & MT_OBSTACLE_OFF_HOST)
        return mt_fail(context, MT_INVALID, "the tensor is on %s",
                       mt_device_text(tensor->view.storage->device).text);
    MT_TRY(mt_exchange_settle(context, &tensor->view));
    return mt_op_cast(context, result, &tensor->view, dtype, false);
}

mt_status mt_tensor_copy(mt_tensor **result, const mt_tensor *tensor, mt_dtype dtype,
                         mt_error *error)
{
    errand work;
    mt_status status = begin_tensor(&work, result);
    if (status == MT_OK)
        status = copy_as(&work.context, &work.made->view, tensor, dtype);
    return finish(&work, status, result, error);
}

void mt_tensor_release(mt_tensor *tensor)
{
    if (tensor)
        mt_storage_release(NULL, tensor->view.storage);
    mt_deallocate(NULL, tensor);
}

mt_dtype mt_tensor_dtype(const mt_tensor *tensor)
{
    return tensor->view.dtype;
}

int mt_tensor_ndim(const mt_tensor *tensor)
{
    return tensor->view.ndim;
}

int64_t mt_tensor_size(const mt_tensor *tensor)
{
    return mt_view_size(&tensor->view);
}

const int64_t *mt_tensor_shape(const mt_tensor *tensor)
{
    return tensor->view.shape;
}

const int64_t *mt_tensor_strides(const mt_tensor *tensor)
{
    return tensor->view.strides;
}

bool mt_tensor_is_contiguous(const mt_tensor *tensor)
{
    return mt_view_is_contiguous(&tensor->view);
}

/* A script may have started an asynchronous copy since the host got the tensor. */
static bool wait_for_copies(const mt_tensor *tensor)
{
    errand work;
    mt_status status = begin(&work);
    if (status == MT_OK)
        status = mt_exchange_settle(&work.context, &tensor->view);
    return finish(&work, status, NULL, NULL) == MT_OK;
}

const void *mt_tensor_data(const mt_tensor *tensor)
{
    unsigned obstacles = mt_storage_obstacles(tensor->view.storage);
    bool is_readable =
        obstacles == 0 || (obstacles == MT_OBSTACLE_PENDING && wait_for_copies(tensor));
    return is_readable ? tensor->view.data : NULL;
}

void *mt_tensor_writable_data(const mt_tensor *tensor)
{
    return mt_view_is_writable(&tensor->view) && mt_tensor_data(tensor) ? tensor->view.data : NULL;
}

static mt_status import(mt_tensor **result, mt_managed managed, mt_error *error)
{
    errand work;
    mt_status status = begin_tensor(&work, result);
    if (status == MT_OK)
        status = mt_dlpack_import(&work.context, &work.made->view, managed, MT_COPY_IF_NEEDED);
    if (status == MT_OK)
        mt_dlpack_take(&work.context, &work.made->view, managed);
    return finish(&work, status, result, error);
}

mt_status mt_tensor_from_dlpack(mt_tensor **result, struct DLManagedTensorVersioned *managed,
                                mt_error *error)
{
    return import(result, (mt_managed){managed, false}, error);
}

mt_status mt_tensor_from_legacy_dlpack(mt_tensor **result, struct DLManagedTensor *managed,
                                       mt_error *error)
{
    return import(result, (mt_managed){managed, true}, error);
}

static mt_status export(mt_managed *made, const void *result, const mt_tensor *tensor,
                        mt_error *error)
{
    errand work;
    mt_status status = begin(&work);
    if (status == MT_OK)
        status = check_given(&work.context, result, "result");
    if (status == MT_OK)
        status = mt_tensor_check_usable(&work.context, tensor);
    if (status == MT_OK)
        status = mt_dlpack_export(&work.context, made, &tensor->view,
                                  (mt_export_options){.legacy = made->is_legacy});
    return finish(&work, status, NULL, error);
}

mt_status mt_tensor_to_dlpack(struct DLManagedTensorVersioned **result, const mt_tensor *tensor,
                              mt_error *error)
{
    mt_managed managed = {NULL, false};
    mt_status status = export(&managed, (const void *)result, tensor, error);
    if (result)
        *result = managed.pointer;
    return status;
}

mt_status mt_tensor_to_legacy_dlpack(struct DLManagedTensor **result, const mt_tensor *tensor,
                                     mt_error *error)
{
    mt_managed managed = {NULL, true};
    mt_status status = export(&managed, (const void *)result, tensor, error);
    if (result)
        *result = managed.pointer;
    return status;
}
