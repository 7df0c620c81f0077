// Making a failing run easier to read, by leaving out the switches of thread that it does not need.
#pragma once

#include "witness/run/launch.h"

// Replaces the trace, which `launch` led to, by one with the same fault and no more steps. Fails
// only if the program could not be run.
bool shorten_run(Launcher *launcher, Arena *arena, const Launch *launch, Trace *trace,
                 Error *error);
