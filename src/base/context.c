#include "base/context.h"

#include <stdarg.h>
#include <stdio.h>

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
