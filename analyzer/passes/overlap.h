// Which threads can run at the same time, going by the order of creation and joining alone.
//
// Invariant: a thread overlaps itself exactly if two of its instances can run at once.
#pragma once

#include "analyzer/passes/visits.h"

typedef struct Overlap Overlap;

// A thread in one of its phases.
typedef struct {
    const Thread *thread;
    const Phase *phase;
} Stage;

static inline Stage moment_stage(const Moment *moment) {
    return (Stage){moment->visit->thread, moment->phase};
}

Overlap *overlap_compute(Arena *arena, const Visits *visits);
bool overlap_allows(Overlap *overlap, Stage left, Stage right);
// Whether no other thread can be running.
bool overlap_is_alone(Overlap *overlap, Stage stage);
// Whether `thread` descends from the stage's thread, which has not yet started it or has joined it.
bool overlap_is_idle_child(Overlap *overlap, Stage stage, const Thread *thread);
// The one thread that starts it, or NULL.
const Thread *overlap_parent(const Overlap *overlap, const Thread *thread);
// Whether each instance of the thread gets an argument of its own.
bool overlap_has_own_argument(const Overlap *overlap, const Thread *thread);
// Whether a callback of an event loop starts the thread.
bool overlap_is_started_on_demand(const Overlap *overlap, const Thread *thread);
// Prints each thread, with how many instances it has and which others it overlaps.
void overlap_dump(Overlap *overlap, FILE *out);
