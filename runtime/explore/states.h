// A hash of the program's state, by which the tool finds cycles: where each thread stands, its
// stack, and what has been written elsewhere.
#pragma once

#include "runtime/run.h"

// Before a write, and after a synchronisation operation.
void states_note(const Thread *self, uint64_t value);
// The program has learnt something that is never the same again, such as the time.
void states_move_on(void);
bool states_is_on_own_stack(const Thread *self, uintptr_t address);
// Of the program's own frames, in the running thread.
uint64_t states_hash_stack(const Thread *self);
uint64_t states_hash(Thread *running);
