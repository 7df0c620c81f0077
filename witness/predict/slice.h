// The part of a model that one query is about.
//
// The cone is all that the targets' threads could need to get there. Its early part is frozen in
// the order of the trace, and only the rest is open to the solver. Either cut can lose a witness,
// but neither makes a false one.
#pragma once

#include "witness/predict/suspects.h"

typedef struct {
    const Model *model;
    Goal goal;
    uint32_t *reach;     // For each thread, how many of its nodes are in the cone.
    uint32_t frozen_end; // Nodes of the cone before this one are frozen.
    IndexVec open;       // The others, in the order of the trace.
    bool is_whole;       // A wider slice would be the same.
} Slice;

// `window` is how many nodes to leave open where the trace's own order would do. A wide slice also
// takes in other writes of the values that are read.
Slice slice_cut(Arena *arena, const Model *model, const Goal *goal, uint32_t window, bool is_wide);

// Only the frozen part: every node more than `margin` before the first target.
Slice slice_of_prefix(Arena *arena, const Model *model, const Goal *goal, uint32_t margin);
static inline bool slice_has(const Slice *slice, uint32_t index) {
    const Node *node = index == NONE ? NULL : &slice->model->nodes.items[index];
    return node && node->position < slice->reach[node->thread];
}

static inline bool slice_is_frozen(const Slice *slice, uint32_t index) {
    return index < slice->frozen_end && slice_has(slice, index);
}
