// Locksets: what each context does to the locks, up to each of its events and as a whole.
//
// Invariant: a hold that is certain is held on every path, granted that locking succeeds and that
// locking which a setting can switch off is switched on.
#pragma once

#include "analyzer/passes/holdings.h"

typedef struct Locksets Locksets;

Locksets *locksets_compute(Arena *arena, const Outlines *outlines, const Wrapper *wrappers,
                           const Contexts *contexts);
HoldingsTable *locksets_table(const Locksets *locksets);
// The number of contexts in which paths with different locks had to be merged.
uint32_t locksets_crowded_count(const Locksets *locksets);
// The locks held before an event, given those on entry to its context. NULL if it is never reached.
const Holdings *locksets_before(Locksets *locksets, const Holdings *on_entry, Point point);
// What the context itself has taken and released before an event. NULL if that is never reached.
const Holdings *locksets_effect(const Locksets *locksets, Point point);
// The same on each path of the context; a state is Holdings.
DepartureVec locksets_retrace(Arena *arena, const Locksets *locksets, const Context *context);
// The same locks as a callee sees them.
const Holdings *locksets_for_callee(Locksets *locksets, const Holdings *held, const Event *call);
// The locks that a context still holds as it returns, or NULL if it never does.
const Holdings *locksets_on_return(const Locksets *locksets, const Context *context);
// The lock that an event takes or releases.
Hold locksets_subject(Point point);
// Whether any semaphore starts at 1,
bool locksets_have_semaphores(const Locksets *locksets);
// and whether the event waits for such a one or posts it.
bool locksets_is_binary_semaphore(const Locksets *locksets, Point point);
// Whether a thread that holds the lock may be allowed to take it again.
bool locksets_may_be_recursive(const Locksets *locksets, Point acquisition);
// Prints the effects of each context that has any.
void locksets_dump(const Locksets *locksets, FILE *out);
