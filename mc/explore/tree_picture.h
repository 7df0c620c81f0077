// A picture of a search from a state: the stem that was replayed, and the tree of turns after it.
#pragma once

#include "core/graph.h"
#include "mc/explore/journal.h"
#include "witness/replay/names.h"

typedef struct {
    Arena *arena;
    uint32_t depth; // In turns.
    Graph graph;
    uint32_t root;
    Interner branches; // By parent and thread.
    bool is_cut;
} TreePicture;

// Starts it anew, with the last steps of the stem.
void tree_picture_start(TreePicture *picture, const ScheduleStepVec *stem);
// Adds a run, whose transcript the namer has. A state in which two threads race is at fault.
void tree_picture_add(TreePicture *picture, const Namer *namer, const Journal *journal);
Graph tree_picture_finish(const TreePicture *picture);
