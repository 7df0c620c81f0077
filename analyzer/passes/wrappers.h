// Which functions stand in for a primitive, and so must be told apart by their callers: allocators,
// constructors, accessors, and the wrappers of spawning and locking.
//
// Invariant: these only direct where effort is spent. A wrong answer costs time or precision.
#pragma once

#include "analyzer/passes/outline.h"

typedef struct {
    bool allocates; // Hands new memory to its caller.
    bool spawns;
    bool locks;     // Is small, and locks, unlocks or joins what its arguments select.
    bool is_copied; // Each call of it gets a copy with its own variables and allocations.
    uint64_t decisive_parameters; // A bit for each that selects a branch or an array element.
} Wrapper;

// By function.
const Wrapper *wrappers_find(Arena *arena, const Outlines *outlines);
void wrappers_dump(const Wrapper *wrappers, const Outlines *outlines, FILE *out);
