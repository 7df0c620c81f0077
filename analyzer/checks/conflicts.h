// Judges whether two groups of accesses to one cell can race, and how far that can be trusted.
//
// Invariant: VERDICT_SAFE rests on what the passes found; a recognised idiom or a guess gives
// VERDICT_DOUBTFUL at the least.
#pragma once

#include "analyzer/passes/accesses.h"
#include "base/map.h"

typedef enum {
    VERDICT_SAFE,
    VERDICT_DOUBTFUL,
    VERDICT_IF_GUARDED, // Likely, provided that the cell is meant to be guarded by a lock.
    VERDICT_LIKELY,
} Verdict;

typedef struct {
    Arena *arena;
    Overlap *overlap;
    const Contexts *contexts;
    IntMap exclusions;
} Judge;

Verdict conflict_judge(Judge *judge, const Cell *cell, const AccessGroup *left,
                       const AccessGroup *right);
