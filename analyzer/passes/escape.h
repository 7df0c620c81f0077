// Escape analysis: the objects that more than one thread may reach.
//
// Invariant: an object that does not escape is reached from no global, from no thread's argument,
// and from no pointer that the points-to analysis lost track of.
#pragma once

#include "analyzer/passes/points_to.h"

// By object.
const bool *escape_compute(Arena *arena, const PointsTo *points_to);
void escape_dump(const bool *escapes, const Memory *memory, FILE *out);
