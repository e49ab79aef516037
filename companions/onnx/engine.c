#include "engine.h"

#include <stdio.h>
#include <stdlib.h>

#if ORT_API_VERSION < 22
#error "moontensor.onnx needs ONNX Runtime 1.22 or later"
#endif

#define TEXT_OF(value) #value
#define TEXT(value) TEXT_OF(value)

const OrtApi *mto_api;

/* These last as long as the process, since outputs may. */
static OrtEnv *environment;
static OrtMemoryInfo *host_memory;
static const char *version;
static mt_error start_error;

static bool fail(mt_error *error, const char *message)
{
    (void)snprintf(error->message, sizeof error->message, "%s", message);
    return false;
}

/* Cuts "FILE:LINE FUNCTION CONDITION was false. " from before the words that explain a failed
 * check. */
static void drop_source(char *message)
{
    static const char ending[] = " was false. ";
    char *first = strstr(message, ": /");
    const char *last = first ? strstr(first, ending) : NULL;
    const char *words = last ? last + strlen(ending) : "";
    if (*words)
        memmove(first + 2, words, strlen(words) + 1);
}

bool mto_succeeded(OrtStatus *status, mt_error *error)
{
    if (!status)
        return true;
    (void)snprintf(error->message, sizeof error->message, "ONNX Runtime says: %s",
                   mto_api->GetErrorMessage(status));
    mto_api->ReleaseStatus(status);
    for (size_t end = strlen(error->message); strchr(" \n", error->message[end - 1]); end--)
        error->message[end - 1] = '\0';
    drop_source(error->message);
    return false;
}

static bool create_environment(mt_error *error)
{
    return mto_succeeded(mto_api->CreateEnv(ORT_LOGGING_LEVEL_FATAL, "moontensor", &environment),
                         error) &&
           mto_succeeded(mto_api->DisableTelemetryEvents(environment), error) &&
           mto_succeeded(
               mto_api->CreateCpuMemoryInfo(OrtDeviceAllocator, OrtMemTypeDefault, &host_memory),
               error);
}

/* Some builds upload telemetry unless a variable is set before they start. The library is therefore
 * loaded here and not linked, which would run its first code before any of ours. */
static void start(void)
{
    typedef const OrtApiBase *(ORT_API_CALL * entry)(void);
    mto_set_variable("ORT_DISABLE_TELEMETRY", "1");
    entry get_base = (entry)mto_find_in_engine(ONNXRUNTIME_LIBDIR, "OrtGetApiBase");
    mto_api = get_base ? get_base()->GetApi(ORT_API_VERSION) : NULL;
    if (!mto_api)
        fail(&start_error, "cannot load ONNX Runtime 1." TEXT(
                               ORT_API_VERSION) " or later from " ONNXRUNTIME_LIBDIR
                                                "; install the rock again with ONNXRUNTIME_DIR");
    else if (create_environment(&start_error))
        version = get_base()->GetVersionString();
}

const char *mto_start(mt_error *error)
{
    mto_start_once(start);
    *error = start_error;
    return version;
}

/* A long call into the engine. The engine polls nothing, but another thread can tell it to stop.
 * A state's interrupt may be called only on the state's thread, so if there is one, that thread
 * watches while a new one makes the call. */
typedef struct job {
    OrtStatus *(*call)(void *arguments);
    OrtStatus *(*stop)(void *arguments);
    void *arguments;
    const mt_lua_options *options;
    OrtStatus *status;
    bool is_interrupted;
} job;

static void work(void *argument)
{
    job *task = argument;
    task->status = task->call(task->arguments);
}

static void watch(void *argument)
{
    job *task = argument;
    if (!task->is_interrupted && task->options->interrupt(task->options->interrupt_user)) {
        task->is_interrupted = true;
        mto_api->ReleaseStatus(task->stop(task->arguments));
    }
}

static bool finish(job *task, mt_error *error)
{
    if (!task->options->interrupt)
        work(task);
    else if (task->options->interrupt(task->options->interrupt_user))
        task->is_interrupted = true;
    else if (!mto_run_watched(work, watch, task))
        return fail(error, "cannot start a thread");
    bool has_succeeded = mto_succeeded(task->status, error);
    return task->is_interrupted ? fail(error, "interrupted") : has_succeeded;
}

typedef struct opening {
    const mto_source *source;
    OrtSessionOptions *settings;
    OrtSession *result;
} opening;

