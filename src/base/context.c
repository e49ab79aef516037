#include "base/context.h"
#include "base/memory.h"
#include "base/parallel.h"

#include <stdarg.h>
#include <stdio.h>

mt_status mt_context_open(mt_context *context, const mt_allocator *allocator)
{
    *context = (mt_context){.account = mt_account_open(allocator), .threads = mt_default_threads()};
    return context->account ? MT_OK : mt_fail(context, MT_NO_MEMORY, "not enough memory");
}

void mt_context_close(mt_context *context)
{
    mt_account_close(context->account);
    context->account = NULL;
}

void mt_set_message(mt_context *context, const char *format, ...)
{
    /* Formatted apart, so that the old message can be one of the arguments. */
    char message[MT_MESSAGE_SIZE];
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    (void)snprintf(context->message, sizeof context->message, "%s", message);
}

mt_status mt_poll_now(mt_context *context)
{
    context->work_since_poll = 0;
    if (context->interrupt && context->interrupt(context->interrupt_user))
        return mt_fail(context, MT_INTERRUPTED, "interrupted");
    return MT_OK;
}
