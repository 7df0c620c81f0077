// Start gates: a lock that a parent holds while it starts a thread, and that the thread takes
// before it sets to work. What the parent does before it unlocks comes before that work.
//
// Invariant: a gate is one lock, which one call takes and every start of the thread holds.
#pragma once

#include "analyzer/passes/lent_locks.h"

typedef struct StartGates StartGates;

StartGates *start_gates_find(Arena *arena, const Contexts *contexts, const Visits *visits,
                             const Overlap *overlap, const LentLocks *loans);
// A bit for each gate that the thread has taken before this event, on the visit's call path,
// or that an ancestor took before it started the thread.
uint64_t start_gates_passed(const StartGates *gates, const Visit *visit, const Event *event);
// A bit for each gate that is still held closed, by the thread or by one that waits for its end.
uint64_t start_gates_closed(const StartGates *gates, const Thread *thread, const Holdings *held);
