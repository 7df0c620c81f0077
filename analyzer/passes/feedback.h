// The analysis's side of its exchange with recorded runs.
//
// Invariant: a local line touches only objects that don't escape, and whose address is never
// stored, or passed to where it is not followed. So no copy of bytes can give it away either.
#pragma once

#include "analyzer/passes/analysis.h"

// Gives the calls at those lines these callees too.
void feedback_attach_calls(Arena *arena, const Outlines *outlines, const PointerCallVec *seen);
// Appends to the known calls and the local lines.
void feedback_list(Arena *arena, const Analysis *analysis, Feedback *feedback);
