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
// For a rule that judges a function on its own, and so knows no thread.
Side side_alone(Arena *arena, Point point, const Holdings *held, Action action, const char *object);
// How the user wrote the mutex of a wait on a condition variable, or NULL.
const char *wait_mutex_spelling(Arena *arena, const Event *wait);
