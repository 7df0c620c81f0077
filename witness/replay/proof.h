// Turning a run that showed a fault into a launch that shows it again.
//
// Invariant: a proof's trace comes from a run that was given the proof's launch.
#pragma once

#include "witness/run/launch.h"

typedef struct {
    Trace trace;
    Launch launch;
    // A run followed the steps to their end, where the fault was; or steering showed it every time.
    bool is_sure;
} Proof;

// Replays the fault that `first` led to, until the launch is in a form worth saving: exact steps if
// the program takes the same ones again, else steering at the posts where its threads were last
// held. `proof->trace` has no fault if no replay showed the same one. Fails only if the program
// could not be run.
bool proof_settle(Launcher *launcher, Arena *arena, const Launch *first, const Trace *seen,
                  Proof *proof, Error *error);
// Whether the process is likely to take the same steps again, and they are known.
bool trace_is_repeatable(const Trace *trace);
bool faults_are_same(const Trace *seen, const Trace *again);
