// Graphs as Mermaid diagrams, which GitHub draws.
#pragma once

#include "core/graph.h"

// A sequence diagram if the graph has lanes, else a flowchart. NULL if it is too large to read.
const char *mermaid_of(Arena *arena, const Graph *graph);
