/* Loading and starting CPython, once for the process. No Python header is needed: a Python object
 * is a `void *`, and all but the two functions of PyPreConfig belong to the stable ABI. */
#ifndef MT_INTEROP_LIBPYTHON_H
#define MT_INTEROP_LIBPYTHON_H

#include "base/context.h"

#include <stddef.h>

MT_HIDE_BEGIN

/* PyPreConfig and PyStatus, as they have been since Python 3.8. */
typedef struct mt_python_preconfig {
    int config_init, parse_argv, isolated, use_environment;
    int configure_locale, coerce_c_locale, coerce_c_locale_warn;
#ifdef _WIN32
    int legacy_windows_fs_encoding;
#endif
    int utf8_mode, dev_mode, allocator;
    int room_to_grow[32];
} mt_python_preconfig;

typedef struct mt_python_status {
    int type; /* 0 for success */
    const char *function, *message;
    int exit_code;
} mt_python_status;

#define MT_PYTHON_FUNCTIONS(X)                                         \
    X(void, PyPreConfig_InitPythonConfig, mt_python_preconfig *)       \
    X(mt_python_status, Py_PreInitialize, const mt_python_preconfig *) \
    X(int, Py_IsInitialized, void)                                     \
    X(void, Py_InitializeEx, int)                                      \
    X(void *, Py_DecodeLocale, const char *, size_t *)                 \
    X(void, Py_SetProgramName, void *)                                 \
    X(void *, PyEval_SaveThread, void)                                 \
    X(int, PyGILState_Ensure, void)                                    \
    X(void, PyGILState_Release, int)                                   \
    X(void, Py_DecRef, void *)                                         \
    X(void *, Py_BuildValue, const char *, ...)                        \
    X(void *, Py_CompileString, const char *, const char *, int)       \
    X(int, PyArg_ParseTuple, void *, const char *, ...)                \
    X(void *, PyBytes_FromStringAndSize, const char *, ptrdiff_t)      \
    X(int, PyCapsule_IsValid, void *, const char *)                    \
    X(void *, PyCapsule_GetPointer, void *, const char *)              \
    X(void *, PyCapsule_New, void *, const char *, void (*)(void *))   \
    X(void, PyErr_Clear, void)                                         \
    X(void, PyErr_SetString, void *, const char *)                     \
    X(void *, PyImport_ImportModule, const char *)                     \
    X(void *, PyImport_ExecCodeModule, const char *, void *)           \
    X(void *, PyObject_CallObject, void *, void *)                     \
    X(void *, PyObject_GetAttrString, void *, const char *)

#define MT_PYTHON_FIELD(result, name, ...) result (*name)(__VA_ARGS__);

typedef struct mt_python_functions {
    MT_PYTHON_FUNCTIONS(MT_PYTHON_FIELD)
} mt_python_functions;

/* Set once, by mt_python_load. */
extern mt_python_functions mt_libpython;

/* Loads for good the library at `path`, which belongs to the interpreter `program`, unless one is
 * loaded already. */
mt_status mt_python_load(mt_context *context, const char *path, const char *program);

/* The path that was loaded, or NULL. */
const char *mt_python_path(void);

/* Starts the loaded Python unless it runs already, and leaves the GIL free. Any number of threads
 * may call this at once. A Python that it starts first runs `source` as a module, and calls that
 * module's flush_files() when the process exits. */
mt_status mt_python_start(mt_context *context, const char *source);

MT_HIDE_END

#endif
