// Searching a recorded process for all that it could be made to do wrong: the detector first, then
// window by window the closure and the solver, and then a replay or a lead for each witness.
#pragma once

#include "witness/prover.h"

// Takes the trace's own faults too, to which `launch` led. The trace must have been read with its
// events, from a recording that is still open. Fails only if the program can't be run or a schedule
// can't be written.
bool search_trace(Prover *prover, const Launch *launch, const Trace *trace, Error *error);
// Only those: its fault, and the races that it went on from.
bool search_faults(Prover *prover, const Launch *launch, const Trace *trace, Error *error);
