// Turns a moment of the analysis into one side of a finding.
//
// Invariant: a side refers only to the arena given here and to the program, not to the analysis.
#pragma once

#include "analyzer/passes/visits.h"
#include "core/finding.h"

// Without a call path, as is enough for a finding's further places. `object` may be NULL.
Side side_brief(Arena *arena, const Moment *moment, Action action, const char *object);
Side side_in_full(Arena *arena, const Moment *moment, Action action, const char *object);
// Where the event is in the user's source.
Location moment_location(const Moment *moment);
