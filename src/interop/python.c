#include "interop/python.h"

#include "base/library.h"
#include "base/sync.h"
#include "interop/dlpack.h"
#include "interop/dltensor.h"

#include <string.h>

/* Set once, before Python can call anything here. */
static struct libpython {
    int (*capsule_is_valid)(void *capsule, const char *name);
    void *(*capsule_pointer)(void *capsule, const char *name);
    void *(*capsule_new)(void *pointer, const char *name, void (*destroy)(void *capsule));
    int (*parse_tuple)(void *arguments, const char *format, ...);
    void *(*build_value)(const char *format, ...);
    void *(*bytes_new)(const void *data, ptrdiff_t size);
    void (*set_error)(void *type, const char *message);
    void *(*import_module)(const char *name);
    void *(*get_attribute)(void *object, const char *name);
    void (*release)(void *object);
} python;

static char loaded_path[4096];

#define RESOLVE(functions, field, library, name) \
    resolve(&(functions)->field, mt_library_symbol(library, name))

static bool resolve(void *field, mt_symbol symbol)
{
    memcpy(field, &symbol, sizeof symbol);
    return symbol != NULL;
}

static bool resolve_all(struct libpython *functions, void *library)
{
    return RESOLVE(functions, capsule_is_valid, library, "PyCapsule_IsValid") &&
           RESOLVE(functions, capsule_pointer, library, "PyCapsule_GetPointer") &&
           RESOLVE(functions, capsule_new, library, "PyCapsule_New") &&
           RESOLVE(functions, parse_tuple, library, "PyArg_ParseTuple") &&
           RESOLVE(functions, build_value, library, "Py_BuildValue") &&
           RESOLVE(functions, bytes_new, library, "PyBytes_FromStringAndSize") &&
           RESOLVE(functions, set_error, library, "PyErr_SetString") &&
           RESOLVE(functions, import_module, library, "PyImport_ImportModule") &&
           RESOLVE(functions, get_attribute, library, "PyObject_GetAttrString") &&
           RESOLVE(functions, release, library, "Py_DecRef");
}

const char *mt_python_path(void)
{
    mt_lock(MT_LOCK_EXCHANGE);
    const char *path = loaded_path[0] ? loaded_path : NULL;
    mt_unlock(MT_LOCK_EXCHANGE);
    return path;
}

mt_status mt_python_load(mt_context *context, const char *path)
{
    struct libpython functions;
    size_t size = strlen(path) + 1;
    void *library =
        size <= sizeof loaded_path ? mt_library_open((const char *[]){path, NULL}) : NULL;
    if (library == NULL || !resolve_all(&functions, library))
        return mt_fail(context, MT_UNAVAILABLE, "cannot load %s as libpython", path);
    mt_lock(MT_LOCK_EXCHANGE);
    if (!loaded_path[0]) {
        python = functions;
        memcpy(loaded_path, path, size);
    }
    mt_unlock(MT_LOCK_EXCHANGE);
    return MT_OK;
}

static void destroy_capsule(void *capsule)
{
    for (int is_legacy = 0; is_legacy <= 1; is_legacy++) {
        const char *name = mt_managed_name(is_legacy);
        if (python.capsule_is_valid(capsule, name))
            mt_managed_delete(NULL, (mt_managed){python.capsule_pointer(capsule, name), is_legacy});
    }
}

/* Sets the exception, and returns the NULL that reports it. */
static void *raise_failure(mt_status status, const char *message)
{
    void *builtins = python.import_module("builtins");
    const char *name = status == MT_NO_MEMORY ? "MemoryError" : "BufferError";
    void *type = builtins ? python.get_attribute(builtins, name) : NULL;
    if (type)
        python.set_error(type, message);
    python.release(type);
    python.release(builtins);
    return NULL;
}

static mt_status export_again(mt_context *context, mt_managed *result, mt_dl_versioned *held,
                              mt_export_options options)
{
    mt_storage *storage = mt_managed_storage((mt_managed){held, false});
    if (storage == NULL)
        return mt_fail(context, MT_INVALID, "the capsule is not one of moontensor's");
    /* Whoever honours the flag can still hand the memory on to a library that does not. */
    options.ignores_readonly |= (storage->flags & MT_STORAGE_FROZEN) != 0;
    if (options.copy == MT_COPY_NEVER && held->flags & MT_DL_IS_COPIED)
        return mt_fail(context, MT_NEEDS_COPY, "copy is False, but this tensor cannot be shared");
    mt_view view;
    mt_region region;
    MT_TRY(mt_dltensor_read(context, &view, &region, &held->dl_tensor));
    view.storage = storage;
    view.readonly = (held->flags & MT_DL_READ_ONLY) != 0;
    return mt_dlpack_export(context, result, &view, options);
}

static void *export_method(void *self, void *arguments)
{
    (void)self;
    void *source = NULL;
    int is_legacy = 0, ignores_readonly = 0, copy = 0;
    mt_device device = MT_HOST;
    if (!python.parse_tuple(arguments, "Oppi(ii)", &source, &is_legacy, &ignores_readonly, &copy,
                            &device.type, &device.id))
        return NULL;
    mt_dl_versioned *held = python.capsule_pointer(source, mt_managed_name(false));
    if (held == NULL)
        return NULL;

    /* The context of the Lua state may be closed by now, or in use on another thread. */
    mt_context context;
    if (mt_context_open(&context, NULL) != MT_OK)
        return raise_failure(MT_NO_MEMORY, context.message);
    mt_managed managed;
    mt_export_options options = {.copy = (mt_copy)copy,
                                 .legacy = is_legacy,
                                 .ignores_readonly = ignores_readonly,
                                 .device = &device};
    mt_status status = export_again(&context, &managed, held, options);
    void *capsule =
        status == MT_OK
            ? python.capsule_new(managed.pointer, mt_managed_name(is_legacy), destroy_capsule)
            : raise_failure(status, context.message);
    if (status == MT_OK && capsule == NULL)
        mt_managed_delete(&context, managed);
    mt_context_close(&context);
    return capsule;
}

static void *describe_method(void *self, void *capsule)
{
    (void)self;
    const mt_dl_versioned *held = python.capsule_pointer(capsule, mt_managed_name(false));
    if (held == NULL)
        return NULL;
    const mt_dl_tensor *tensor = &held->dl_tensor;
    ptrdiff_t size = tensor->ndim * (ptrdiff_t)sizeof(int64_t);
    return python.build_value("KiiiNN", (unsigned long long)(uintptr_t)tensor->data,
                              (held->flags & MT_DL_READ_ONLY) != 0, tensor->dtype.code,
                              tensor->dtype.bits, python.bytes_new(tensor->shape, size),
                              python.bytes_new(tensor->strides, size));
}

/* PyMethodDef */
typedef struct method {
    const char *name;
    void *(*function)(void *self, void *arguments);
    int flags;
    const char *documentation;
} method;

const mt_python_hooks mt_python = {
    destroy_capsule,
    &(const method){"export", export_method, 1 /* METH_VARARGS */, NULL},
    &(const method){"describe", describe_method, 8 /* METH_O */, NULL},
    {"dltensor_versioned", "dltensor"},
    {"used_dltensor_versioned", "used_dltensor"},
};
