// Making the solver's order fit to read and to replay.
#pragma once

#include "witness/predict/slice.h"

// The whole witness: the frozen nodes, and then those of `order` that the targets depend on, with
// each thread running for as long as it can.
IndexVec witness_tidy(Arena *arena, const Slice *slice, const IndexVec *order);
// Only puts the frozen start in front.
IndexVec witness_complete(Arena *arena, const Slice *slice, const IndexVec *order);
