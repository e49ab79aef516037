/* Where a call meets the record of tn.fuse (ops/fuse/record.h).
 *
 * Reading a tensor with operands.h settles its elements, and checking that it is writable settles
 * them for writing, so most functions need know nothing of the record. One that can be recorded
 * begins with mtl_defer, after which neither happens, and hands its views to ops/fuse/operations.h.
 *
 * The short cuts for single elements and small operands pass neither door. So while steps wait, the
 * state has a hook and is not `is_direct`, which turns them all off. */
#ifndef MTL_CALL_DEFERRAL_H
#define MTL_CALL_DEFERRAL_H

#include "binding/call/call.h"
#include "ops/fuse/operations.h"

MT_HIDE_BEGIN

/* The record, if this call may add to it, or else NULL. Another coroutine's results belong to no
 * scope, so nothing would tell that they are dead. */
static inline mt_record *mtl_defer(mtl_call *call)
{
    call->defers = MT_UNLIKELY(call->state->fusing_thread == call->L);
    return call->defers ? call->state->record : NULL;
}

/* Passes on the status of a function of operations.h, which may have left a step waiting. */
mt_status mtl_deferred(mtl_call *call, mt_status status);

/* For operands.c: prepares a valid handle of the call's, at `index`, to be read. It may run
 * the collector. */
void mtl_meet_record(mtl_call *call, int index, mtl_handle *handle, bool needs_elements);

/* For a view derived from an operand that was read without its elements. */
static inline void mtl_settle(mtl_call *call, mt_view *view, bool writes)
{
    if (MT_UNLIKELY(call->state->record)) {
        MTL_RUN(call, mt_record_settle(call->state->record, view, writes));
    }
}

/* Before the memory of the value at `index`, if it is a tensor, goes to someone else: settles all
 * of it, and records nothing more on it. It may run Lua code, for tn.grad. */
void mtl_expose(mtl_call *call, int index);

/* Turns the short cuts on again. No step waits on memory that a handle can reach. */
void mtl_end_deferral(mtl_state *state);

MT_HIDE_END

#endif
