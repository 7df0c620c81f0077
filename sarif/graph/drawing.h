// How a graph looks: shapes, colours and the places of lanes.
#pragma once

#include <graphviz/cgraph.h>

#include "core/graph.h"

// The drawing names its layout engine in its `layout` attribute. Tooltips are relative to `root`.
// Parts have the classes `lane`, `lifeline`, `fault`, `added` and `removed`. Release it with
// agclose.
Agraph_t *drawing_create(Arena *arena, const Graph *graph, const char *root);
