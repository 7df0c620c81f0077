// A finding's interleaving as a graph with one lane for each thread.
#pragma once

#include "core/finding.h"
#include "core/graph.h"

Graph interleaving_graph(Arena *arena, const Finding *finding);
