/* The settings and the last error message of one Lua state. Every function that can fail takes a
 * context first and returns a status. One thread uses a context at a time; pool workers never do.
 */
#ifndef MT_BASE_CONTEXT_H
#define MT_BASE_CONTEXT_H

#include "moontensor.h"
#include "base/compiler.h"

MT_HIDE_BEGIN

#define MT_MESSAGE_SIZE 640

typedef struct mt_account mt_account;

typedef struct mt_context {
    mt_account *account;
    int threads;       /* at most this many work on a call, the caller included */
    bool is_sandboxed; /* its script must not see what the heap held, or stall the host */
    int (*interrupt)(void *user); /* non-zero stops the running operation; may be NULL */
    void *interrupt_user;
    int64_t work_since_poll;
    char message[MT_MESSAGE_SIZE]; /* without the function's name, which the binding adds */
} mt_context;

MT_COLD MT_PRINTF(2, 3) void mt_set_message(mt_context *context, const char *format, ...);

/* Records a message and yields `status`. Format floats with mt_double_text: %g follows the locale.
 * A macro, so that compilers and analysers see which status comes back. */
#define mt_fail(context, status, ...) (mt_set_message((context), __VA_ARGS__), (status))

/* Returns from the enclosing function when `call` fails. */
#define MT_TRY(call)                             \
    do {                                         \
        mt_status mt_try_status = (call);        \
        if (MT_UNLIKELY(mt_try_status != MT_OK)) \
            return mt_try_status;                \
    } while (0)

/* Asks the host now whether to stop. */
mt_status mt_poll_now(mt_context *context);

/* Reports `work` done, in elements or steps, and polls after about every million. Any loop whose
 * length a script controls calls this or runs under mt_parallel. */
static inline mt_status mt_poll(mt_context *context, int64_t work)
{
    if (work < (1 << 20) - context->work_since_poll) {
        context->work_since_poll += work;
        return MT_OK;
    }
    return mt_poll_now(context);
}

MT_HIDE_END

#endif
