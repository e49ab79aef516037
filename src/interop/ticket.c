#include "interop/ticket.h"

#include "base/os/entropy.h"
#include "base/memory.h"
#include "base/os/sync.h"
#include "interop/roster.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define SERIAL_DIGITS 16

typedef struct posting {
    mt_member member; /* its key is the serial number */
    mt_ticket ticket;
    mt_view view;
} posting;

static mt_roster postings;
static uint64_t last_serial;

mt_status mt_ticket_mint(mt_context *context, mt_ticket *ticket)
{
    uint64_t secret[2];
    if (!mt_entropy(secret, sizeof secret))
        return mt_fail(context, MT_SYSTEM, "the system has no source of random bytes");
    mt_lock(MT_LOCK_EXCHANGE);
    uint64_t serial = ++last_serial;
    mt_unlock(MT_LOCK_EXCHANGE);
    snprintf(ticket->text, sizeof ticket->text,
             MT_TICKET_PREFIX "%016" PRIx64 "%016" PRIx64 "%016" PRIx64, serial, secret[0],
             secret[1]);
    return MT_OK;
}

static uint64_t serial_of(const char *text)
{
    char digits[SERIAL_DIGITS + 1] = {0};
    memcpy(digits, text + strlen(MT_TICKET_PREFIX), SERIAL_DIGITS);
    return strtoull(digits, NULL, 16);
}

mt_status mt_ticket_post(mt_context *context, const mt_ticket *ticket, const mt_view *source,
                         mt_copy copy)
{
    posting *entry = mt_allocate(context, sizeof *entry);
    if (entry == NULL)
        return MT_NO_MEMORY;
    mt_status status = mt_share(context, &entry->view, source, copy, NULL, NULL);
    if (status != MT_OK) {
        mt_deallocate(context, entry);
        return status;
    }
    entry->ticket = *ticket;
    entry->member = (mt_member){NULL, serial_of(ticket->text)};
    mt_lock(MT_LOCK_EXCHANGE);
    *mt_roster_find(&postings, entry->member.key) = &entry->member;
    mt_unlock(MT_LOCK_EXCHANGE);
    return MT_OK;
}

/* Takes as long wherever the two differ, so that timing does not help a guess. */
static bool matches(const mt_ticket *ticket, const char *text)
{
    unsigned difference = 0;
    for (size_t i = 0; i < MT_TICKET_LENGTH; i++)
        difference |= (unsigned char)(ticket->text[i] ^ text[i]);
    return difference == 0;
}

/* The link to the ticket's posting, or NULL. The caller holds the lock. */
static mt_member **find(const char *text, size_t length)
{
    if (length != MT_TICKET_LENGTH)
        return NULL;
    mt_member **link = mt_roster_find(&postings, serial_of(text));
    return *link && matches(&((posting *)*link)->ticket, text) ? link : NULL;
}

static mt_status refuse(mt_context *context, const char *text, size_t length)
{
    return mt_fail(context, MT_INVALID,
                   "%s is not a ticket of this process, or was received or discarded already",
                   mt_quoted_text(text, length).text);
}

mt_status mt_ticket_look(mt_context *context, mt_view *result, const char *text, size_t length)
{
    mt_lock(MT_LOCK_EXCHANGE);
    mt_member **link = find(text, length);
    if (link) {
        mt_view_alias(result, &((posting *)*link)->view);
        mt_storage_retain(result->storage);
    }
    mt_unlock(MT_LOCK_EXCHANGE);
    return link ? MT_OK : refuse(context, text, length);
}

mt_status mt_ticket_discard(mt_context *context, const char *text, size_t length)
{
    mt_lock(MT_LOCK_EXCHANGE);
    mt_member **link = find(text, length);
    posting *entry = link ? (posting *)*link : NULL;
    if (entry)
        *link = entry->member.next;
    mt_unlock(MT_LOCK_EXCHANGE);
    if (entry == NULL)
        return refuse(context, text, length);
    /* Outside the lock, since this may run a foreign deleter. */
    mt_view_release(context, &entry->view);
    mt_deallocate(context, entry);
    return MT_OK;
}