static OrtStatus *create_session(void *arguments)
{
    opening *open = arguments;
    const mto_source *source = open->source;
    if (!source->path)
        return mto_api->CreateSessionFromArray(environment, source->bytes, source->size,
                                               open->settings, &open->result);
#ifdef _WIN32
    wchar_t path[MTO_PATH_SIZE] = {0};
    mbstowcs(path, source->path, MTO_PATH_SIZE - 1);
#else
    const char *path = source->path;
#endif
    return mto_api->CreateSession(environment, path, open->settings, &open->result);
}

static OrtStatus *stop_opening(void *arguments)
{
    return mto_api->SessionOptionsSetLoadCancellationFlag(((opening *)arguments)->settings, true);
}

static bool configure(OrtSessionOptions *settings, int threads, mt_error *error)
{
    const char *spinning = "session.intra_op.allow_spinning";
    return mto_succeeded(mto_api->SetIntraOpNumThreads(settings, threads), error) &&
           mto_succeeded(mto_api->AddSessionConfigEntry(settings, spinning, "0"), error) &&
           mto_succeeded(mto_api->SetSessionLogSeverityLevel(settings, ORT_LOGGING_LEVEL_FATAL),
                         error);
}

bool mto_open(mto_session *session, const mto_source *source, const mt_lua_options *options,
              mt_error *error)
{
    opening open = {.source = source};
    job task = {create_session, stop_opening, &open, .options = options};
    bool is_open = mto_succeeded(mto_api->CreateSessionOptions(&open.settings), error) &&
                   configure(open.settings, options->threads, error) && finish(&task, error);
    mto_api->ReleaseSessionOptions(open.settings);
    *session = (mto_session){open.result, options->threads, mto_process_id()};
    if (!is_open)
        mto_close(session);
    return is_open;
}

/* A forked child has the session, but not its threads. To use or release it would wait for them. */
static bool has_lost_threads(const mto_session *session)
{
    return session->threads > 1 && session->process != mto_process_id();
}

void mto_close(mto_session *session)
{
    if (session->engine && !has_lost_threads(session))
        mto_api->ReleaseSession(session->engine);
    session->engine = NULL;
}

static bool has_changed(const mto_source *source)
{
    mto_stamp now;
    return source->path &&
           (!mto_stamp_file(&now, source->path) || memcmp(&now, &source->stamp, sizeof now) != 0);
}

bool mto_refresh(mto_session *session, const mto_source *source, const mt_lua_options *options,
                 mt_error *error)
{
    bool is_usable = !has_lost_threads(session);
    if (is_usable && session->threads == options->threads)
        return true;
    if (has_changed(source))
        return is_usable || fail(error, "a forked process must read the model's file again, but it "
                                        "has changed; load the model with threads = 1");
    mto_session fresh;
    if (!mto_open(&fresh, source, options, error))
        return false;
    mto_close(session);
    *session = fresh;
    return true;
}

bool mto_view(OrtValue **result, const void *data, size_t bytes, ONNXTensorElementDataType type,
              int ndim, const int64_t *shape, mt_error *error)
{
    return mto_succeeded(mto_api->CreateTensorWithDataAsOrtValue(host_memory, (void *)data, bytes,
                                                                 shape, (size_t)ndim, type, result),
                         error);
}

typedef struct running {
    OrtSession *engine;
    const mto_values *inputs, *outputs;
    OrtRunOptions *settings;
} running;

static OrtStatus *run_session(void *arguments)
{
    const running *run = arguments;
    return mto_api->Run(run->engine, run->settings, run->inputs->names,
                        (const OrtValue *const *)run->inputs->values, run->inputs->count,
                        run->outputs->names, run->outputs->count, run->outputs->values);
}

static OrtStatus *stop_running(void *arguments)
{
    return mto_api->RunOptionsSetTerminate(((running *)arguments)->settings);
}

bool mto_run(const mto_session *session, const mto_values *inputs, const mto_values *outputs,
             const mt_lua_options *options, mt_error *error)
{
    running run = {session->engine, inputs, outputs, NULL};
    job task = {run_session, stop_running, &run, .options = options};
    bool has_run =
        mto_succeeded(mto_api->CreateRunOptions(&run.settings), error) && finish(&task, error);
    mto_api->ReleaseRunOptions(run.settings);
    return has_run;
}
