// Fairness: noticing that the running thread spins, or has simply run for long enough.
//
// A wrong guess costs one needless switch. All counts are of the program's own actions, never of
// time, so that a run can be repeated.
#pragma once

#include "runtime/record/sites.h"

// These return whether the thread should let the others run before its operation.
bool spin_at_access(Thread *self, const Site *site);
bool spin_at_sync(Thread *self);
// Says that the thread changed something that another could be waiting for.
void spin_made_progress(Thread *self);
void spin_begin_turn(void);
// The tick at which to look at accesses again.
uint64_t spin_next_probe(void);
