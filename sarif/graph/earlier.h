// The graphs of an earlier run, from its SARIF log or from the DOT files of its --graphs folder.
#pragma once

#include "base/error.h"
#include "core/graph.h"

// Gives them as they were in that run, without the marks of its own comparison, and without those
// that have lanes. Fails if there is none.
bool earlier_graphs_read(Arena *arena, const char *path, GraphVec *graphs, Error *error);
