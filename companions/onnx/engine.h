/* ONNX Runtime itself: starting it, and opening and running a session. Nothing here uses a Lua
 * state, so no finaliser can run and no Lua error can leak. */
#ifndef MTO_ENGINE_H
#define MTO_ENGINE_H

#include "system.h"

#include <moontensor_lua.h>
#include <onnxruntime_c_api.h>

#ifdef __GNUC__
#pragma GCC visibility push(hidden)
#endif

/* The engine's functions, once mto_start has succeeded. */
extern const OrtApi *mto_api;

/* Returns the engine's version, or NULL. */
const char *mto_start(mt_error *error);

/* Whether `status` is success. Otherwise this releases it, and keeps its message. */
bool mto_succeeded(OrtStatus *status, mt_error *error);

/* A model in a file, or if `path` is NULL in memory. */
typedef struct mto_source {
    const char *path;
    mto_stamp stamp;
    const char *bytes;
    size_t size;
} mto_source;

typedef struct mto_session {
    OrtSession *engine; /* NULL once closed */
    int threads;
    int64_t process; /* which has those threads */
} mto_session;

/* `options` gives the number of threads, and the interrupt. */
bool mto_open(mto_session *session, const mto_source *source, const mt_lua_options *options,
              mt_error *error);

/* Opens the session again if the number of threads has changed, or a fork has left them behind. */
bool mto_refresh(mto_session *session, const mto_source *source, const mt_lua_options *options,
                 mt_error *error);

void mto_close(mto_session *session);

/* The inputs or the outputs of a run. */
typedef struct mto_values {
    size_t count;
    const char **names;
    OrtValue **values;
} mto_values;

/* A value on the caller's memory, which is contiguous. */
bool mto_view(OrtValue **result, const void *data, size_t bytes, ONNXTensorElementDataType type,
              int ndim, const int64_t *shape, mt_error *error);

/* The caller releases the outputs, even after a failure. */
bool mto_run(const mto_session *session, const mto_values *inputs, const mto_values *outputs,
             const mt_lua_options *options, mt_error *error);

#ifdef __GNUC__
#pragma GCC visibility pop
#endif

#endif
