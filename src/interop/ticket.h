/* Tickets: strings that stand for a tensor anywhere in the process, until they are redeemed. */
#ifndef MT_INTEROP_TICKET_H
#define MT_INTEROP_TICKET_H

#include "interop/share.h"

MT_HIDE_BEGIN

/* A prefix, then in hexadecimal a serial number, so that none is reused, and 128 random bits. */
#define MT_TICKET_PREFIX "moontensor:"
#define MT_TICKET_LENGTH (sizeof MT_TICKET_PREFIX - 1 + 16 + 32)

typedef struct mt_ticket {
    char text[MT_TICKET_LENGTH + 1];
} mt_ticket;

/* Makes up a ticket, which stands for nothing yet. */
mt_status mt_ticket_mint(mt_context *context, mt_ticket *ticket);

/* Makes a fresh `ticket` stand for `source`, or for a copy as mt_share decides. */
mt_status mt_ticket_post(mt_context *context, const mt_ticket *ticket, const mt_view *source,
                         mt_copy copy);

/* Redeeming has two steps, so that a caller can fail between them and leave the ticket good. The
 * first creates the view. The second ends the ticket, and succeeds for only one caller. */
mt_status mt_ticket_look(mt_context *context, mt_view *result, const char *text, size_t length);
mt_status mt_ticket_discard(mt_context *context, const char *text, size_t length);

MT_HIDE_END

#endif
