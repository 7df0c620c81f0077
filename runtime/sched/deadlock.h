// Seeing a deadlock: threads that stand blocked with no possible waker.
#pragma once

#include "runtime/run.h"

// Halts the program if the thread, by waiting for its lock without a time limit, closes a
// cycle. Other threads may well be running still.
void deadlock_check_cycle(Thread *self);
// Whether something beyond the scheduled threads could end their waits. Signals that nobody is
// known to send count only as a `last_resort`.
bool deadlock_has_outside_wakers(bool last_resort);
// Halts a program in which every thread is blocked.
_Noreturn void deadlock_halt_all(void);
// A thread, live or ended, whose hold on the lock keeps out an acquisition of that kind.
Thread *deadlock_find_holder(uintptr_t lock, unsigned kind);
// Halts if a thread has long waited for its own lock, which no other thread then means to release.
void deadlock_check_relocks(void);
