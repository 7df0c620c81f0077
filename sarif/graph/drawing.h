// How a graph looks: shapes, colours and the places of lanes.
#pragma once

#include <graphviz/cgraph.h>

#include "core/graph.h"

// The drawing names its layout engine in its `layout` attribute. Release it with agclose.
Agraph_t *drawing_create(Arena *arena, const Graph *graph);
