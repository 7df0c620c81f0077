// Turning a run that showed a fault into steps that show it again.
//
// Invariant: a proof's trace comes from a run that was given the proof's launch.
#pragma once

#include "witness/run/launch.h"

typedef struct {
    Trace trace;
    Launch launch;
    bool is_exact; // The run followed the steps to their end, where the fault was.
} Proof;

// Replays the steps that `seen` took, with the choices of `first`, until they are in a form worth
// saving. `proof->trace` has no fault if no replay showed the same one. Fails only if the program
// could not be run.
bool proof_settle(Launcher *launcher, Arena *arena, const Launch *first, const Trace *seen,
                  Proof *proof, Error *error);
bool faults_are_same(const Trace *seen, const Trace *again);
// The innermost line of the user's at which a side of the trace's fault stands.
Location fault_side_location(const Trace *trace, const TraceSide *side);
