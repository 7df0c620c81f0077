// Who runs next when no plan says.
//
// Seed 0 is the fair default: a thread runs until it blocks or spins, and then the next one does.
// Other seeds walk at random or follow random priorities, and let short sleeps end at once.
#pragma once

#include "runtime/run.h"

void policy_start(uint64_t seed);
void policy_admit(Thread *thread);
// Whether to choose again before the running thread's synchronisation operation.
bool policy_preempts(Thread *self);
// Returns NULL if no thread can run. One that yields is chosen only if no other can be.
Thread *policy_choose(Thread *from, bool yields);
bool policy_sleeps_briefly(const Thread *thread);
// Whether the thread is in a sleep that may be cut short for no reason.
bool policy_may_wake_early(const Thread *thread);
// Keeps the thread back while others have work, but not for ever.
void policy_postpone(Thread *thread);
