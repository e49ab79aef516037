#include "interop/libpython.h"

#include "base/os/library.h"
#include "base/os/sync.h"

#include <stdlib.h>
#include <string.h>

#define PY_FILE_INPUT 257

mt_python_functions mt_libpython;
static const mt_python_functions *const python = &mt_libpython;

/* Guarded by MT_LOCK_EXCHANGE. The paths are set once. */
static char loaded_path[4096], program_path[4096];
static bool is_starting;

static void *flush_files;
static int started_in_generation;

#define RESOLVE(result, name, ...)                                               \
    functions->name = (result(*)(__VA_ARGS__))mt_library_symbol(library, #name); \
    is_complete &= functions->name != NULL;

static bool resolve_all(mt_python_functions *functions, void *library)
{
    bool is_complete = true;
    MT_PYTHON_FUNCTIONS(RESOLVE)
    return is_complete;
}

const char *mt_python_path(void)
{
    mt_lock(MT_LOCK_EXCHANGE);
    const char *path = loaded_path[0] ? loaded_path : NULL;
    mt_unlock(MT_LOCK_EXCHANGE);
    return path;
}

mt_status mt_python_load(mt_context *context, const char *path, const char *program)
{
    mt_python_functions functions;
    size_t path_size = strlen(path) + 1;
    size_t program_size = strlen(program) + 1;
    bool fits = path_size <= sizeof loaded_path && program_size <= sizeof program_path;
    void *library = fits ? mt_library_open((const char *[]){path, NULL}) : NULL;
    if (library == NULL || !resolve_all(&functions, library))
        return mt_fail(context, MT_UNAVAILABLE, "cannot load %s as libpython", path);
    mt_lock(MT_LOCK_EXCHANGE);
    if (!loaded_path[0]) {
        mt_libpython = functions;
        memcpy(loaded_path, path, path_size);
        memcpy(program_path, program, program_size);
    }
    mt_unlock(MT_LOCK_EXCHANGE);
    return MT_OK;
}

/* A forked child would write its parent's buffers a second time, and may never get the GIL. */
static void flush_at_exit(void)
{
    if (mt_fork_generation() != started_in_generation || !python->Py_IsInitialized())
        return;
    int gil = python->PyGILState_Ensure();
    python->Py_DecRef(python->PyObject_CallObject(flush_files, NULL));
    python->PyErr_Clear();
    python->PyGILState_Release(gil);
}

static mt_status run_first(mt_context *context, const char *source)
{
    void *code = python->Py_CompileString(source, "<moontensor>", PY_FILE_INPUT);
    void *module = code ? python->PyImport_ExecCodeModule("_moontensor", code) : NULL;
    flush_files = module ? python->PyObject_GetAttrString(module, "flush_files") : NULL;
    python->PyErr_Clear();
    python->Py_DecRef(module);
    python->Py_DecRef(code);
    started_in_generation = mt_fork_generation();
    if (flush_files == NULL || atexit(flush_at_exit) != 0)
        return mt_fail(context, MT_SYSTEM, "cannot prepare %s", program_path);
    return MT_OK;
}

static mt_status initialise(mt_context *context, const char *source)
{
    /* The locale is the host's to set, and is often "C". Python would then take text for ASCII, and
     * end the process if its own path is not. */
    mt_python_preconfig config;
    python->PyPreConfig_InitPythonConfig(&config);
    config.configure_locale = 0;
    config.utf8_mode = 1;
    mt_python_status prepared = python->Py_PreInitialize(&config);
    if (prepared.type != 0)
        return mt_fail(context, MT_SYSTEM, "cannot start %s: %s", program_path,
                       prepared.message ? prepared.message : "it gives no reason");

    /* Otherwise a virtual environment on PATH would take over the prefix. */
    python->Py_SetProgramName(python->Py_DecodeLocale(program_path, NULL));
    python->Py_InitializeEx(0);
    mt_status status = run_first(context, source);
    python->PyEval_SaveThread();
    return status;
}

mt_status mt_python_start(mt_context *context, const char *source)
{
    if (mt_python_path() == NULL)
        return mt_fail(context, MT_UNAVAILABLE, "no libpython is loaded");

    /* The lock is not held meanwhile: Python runs a site's own code, which may fork. */
    mt_lock(MT_LOCK_EXCHANGE);
    while (is_starting)
        mt_wait(MT_LOCK_EXCHANGE);
    is_starting = true;
    mt_unlock(MT_LOCK_EXCHANGE);

    mt_status status = python->Py_IsInitialized() ? MT_OK : initialise(context, source);

    mt_lock(MT_LOCK_EXCHANGE);
    is_starting = false;
    mt_wake_all(MT_LOCK_EXCHANGE);
    mt_unlock(MT_LOCK_EXCHANGE);
    return status;
}
