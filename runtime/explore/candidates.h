// Which threads may have the next turn of an explored run.
//
// Scheduling is fair, as in CHESS: a thread that spins, or keeps sleeping or yielding, waits until
// every other that could go on has had a turn. So a search meets no endless run that a real
// scheduler would not have.
#pragma once

#include "runtime/run.h"

typedef struct {
    Thread **threads; // Oldest first. One that is blocked would end its wait early.
    uint32_t count;
    uint64_t enabled; // See Entry.
    Thread *running;  // The thread of the last turn, if it is among them and has not yielded.
    Thread *yielder;  // That thread, if it has.
} Candidates;

// The list lasts until the next call.
Candidates candidates_gather(Thread *from, bool yields);
// Gives one of them the turn.
void candidates_grant(Thread *thread);
