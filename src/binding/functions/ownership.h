/* Lending an exclusive tensor for the length of a call. */
#ifndef MTL_FUNCTIONS_OWNERSHIP_H
#define MTL_FUNCTIONS_OWNERSHIP_H

#include "binding/call/call.h"

MT_HIDE_BEGIN

/* The three stay on the stack for as long as this is used. */
typedef struct mtl_borrowing {
    mtl_handle *lender;
    mtl_handle *keeper; /* holds the loan where no script can free it */
    mtl_handle *lent;
} mtl_borrowing;

/* Pushes the keeper and then the lent view of the exclusive tensor at `index`. */
mtl_borrowing mtl_push_borrowing(mtl_call *call, int index, bool readonly);

/* lua_pcall with all results, during which the lenders cannot be freed or converted, and after
 * which the loans have ended. */
int mtl_pcall_borrowing(mtl_call *call, int arguments, const mtl_borrowing *borrowings, int count);

MT_HIDE_END

#endif
