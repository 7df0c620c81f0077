// Which node of an earlier graph each node of today's is, though lines have moved.
#pragma once

#include "core/graph.h"

#define NO_COUNTERPART UINT32_MAX

// For each node of `graph`, a node of `earlier` that no other has, or NO_COUNTERPART.
uint32_t *counterparts_find(Arena *arena, const Graph *graph, const Graph *earlier);
// A hash of a label, which may be NULL, without its layout and the places that it names.
uint64_t label_key(Arena *arena, const char *label);
