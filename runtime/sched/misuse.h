// Watching for the use of freed memory and the misuse of locks, where a schedule expects one or
// the run is explored.
#pragma once

#include "runtime/run.h"

void misuse_expect(WireFault fault);
bool misuse_watches_memory(void);
// A quick test, which may be wrong only in saying yes.
bool misuse_may_be_freed(uintptr_t address);
// Halts at the thread's operation, if that is the expected fault.
void misuse_check(Thread *self);
// Returns whether the block is kept out of use, and so must not be freed.
bool misuse_keep_freed(Thread *self, void *block, size_t size, uintptr_t pc);
// The thread has just released a lock that it did not hold, or ends with one.
void misuse_note_lock(Thread *self);
bool misuse_is_expected(WireFault fault);
