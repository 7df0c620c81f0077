// Judges whether two groups of accesses to one cell can race, and how far that can be trusted.
//
// Invariant: VERDICT_SAFE rests on what the passes found; a recognised idiom or a guess gives
// VERDICT_DOUBTFUL at the least.
#pragma once

#include "analyzer/passes/analysis.h"

typedef enum {
    VERDICT_SAFE,
    VERDICT_DOUBTFUL,
    VERDICT_IF_GUARDED, // Likely, provided that the cell is meant to be guarded by a lock.
    VERDICT_LIKELY,
} Verdict;

// By whether the place is one: 1 plus the Exclusion, or 0 until that is known.
typedef uint8_t KnownExclusion[2];

typedef struct {
    Arena *arena;
    Overlap *overlap;
    const Contexts *contexts;
    const Outlines *outlines;
    const Locksets *locksets;
    KnownExclusion **exclusions; // By the higher index of two sets of guards, then by the lower.
    Memo elections, lazy_set_ups, raised_flags; // What was found for a group's accesses.
} Judge;

Judge judge_create(Arena *arena, const Analysis *analysis);
// No pair that has this group gets a stronger verdict.
Verdict conflict_ceiling(const Judge *judge, const Cell *cell, const AccessGroup *group);
Verdict conflict_judge(Judge *judge, const Cell *cell, const AccessGroup *left,
                       const AccessGroup *right);
// A quick test that the verdict is VERDICT_DOUBTFUL at most, since the two may hold one lock.
bool conflict_may_be_excluded(Judge *judge, const Cell *cell, const AccessGroup *left,
                              const AccessGroup *right);
