// Checking a witness by running it, event by event, against the rules of threads, locks and memory.
// It shares nothing with the encoding: it uses no edge, clock, section, guard or slice.
#pragma once

#include "witness/predict/suspects.h"

// Returns NULL if `order` is a run that leaves the goal's threads at a race or a deadlock, as the
// rule says; else what is wrong with it.
const char *witness_check(const Model *model, Rule rule, const Goal *goal, const IndexVec *order);
