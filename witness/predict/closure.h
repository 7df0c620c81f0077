// The sync-preserving closure of a goal, after Mathur, Pavlogiannis and Viswanathan: all that must
// run if every read keeps its write, and critical sections on one lock keep their order.
//
// If the closure leaves the targets out, it is a witness as it stands, in the order of the trace.
// That takes microseconds where the solver takes milliseconds, but it finds fewer witnesses.
#pragma once

#include "witness/predict/slice.h"

// Whether the targets stay out. `reach` is for each thread how many of its nodes run: it holds a
// start of the trace, or zeros, and receives the closure.
bool closure_reach(const Model *model, const Goal *goal, uint32_t *reach);
// The same, as a slice whose open nodes are the order in which to run.
bool closure_find(Arena *arena, const Model *model, const Goal *goal, Slice *slice);
