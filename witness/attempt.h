// Replaying what a model checker found.
#pragma once

#include "witness/prover.h"

// Both leave `*miss` NULL if the binary showed the fault, and else say what it did. They fail only
// if the program can't be run or a schedule can't be written.

// The finding is described anew, from a run with few switches of thread. Any other fault that the
// run shows is taken too.
bool attempt_fault(Prover *prover, const Launch *launch, Rule rule, const char **miss,
                   Error *error);
// For a finding whose steps end in marks: a run can only agree with it, so it is added as it is.
bool attempt_cycle(Prover *prover, const Launch *launch, const Finding *finding, const char **miss,
                   Error *error);
