// Visits: each way in which a thread enters a context, with the locks it holds and the phase it is
// in. This joins the bottom-up summaries into what is true at each event of each thread.
//
// Invariant: a thread has a bounded number of visits to one context. Past the bound, one more visit
// has what all further ones have in common.
#pragma once

#include "analyzer/passes/handshakes.h"
#include "analyzer/passes/locksets.h"
#include "analyzer/passes/ownership.h"
#include "analyzer/passes/phases.h"

typedef struct Visit Visit;

// What is true at one event of a visit, or on entry to it.
typedef struct {
    const Visit *visit;
    const Event *event;
    const Holdings *held;
    const Phase *phase;
    Handshake handshake;
    bool is_first_use;
} Moment;

typedef Vec(Moment) MomentVec;

struct Visit {
    const Thread *thread;
    const Context *context;
    const Visit *caller; // On a shortest call path; NULL at the thread's entry.
    const Event *call;
    const Outline *callback; // On that path, what an event loop called; may be NULL.
    const Holdings *held;
    const Phase *phase;
    Handshake handshake;
    Tenures tenures;
    bool is_guess;        // Reached only through a function that a library is assumed to call.
    bool is_event_driven; // Reached only through a callback of an event loop.
    bool is_first_use;    // Reached only from set-up on first use.
    bool is_life_cycle;   // Reached only from a function that sets up or destroys an object's lock.
    bool takes_part;      // Reached only by a call of what the caller also starts threads on.
    bool has_other_callers; // Than `call`.
    bool is_widened, is_queued;
};

// One way in which a thread is started.
typedef struct {
    const Thread *parent, *child;
    const Phase *phase;
    const Holdings *held; // By the parent.
    bool passes_own;      // Each instance gets an argument of its own.
    bool is_event_driven;
} Start;

typedef struct {
    const Threads *threads;
    Locksets *locksets;
    Phases *phases;
    Ownership *ownership;
    const Handshakes *handshakes;
    Vec(Visit *) items;
    Vec(Start) starts;
    MomentVec synchronisations; // Each visit at each of Outline.synchronisations that it reaches.
    uint32_t widened_count;
    bool is_cut_short; // The program is so large that some calls were not followed.
} Visits;

// Fills in the lists of `visits`, which comes with the passes that they are made from.
void visits_explore(Arena *arena, const Contexts *contexts, Visits *visits);
// Fails if the visit never reaches the event.
bool visits_moment(const Visits *visits, const Visit *visit, const Event *event, Moment *moment);
// Goes up the call path to the function that took the lock; `event` becomes its call. May give
// NULL.
const Visit *visit_of_taker(const Visit *visit, const Hold *hold, const Event **event);
// Whether the function or its caller counts a field down.
bool visit_drops_reference(const Visit *visit);
void visits_dump(const Visits *visits, FILE *out);
