// Seeing the expected race: two threads that stand at conflicting accesses on its two lines.
//
// A plan ends with both in place. If they are not, because the plan diverged, a thread that comes
// to either line is kept back for a while, in case another comes to the other.
#pragma once

#include "runtime/run.h"

// Call when the plan is over. Like watch_postpones, it halts the program if it sees the race.
void watch_start(void);
// Both must touch memory.
bool watch_operations_race(const Operation *left, const Operation *right);
// Whether the run has an expected race.
bool watch_is_expecting(void);
void watch_halt_if_racing(Thread *self);
bool watch_is_on(void);
// Whether the running thread should wait before its operation.
bool watch_postpones(Thread *self);
