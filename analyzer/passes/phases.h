// Phases: which threads a thread has started and joined, up to each event of each context.
//
// Invariant: equal phases are identical. A loop that joins is taken to join all that the same site
// started, unless it visibly has fewer turns than the loop that started them.
#pragma once

#include "analyzer/passes/threads.h"

typedef enum {
    // What holds on some path.
    PHASE_STARTED,
    PHASE_RUNNING,
    PHASE_SEVERAL,   // Was started again while it ran.
    PHASE_LOST,      // Its handle was overwritten.
    PHASE_TOUCHED,   // At least one has been joined.
    PHASE_DISMISSED, // The same, by a callee, whose conditions are not all known.

    // What holds on every path.
    PHASE_JOINED,  // One has been joined.
    PHASE_DRAINED, // All have been joined.
    PHASE_SET_COUNT
} PhaseSet;

typedef struct Phase Phase;
typedef struct Phases Phases;

Phases *phases_compute(Arena *arena, const Contexts *contexts, const Threads *threads);
// The phase in which each thread begins.
const Phase *phases_initial(const Phases *phases);
// The phase before an event, given that on entry to its context. NULL if it is never reached.
const Phase *phases_before(Phases *phases, const Phase *on_entry, Point point);
// The phase in which a thread returns from its entry, or NULL if it never does.
const Phase *phases_final(Phases *phases, const Thread *thread);
const Phase *phases_merge(Phases *phases, const Phase *left, const Phase *right);
// Numbers the distinct phases from 0.
uint32_t phase_number(const Phase *phase);
// Bits, by thread.
const uint64_t *phase_threads(const Phase *phase, PhaseSet set);
void phase_print(const Phase *phase, const Threads *threads, FILE *out);
// Prints the effects of each context that has any.
void phases_dump(const Phases *phases, FILE *out);
